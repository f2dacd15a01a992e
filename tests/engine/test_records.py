import json
from random import Random

import pytest
from hypothesis import given, settings

from rankstream.errors import BadState, LostState
from tests.engine.histories import BOARDS, at_once, command, deliver, history, lively, match, person, randoms
from tests.engine.shell import Shell


def holds(store, name):
    return any(name.encode() in key + value for key, value in store.items())


@settings(max_examples=6)
@given(randoms)
def test_an_erased_name_is_in_no_byte_of_the_live_records_even_after_its_late_events(random):
    name, events = person(3), [event for event in lively(random, 20) if event.get("action") != "erase"]
    random.shuffle(events)
    early, late = [match("sure", 1, name, "other"), *events[::2]], events[1::2]
    shell = deliver(Shell(BOARDS), early, random, batches=3)
    shell.commit()
    assert holds(shell.store, name)
    shell.send(*(command("erase", 0, "erase", entry=name, board=board) for board in BOARDS))
    shell.commit()
    assert not holds(shell.store, name)
    shell.leaderboards, shell.verdicts, shell.changes = [], [], []
    deliver(shell, early + late, random, batches=3).publish()
    shell.commit(snapshots=True)
    assert not holds(shell.store, name)
    assert name not in repr([shell.leaderboards, shell.verdicts, shell.changes, shell.ratings]) + "".join(
        shell.tables().values()
    )


@pytest.fixture(scope="module")
def commits():
    """The live records after each of two commits. The second writes some of the first's keys again."""
    shell = at_once(Shell(BOARDS), history(Random(0), 10))
    shell.publish()
    shell.commit(snapshots=True)
    first = shell.store
    shell.send(match("more", 1, "new", person(1)), command("erase", 1, "erase", entry=person(4)))
    shell.publish()
    shell.commit(snapshots=True)
    return first, shell.store


def test_any_missing_record_is_refused(commits):
    _, store = commits
    for missing in store:
        with pytest.raises(LostState, match="missing"):
            Shell(BOARDS, store={key: value for key, value in store.items() if key != missing})


def test_any_stale_record_is_refused(commits):
    old, new = commits
    stale = [key for key in old if old[key] != new[key]]
    assert {b"manifest", b"names/0#0"} <= set(stale)
    for key in stale:
        with pytest.raises(LostState):
            Shell(BOARDS, store=new | {key: old[key]})


@pytest.mark.parametrize("key", [b"matches/99#0", b"matches/0#1", b"\xff"])
def test_an_extra_record_is_refused(commits, key):
    _, store = commits
    with pytest.raises(LostState):
        Shell(BOARDS, store=store | {key: store[b"matches/0#0"]})


def test_a_newer_format_is_refused_whatever_else_it_holds():
    with pytest.raises(BadState, match=r"format 2.*upgrade"):
        Shell(store={b"manifest": json.dumps({"format": 2}).encode()})


def test_a_method_of_another_kind_than_the_stored_board_is_refused(commits):
    with pytest.raises(BadState, match='"chess" holds matches'):
        Shell({"chess": {"method": "mean"}}, store=commits[1])


def test_the_position_is_kept():
    shell = Shell()
    shell.engine.position = 2**40
    shell.restart()
    assert shell.engine.position == 2**40


def test_many_small_commits_leave_few_records():
    shell, events = Shell(BOARDS), [match(f"m{at}", at, f"a{at}", f"b{at % 7}") for at in range(200)]
    for event in events:
        shell.send(event)
        shell.commit()
    assert len(shell.store) < 70
    shell.restart()
    shell.assert_as_reference(events, "chess")


def test_a_board_far_larger_than_a_kafka_record_is_stored_in_records_that_fit():
    events = [match(f"{at:0200}", at, f"a{at:0200}", f"b{at % 7}") for at in range(12_000)]
    shell = at_once(Shell(BOARDS), events)
    shell.commit()
    shell.send(command("c1", 0, "erase", entry=events[5000]["winner"]), command("c2", 0, "fold", before=5000))
    before = shell.tables()
    shell.restart(snapshots=True)
    sizes = [len(value) for value in shell.store.values()]
    assert max(sizes) < 1_000_000 < sum(sizes) / 3
    assert shell.tables() == before
