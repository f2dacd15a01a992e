from hypothesis import given, settings
from hypothesis import strategies as st

from tests import reference
from tests.engine.histories import BOARDS, at_once, deliver, lively, randoms
from tests.engine.shell import Shell


@settings(max_examples=8)
@given(randoms, st.integers(1, 40))
def test_an_export_rebuilds_its_board_in_any_order_and_names_nobody_erased(random, size):
    events = lively(random, size)
    shell, exported = at_once(Shell(BOARDS), events), []
    for board in BOARDS:
        own = shell.export(board)
        assert not [name for name in reference.erased(events, board) if name in repr(own)]
        exported += own
    assert deliver(Shell(BOARDS, b"another secret"), exported, random, batches=2).tables() == shell.tables()


@settings(max_examples=5)
@given(randoms)
def test_an_export_sent_back_is_all_duplicates(random):
    events = [event for event in lively(random, 20) if event.get("action") != "erase"]
    shell = at_once(Shell(BOARDS), events)
    exported = sorted((event for board in BOARDS for event in shell.export(board)), key=lambda event: event["type"])
    assert shell.send(*exported).duplicates == len(exported)
