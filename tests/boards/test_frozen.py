import pytest
from pytest import approx

from tests.engine.histories import command, fold, match
from tests.engine.shell import Shell, bits


@pytest.fixture(params=["elo", "bradley-terry"])
def shell(request):
    shell = Shell({"chess": {"method": request.param, "tiers": [{"name": "Master", "top": 1}]}})
    shell.send(match("m1", 1, "a", "b"), match("m2", 2, "a", "c"), match("m9", 9, "c", "a"))
    shell.send(command("f", 5, "freeze", name="payday"))
    return shell


def frozen(shell):
    shell.publish()
    return shell.queries.leaderboard("chess", snapshot="payday")


def test_a_table_is_frozen_as_of_the_commands_time(shell):
    assert bits(frozen(shell)) == bits(shell.queries.leaderboard("chess", at=5))
    assert (frozen(shell).events, shell.queries.snapshots("chess")) == (2, ["payday"])


def test_a_frozen_table_is_unchanged_by_a_void_a_late_match_other_settings_and_a_fold(shell):
    before = bits(frozen(shell))
    shell.send(command("c1", 10, "void", event="m1"), command("c2", 10, "hide", entry="a"), match("m0", 0, "d", "a"))
    assert bits(frozen(shell)) == before
    shell.restart(boards={"chess": {"k": 10, "min_count": 5}})
    assert not shell.send(fold(20)).refusals
    shell.restart()
    assert bits(frozen(shell)) == before


def test_an_erasure_takes_one_entry_from_a_frozen_table(shell):
    others = {entry.id: entry.rating for entry in frozen(shell).entries if entry.id != "a"}
    shell.send(command("c", 10, "erase", entry="a"))
    assert {entry.id: entry.rating for entry in frozen(shell).entries} == others


def test_a_name_is_frozen_once(shell):
    receipt = shell.send(command("f", 5, "freeze", name="payday"), command("g", 9, "freeze", name="payday"))
    assert (receipt.duplicates, [cause for _, cause in receipt.refusals]) == (
        1,
        ['board "chess" already has a frozen table "payday"'],
    )


def test_a_dated_change_of_k_leaves_earlier_history_as_it_was():
    shell = Shell()
    shell.send(match("m1", 1, "a", "b"), match("m2", 5, "a", "b"))
    shell.publish()
    first, second = shell.queries.history("chess", "a")
    shell.restart(snapshots=True, boards={"chess": {"changes": [{"from": 5, "k": 16}]}})
    unchanged, halved = shell.queries.history("chess", "a")
    assert (unchanged, halved.after - halved.before) == (first, approx((second.after - second.before) / 2))
