from random import Random

import pytest
from pytest import approx

from tests import reference
from tests.engine.histories import BOARDS, at_once, command, fold, lively, match
from tests.engine.shell import Shell


def assert_tells(record, expected):
    moves = {name: move for name, move in expected.moves[record.event].items() if name not in expected.secret}
    assert [change.id for change in record.changes] == list(moves)
    assert [(change.before, change.after) for change in record.changes] == list(map(approx, moves.values()))


@pytest.mark.parametrize("board", ["league", "ladder", "bank"])
@pytest.mark.parametrize("seed", range(3))
def test_each_event_that_comes_or_goes_has_one_record_across_crashes(board, seed):
    random = Random(seed)
    events = lively(random, 40, [board], corrections=0.2)
    random.shuffle(events)
    shell, was = Shell(BOARDS), {}
    for end in range(8, len(events) + 8, 8):
        batch, expected = events[end - 8 : end], reference.Board(events[:end], board, **BOARDS[board])
        if random.random() < 0.3:
            at_once(shell, batch).engine.publish()
            shell = Shell(BOARDS, store=shell.store)  # a crash before the commit; the batch comes again
        shell.changes = []
        at_once(shell, batch).commit(snapshots=random.random() < 0.5)

        now = {event["id"]: event.get("revision", 0) for event in expected.events}
        told = [(id, False) for id, _ in now.items() - was.items()] + [(id, True) for id in was.keys() - now.keys()]
        assert sorted((record.event, record.voided) for record in shell.changes) == sorted(told)
        for record in shell.changes:
            if not record.voided:
                assert_tells(record, expected)
        was = now
    for id in was:
        assert_tells(shell.queries.changes(board, id), expected)


def test_a_void_tells_where_its_players_stood_and_stand():
    shell = Shell({"chess": {"publish_changes": True}})
    shell.send(match("m1", 1, "a", "b"), match("m2", 2, "a", "c"))
    shell.commit()
    shell.send(command("c", 3, "void", event="m1"))
    shell.commit()
    moves = [(change.id, change.before, change.after) for change in shell.changes[-1].changes]
    assert moves == [("a", approx(1531.26, abs=0.01), 1516), ("b", 1484, 1500)]
    assert shell.queries.changes("chess", "m1").voided


def test_a_five_a_side_match_gives_ten_changes_with_tiers():
    shell = Shell({"chess": {"publish_changes": True, "tiers": [{"name": "Silver"}, {"name": "Gold", "min": 1510}]}})
    shell.send(match("m1", 1, list("abcde"), list("fghij")))
    shell.commit()
    (record,) = shell.changes
    lines = [(change.after - change.before, change.tier_before, change.tier) for change in record.changes]
    assert lines == [(16, "Silver", "Gold")] * 5 + [(-16, "Silver", "Silver")] * 5


def test_a_fold_neither_loses_nor_repeats_a_record_on_any_board():
    shell = Shell({"*": {"publish_changes": True}})
    shell.send(match("m1", 1, "a", "b"), match("o1", 1, "a", "b", board="other"), match("m9", 9, "a", "b"), fold(5))
    shell.send(match("o2", 2, "a", "b", board="other"))
    shell.restart()
    shell.publish()
    assert sorted(record.event for record in shell.changes) == ["m1", "m9", "o1", "o2"]
