"""What must hold of every registered method. A new method is checked here without a new test."""

import json
from itertools import pairwise
from random import Random

import pytest
from pytest import approx

from rankstream.errors import BadInput, NotFound
from rankstream.methods import METHODS, method_class
from rankstream.methods.families import Sequential
from tests import reference
from tests.engine.histories import TICK, at_once, command, deliver, folded_history, history, lively, match, person
from tests.engine.shell import Shell, bits

EVERY = [(kind, name) for kind, methods in METHODS.items() for name in methods]
SEQUENTIAL = [each for each in EVERY if issubclass(method_class(*each), Sequential)]

every_method = pytest.mark.parametrize(("kind", "method"), EVERY)
sequential_methods = pytest.mark.parametrize(("kind", "method"), SEQUENTIAL)


def boards(kind, method, **more):
    """One board, named for its kind. A seed makes its coins the same under any secret."""
    return {kind: {"method": method, "publish_changes": True} | ({"seed": 1} if kind == "reviews" else {}) | more}


def events_for(kind, method, random, size=40):
    return lively(random, size, [kind], corrections=0.15, starts=[kind] * ((kind, method) in SEQUENTIAL))


@every_method
def test_no_arrangement_restart_or_export_changes_a_bit(kind, method):
    settings = boards(kind, method)
    for random in map(Random, range(2)):
        events = events_for(kind, method, random)
        expected = at_once(Shell(settings, b"another secret"), events).tables()
        shell = deliver(Shell(settings), events, random, batches=4, settings=[settings])
        assert shell.tables() == expected
        shell.assert_outputs_agree()
        for snapshots in (False, True):
            shell.restart(snapshots)
            assert shell.tables() == expected
        assert at_once(Shell(settings), shell.export(kind)).tables() == expected


@every_method
def test_corrections_equal_leaving_the_events_out(kind, method):
    random, settings = Random(2), boards(kind, method)
    events = [event for event in history(random, 40, [kind]) if event.get("action") != "erase"]
    in_force = reference.in_force(events, kind)
    assert 0 < len(in_force) < 40
    corrected = deliver(Shell(settings), events, random, batches=3, settings=[settings])
    assert corrected.tables() == at_once(Shell(settings), in_force).tables()
    counts = {name: entry["count"] for name, entry in corrected.entries(kind).items()}
    assert counts == {name: tally["count"] for name, tally in reference.tallies(in_force).items()}


def _played(a, b, **more):
    return {"type": "match", "a": a, "b": b} | (more or {"score_a": 1, "score_b": 0})


def _reviewed(item, reviewer, score, **more):
    return {"type": "review", "item": item, "reviewer": reviewer, "score": score} | more


def _voted(voter, *ranking):
    return {"type": "ballot", "voter": voter, "ranking": list(ranking)}


def _scored(entry, value):
    return {"type": "score", "entry": entry, "value": value}


DEGENERATE = {
    "matches": [
        [_played("a", "b")],
        [_played("a", "b", result="draw")],
        [_played("a", "b", score_a=0, score_b=0)] * 2,
        [_played("a", "b")] * 300,
        [_played("a", "b"), _played("c", "d")],
        [_played("a", "b"), _played("b", "c"), _played("c", "a")],
        [{"type": "match", "teams": ["a", ["b", "c"], "d"], "places": [1, 1, 1]}],
        [_played("a", "b", result="a", played={"a": 0, "b": 0}, protected=["a", "b"])],
        [_played("a", "b", score_a=1e15, score_b=-1e15, weight=weight) for weight in (1e15, 1e-15, 1e15)],
        [_played(*pair, result="a", home=True, features={"x": 1e15, "y": 0}) for pair in ("ab", "ba", "ac")],
    ],
    "reviews": [
        [_reviewed("p", "r", 0)],
        [_reviewed(item, reviewer, 5) for item in "pq" for reviewer in "rs"],
        [_reviewed("p", reviewer, at) for at, reviewer in enumerate("rst")],
        [_reviewed(item, "r", at) for at, item in enumerate("pqs")],
        [_reviewed("p", "r", 1), _reviewed("q", "s", 2)],
        [_reviewed("p", "r", 1e15, weight=1e15), _reviewed("q", "r", -1e15), _reviewed("q", "s", 0, weight=1e-15)],
        [{"type": "pair", "item_a": "p", "reviewer_a": "r", "item_b": "q", "reviewer_b": "s"}],
    ],
    "ballots": [
        [_voted("v", "a")],
        [_voted("v", ["a", "b"])],
        [_voted("v", "a"), _voted("w", "b")],
        [_voted("u", *"abc"), _voted("v", *"bca"), _voted("w", *"cab")],
    ],
    "scores": [
        [_scored("a", 0)],
        [_scored("a", 5), _scored("b", 5)],
        [_scored("a", 1e15), _scored("b", -1e15), _scored("a", 1e15), _scored("c", 1e-300)],
    ],
}


@every_method
def test_tiny_and_degenerate_boards_give_finite_numbers_and_empty_ones_nothing(kind, method):
    for bodies in DEGENERATE[kind]:
        events = [{"board": kind, "id": f"e{at}", "time": at} | body for at, body in enumerate(bodies)]
        shell = at_once(Shell(boards(kind, method)), events)
        assert shell.entries(kind).keys() == reference.tallies(events).keys()
        whole, reviewers = json.loads(bits(shell.queries.leaderboard(kind), shell.queries.reviewers(kind)))
        # JSON has null for a number that is not finite. Only a method's own fields may be unknown.
        numbers = [entry.get(field, 0) for entry in whole["entries"] for field in ("rating", "low", "high")]
        numbers += [each[field] for each in reviewers for field in ("mean", "spread", "offset")]
        assert None not in numbers, bodies

    shell.send(*(command(event["id"], 0, "void", event=event["id"], board=kind) for event in events))
    assert shell.entries(kind) == {}
    shell.assert_outputs_agree()


@sequential_methods
@pytest.mark.parametrize("keep", [0, 0.5])
def test_an_entrys_history_leads_to_its_rating(kind, method, keep):
    settings = boards(kind, method, seasons="daily", season_keep=keep)
    shell = at_once(Shell(settings), events_for(kind, method, Random(3), 80))
    entries = shell.entries(kind)
    assert entries
    for name, entry in entries.items():
        moments = shell.queries.history(kind, name)
        assert all(one.after == next.before for one, next in pairwise(moments))
        assert moments[-1].after == entry["rating"]
        assert shell.queries.history(kind, name, 3) == moments[-3:]


@sequential_methods
@pytest.mark.parametrize("more", [{}, {"seasons": "daily", "season_keep": 0.5}])
def test_a_fold_keeps_the_bits_and_so_does_its_export(kind, method, more):
    random, settings = Random(4), boards(kind, method, **more)
    shell, events = Shell(settings), []
    for some, folds in folded_history(random, 20, [kind], [kind]):
        events += some
        assert not at_once(shell, some).send(*folds).refusals
        unfolded = at_once(Shell(settings), events).tables()
        assert shell.tables() == unfolded
    imported = Shell(settings)
    assert not imported.send(*shell.export(kind)).refusals
    assert imported.tables() == unfolded


@pytest.mark.parametrize("method", [name for kind, name in SEQUENTIAL if kind == "matches"])
def test_the_chance_predicted_before_each_match_is_the_one_that_a_backtest_scores(method):
    events = lively(Random(5), 30, ["matches"], people=40, corrections=0)
    matches = [event for event in reference.in_force(events, "matches") if len(reference.teams(event)) == 2]
    shell, predicted = Shell(boards("matches", method)), []
    # Enough entries that a pass changes the display in place, and names that come before their first match.
    shell.send(*(match(f"first {at}", -TICK, f"x{at}", f"y{at}", board="matches") for at in range(50)))
    for at, event in enumerate(matches):
        shell.publish()
        shell.send(command(f"c{at}", 0, "describe", entry=reference.rated(event)[0], name="known", board="matches"))
        shell.publish()
        lineup = {field: event[field] for field in ("time", "home", "context", "played") if field in event}
        predicted += shell.queries.predict("matches", [lineup | {"teams": reference.teams(event)}])
        shell.send(event)
    shell.publish()
    board = shell.engine.board("matches")
    assert [each["chance"] for each in predicted] == board.forecast(board.settings)[50:].tolist()


@pytest.mark.parametrize("method", METHODS["matches"])
def test_a_prediction_is_a_fair_chance_or_a_plain_refusal(method):
    shell = at_once(Shell(boards("matches", method)), history(Random(6), 40, ["matches"], corrections=0))
    shell.publish()
    a, b = person(0), person(1)
    race = {"teams": [a, [b, "new"], "other"], "played": {"other": 0.5}}
    try:
        answers = shell.queries.predict("matches", [{"a": a, "b": b}, {"a": b, "b": a}, {"a": "x", "b": "y"}, race])
    except BadInput as error:
        assert "makes no predictions" in str(error)
    else:
        forth, back, newcomers, race = answers
        assert (forth["chance"] + back["chance"], newcomers["chance"], sum(race["chances"])) == approx((1, 0.5, 1))


def every_answer(shell, board, ids, events):
    """Whatever the queries give for these entries and events, with the outputs."""
    shell.publish()
    queries = shell.queries
    answers = [shell.leaderboards, shell.verdicts, shell.changes, list(shell.ratings.items())]
    answers += [queries.leaderboard(board, 0, **how) for how in ({}, {"at": 6 * TICK}, {"tags": ["land:NO"]})]
    answers += [queries.among(board, ids), queries.search(board, ""), queries.reviewers(board), queries.reviews(board)]
    each = (queries.entry, queries.around, queries.history, queries.reviewer, queries.reviews)
    for query, id in [*((query, id) for query in each for id in ids), *((queries.changes, id) for id in events)]:
        try:
            answers.append(query(board, id))
        except NotFound:
            continue
    return bits(*answers)


@every_method
@pytest.mark.parametrize("action", ["hide", "erase"])
def test_a_hidden_or_erased_id_is_in_no_answer_or_output_and_moves_no_rating(kind, method, action):
    name, shell = person(0), Shell(boards(kind, method))
    events = lively(Random(7), 30, [kind], corrections=0)
    events += [
        command("profile", 0, "describe", entry=name, name=f"Dr {name}", tags={"land": "NO", name: name}, board=kind),
        command("bonus", 0, "adjust", entry=name, by=1, board=kind),
    ]
    if kind == "ballots":
        events += [{"board": kind, "id": f"v{at}", "time": 0} | _voted(f"v{at}", name, *"pqrs") for at in range(9)]
    ids, event_ids = [*map(person, range(7)), *"pq"], [event["id"] for event in events]
    at_once(shell, events[5:]).send(command("freeze", 20 * TICK, "freeze", name="then", board=kind))
    assert name in every_answer(shell, kind, [], [])
    assert name in bits(shell.queries.leaderboard(kind, 0, snapshot="then"))

    shell.send(command("gone", 0, action, entry=name, board=kind))
    shell.leaderboards, shell.verdicts, shell.changes = [], [], []
    at_once(shell, events).send(command("freeze again", 20 * TICK, "freeze", name="now", board=kind))
    assert name not in every_answer(shell, kind, ids, event_ids) + bits(
        shell.queries.leaderboard(kind, 0, snapshot="now")
    )
    if action == "erase":
        shell.commit(snapshots=True)
        assert not [key for key, value in shell.store.items() if name.encode() in value]
        assert name not in bits(shell.queries.leaderboard(kind, 0, snapshot="then"), shell.export(kind))

    others = at_once(Shell(shell.boards), events).entries(kind)
    del others[name]
    assert shell.entries(kind) == others
