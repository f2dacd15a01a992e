from random import Random

import pytest
from pytest import approx

from rankstream.kafka.clients import MESSAGE_BYTES
from tests import reference
from tests.behaviour.events import command, win
from tests.engine.histories import history

A_WON = {"a": 1516, "b": 1484}
B_WON_LAST = approx({"a": 1498.53, "b": 1501.47}, abs=0.005)


def test_a_match_sent_twice_counts_once(shell):
    shell.arrive(win("a", "b", "m1"), win("a", "b", "m1"))
    assert (shell.ratings(), shell.refusals()) == (A_WON, [])


def test_of_two_conflicting_matches_the_first_stands(shell):
    shell.arrive(win("a", "b", "m1"), win("b", "a", "m1"))
    assert (shell.ratings(), shell.refusals()) == (A_WON, ['id "m1" repeats with different content'])


def test_a_late_match_is_rated_in_its_place(shell):
    shell.arrive(win("b", "a", "m2", 2), win("a", "b", "m1", 1))
    assert shell.ratings() == B_WON_LAST


@pytest.mark.parametrize("void_at", [2, 0], ids=["void last", "void first"])
def test_a_void_match_never_happened(shell, void_at):
    events = [win("a", "b", "m1", 1), win("a", "c", "m2", 2)]
    events.insert(void_at, command("void", event="m1"))
    shell.arrive(*events)
    assert shell.ratings() == {"a": 1516, "c": 1484}


def test_of_a_void_and_a_restore_the_later_in_time_wins(shell):
    shell.arrive(win("a", "b", "m1"), command("restore", event="m1", time=2), command("void", event="m1", time=1))
    assert shell.ratings() == A_WON


def test_the_highest_revision_stands(shell):
    shell.arrive(win("a", "b", "m1"), win("b", "a", "m1", revision=1), win("a", "b", "m1"))
    assert (shell.ratings(), shell.refusals()) == ({"b": 1516, "a": 1484}, [])


def test_a_ban_gives_opponents_their_points_back_until_an_unban(shell):
    shell.send(win("x", "a", "m1", 1), win("a", "b", "m2", 2))
    before = shell.ratings()
    shell.send(command("ban", entry="x", time=3))
    assert shell.ratings() == A_WON
    shell.send(command("unban", entry="x", time=4))
    assert shell.ratings() == before


def test_an_erased_player_stays_gone_when_their_match_comes_again(shell):
    shell.send(win("xavier", "a", "m1"))
    assert b"xavier" in shell.everything()
    shell.arrive(command("erase", entry="xavier"), win("xavier", "a", "m1"))
    assert (shell.ratings(), shell.refusals()) == ({"a": 1484}, [])
    assert b"xavier" not in shell.everything()


def test_an_erased_players_late_match_is_still_theirs(shell):
    shell.arrive(win("xavier", "a", "m1", 2), command("erase", entry="xavier"), win("xavier", "b", "m0", 1))
    assert shell.ratings() == approx({"b": 1484, "a": 1484.74}, abs=0.005)
    assert b"xavier" not in shell.everything()


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
def test_matches_at_one_time_are_rated_by_id(shell, step):
    shell.arrive(*[win("a", "b", "m1", 1), win("b", "a", "m2", 1)][::step])
    assert shell.ratings() == B_WON_LAST


def test_a_sequence_comes_before_the_id(shell):
    shell.send(win("b", "a", "m1", 1, sequence=2), win("a", "b", "m2", 1, sequence=1))
    assert shell.ratings() == B_WON_LAST


def test_keys_and_partitions_do_not_matter(shell):
    matches = [win("a", "b", time=1), win("b", "c", time=2)]
    shell.send(*matches)
    assert shell.ratings() == approx({name: entry["rating"] for name, entry in reference.elo(matches).items()})


def test_a_malformed_record_as_large_as_the_broker_allows_is_refused(shell):
    shell.send_records([("match", b"{" * (MESSAGE_BYTES - 200))])
    shell.send(win("a", "b"))
    assert (shell.ratings(), len(shell.refusals())) == (A_WON, 1)


def test_a_match_dated_2099_is_refused(shell):
    shell.send(win("a", "b", time="2020-01-01"), win("b", "a", time="2099-01-01"))
    (cause,) = shell.refusals()
    assert "one day ahead" in cause
    assert (shell.ratings(), shell.leaderboard()["as_of"]) == (A_WON, "2020-01-01T00:00:00Z")


def test_a_fold_keeps_the_ratings_and_refuses_what_reaches_back(shell):
    shell.send(win("a", "b", "m1", 1), win("b", "a", "m2", 3))
    shell.arrive(command("fold", before=2), command("void", event="m1"))
    (cause,) = shell.refusals()
    assert "folded" in cause
    assert shell.ratings() == B_WON_LAST


def test_a_random_history_with_corrections_gives_the_reference(shell):
    events = history(Random(5), 300, ["chess"], people=40, corrections=0.1)
    shell.send(*events, *events[::3])
    expected = reference.entries(events, "chess", "elo")
    assert shell.ratings() == approx({name: entry["rating"] for name, entry in expected.items()}, abs=1e-9)
    assert shell.leaderboard()["events"] == len(reference.in_force(events, "chess"))


def test_a_season_command_that_is_sent_again_does_not_empty_the_board(shell):
    season = {"type": "command", "action": "season", "name": "two"}
    win = {"type": "match", "winner": "c", "loser": "d"}
    shell.arrive(win | {"time": 1}, season | {"time": 2}, win | {"time": 3}, season | {"time": 4})
    assert shell.ratings() == {"c": 1516, "d": 1484}
