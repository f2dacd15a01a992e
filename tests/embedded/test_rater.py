import doctest
from random import Random
from types import MappingProxyType

import numpy as np
import pytest
from pytest import approx

from rankstream import BadInput, Match, Rater, Refused, Review
from rankstream.embedded import rater as module
from tests import reference

WIN = {"winner": "ann", "loser": "bob"}


def ratings(rater, board="matches"):
    return {entry.id: entry.rating for entry in rater.leaderboard(board, 0).entries}


def test_the_example_in_the_docstring_holds():
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize(
    "given",
    [
        WIN,
        MappingProxyType(WIN),
        Match(winner="ann", loser="bob"),
        '{"winner": "ann", "loser": "bob"}',
        b'{"winner": "ann", "loser": "bob"}',
        iter([{"a": np.array(["ann"]), "b": np.str_("bob"), "result": np.float32(1)}]),
    ],
)
def test_an_event_is_a_mapping_a_typed_event_or_json(given):
    rater = Rater()
    assert rater.add(given).accepted == 1
    assert ratings(rater) == {"ann": 1516, "bob": 1484}


def test_events_without_id_or_time_are_new_and_happen_in_the_order_given():
    random, rater = Random(0), Rater()
    matches = [dict(zip(WIN, random.sample("abcd", 2), strict=True)) for _ in range(300)]
    for first in range(0, 300, 100):
        rater.add(matches[first : first + 100])
    assert ratings(rater) == approx({name: entry["rating"] for name, entry in reference.elo(matches).items()})


def test_the_receipt_counts_what_became_of_each_event():
    first = WIN | {"id": 1}
    events = [first, first, first | {"loser": "cy"}, first | {"revision": 1}, {}, Review(item=1, reviewer=2, score=3)]
    receipt = Rater().add(events, skip_bad=True)
    assert (receipt.accepted, receipt.duplicates, receipt.replaced) == (3, 1, 1)
    assert [source for source, _ in receipt.refusals] == [2, 4]


@pytest.mark.parametrize("bad", [{"winner": "ann"}, b"{", 7, WIN | {"loser": object()}, WIN | {"id": "\ud800"}])
def test_a_bad_event_raises_after_its_neighbours_are_taken(bad):
    rater = Rater()
    with pytest.raises(Refused, match=r"^event 1: ") as raised:
        rater.add([WIN, bad, WIN])
    assert raised.value.receipt.accepted == rater.leaderboard("matches").events == 2


def test_a_fold_follows_the_matches_given_with_it():
    rater = Rater()
    rater.add([{"action": "ban", "entry": "x"}, WIN | {"time": 1}, {"action": "fold", "before": 2}])
    assert ratings(rater) == {"ann": 1516, "bob": 1484}


def test_the_limit_is_the_boards_top_unless_it_is_given():
    rater = Rater({"top": 3})
    rater.add({"winner": f"w{number}", "loser": f"l{number}"} for number in range(5))
    assert [len(rater.leaderboard("matches", limit).entries) for limit in (None, 1, 0, 99)] == [3, 1, 10, 10]
    with pytest.raises(BadInput, match="limit is -1"):
        rater.leaderboard("matches", -1)


@pytest.mark.parametrize("question", [Rater.leaderboard, Rater.reviewers, Rater.export])
def test_a_board_with_only_commands_does_not_exist_yet(question):
    rater = Rater()
    rater.add({"board": "chess", "action": "ban", "entry": "x"})
    assert rater.boards() == []
    with pytest.raises(BadInput, match='no board "chess"'):
        question(rater, "chess")


def test_an_answer_is_not_changed_by_later_events():
    rater = Rater()
    rater.add(WIN)
    first = rater.leaderboard("matches")
    rater.add(WIN)
    assert rater.leaderboard("matches").version > first.version
    assert (first.entries[0].rating, first.entries[0].wins) == (1516, 1)


def winners(settings):
    rater = Rater(settings)
    sides = {"item_a": "p", "score_a": 1, "item_b": "q", "reviewer_b": "s", "score_b": 1}
    rater.add(sides | {"reviewer_a": number} for number in range(64))
    rater.leaderboard("reviews")
    verdicts = rater.verdicts()
    assert (len(verdicts), rater.verdicts()) == (64, [])
    return [verdict.winner for verdict in verdicts]


def test_verdicts_are_given_once_and_repeat_between_raters_only_with_a_seed():
    seeded = {"boards": {"reviews": {"seed": 0}}}
    assert winners(seeded) == winners(seeded)
    assert winners(None) != winners(None)


def test_another_rater_reads_an_export():
    rater, copy = Rater(), Rater()
    rater.add([WIN, WIN | {"loser": "cy"}, WIN | {"id": "m"}, {"action": "void", "event": "m"}])
    copy.add(rater.export("matches"))
    assert copy.leaderboard("matches") == rater.leaderboard("matches")
