"""What every method that rates one match after another must do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.leagues import DAY, League, matches_of, rated
from rankstream.methods import METHODS, method_class
from rankstream.methods.elo import Elo, Stage
from rankstream.methods.families import Sequential, State, Trace
from rankstream.methods.glicko2 import Glicko2

CLASSES = [method_class("matches", name) for name in METHODS["matches"]]
SEQUENTIAL = [each() for each in CLASSES if issubclass(each, Sequential)]
SEQUENTIAL += [Elo(k_schedule=(Stage(5, 60),), margin=True, floor=1400), Glicko2(period_days=7)]

LEAGUES = [
    League(30, 200, home=0.3, turnover=0.02, newcomer=-1, contexts=6),
    League(30, 100, members=3, points=2, gap=0),
    League(40, 60, teams=5, members=2),
]

pytestmark = pytest.mark.parametrize("method", SEQUENTIAL, ids=lambda method: type(method).__name__)


def gains(method, matches, rows=None):
    _, trace = rated(method, matches, rows)
    return trace.after - trace.before


@pytest.mark.parametrize("league", LEAGUES)
def test_rating_in_pieces_gives_the_same_bits(method, league):
    matches, _ = league.play()
    whole, _ = rated(method, matches)
    fresh = method.fresh()
    state = State(np.repeat(fresh.entries, matches.entries, 0), fresh.shared)
    for order in np.array_split(np.arange(len(matches.result), dtype=np.int32), 37):
        method.rate(state, matches, order, Trace())
    assert all(map(np.array_equal, state, whole))


@pytest.mark.parametrize("league", LEAGUES)
def test_the_numbering_of_players_does_not_matter(method, league):
    matches, _ = league.play()
    number = np.random.default_rng(0).permutation(matches.entries).astype(np.int32)
    state, renumbered = rated(method, matches)[0], rated(method, matches._replace(player=number[matches.player]))[0]
    assert np.array_equal(renumbered.entries[number], state.entries)
    assert np.array_equal(renumbered.shared, state.shared)


@pytest.mark.parametrize("league", LEAGUES)
def test_a_prediction_changes_nothing_and_is_the_chance_that_the_match_then_has(method, league):
    matches, _ = league.play()
    fresh, asked, chances = method.fresh(), matches._replace(result=matches.result * np.nan), []
    state = State(np.repeat(fresh.entries, matches.entries, 0), fresh.shared)
    for order in np.arange(len(matches.result), dtype=np.int32)[:, None]:
        chances.append(np.empty(1))
        method.rate(state, asked, order, Trace(chances[-1]))
        method.rate(state, matches, order, Trace())
    expected, trace = rated(method, matches)
    assert np.array_equal(np.concatenate(chances), trace.chance)
    assert all(map(np.array_equal, state, expected))


@pytest.mark.parametrize("league", LEAGUES)
def test_the_changes_sum_to_the_rating(method, league):
    matches, _ = league.play()
    state, trace = rated(method, matches)
    total = np.bincount(matches.player, trace.after - trace.before, matches.entries)
    assert 1500 + total == pytest.approx(state.entries[:, 0], abs=1e-8)


def test_a_winner_never_falls_without_scores(method):
    matches, _ = League(40, 1500, spread=3, drift=0.2, turnover=0.01, newcomer=-3, home=0.5, contexts=3).play()
    matches = matches._replace(
        time=np.cumsum(np.random.default_rng(0).pareto(1, len(matches.time)) * DAY / 100, dtype=int)
    )
    won = np.stack([matches.result == 1, matches.result == 0], 1).ravel()
    assert gains(method, matches)[won].min() >= 0


@given(places=st.lists(st.integers(1, 6), min_size=3, max_size=9))
def test_among_equals_a_better_place_earns_more_and_a_tie_the_same(method, places):
    gain = gains(method, matches_of([range(len(places))], place=places))
    assert np.array_equal(np.sign(np.subtract.outer(gain, gain)), -np.sign(np.subtract.outer(places, places)))


@pytest.mark.parametrize("scores", [{}, {"score_a": [0, 1e15, 3] * 20, "score_b": [1e15, 0, 3] * 20}])
@pytest.mark.parametrize("gap", [1e6, 1e15])
def test_a_vast_gap_stays_finite(method, gap, scores):
    rows = method.seeded(np.array([gap, 0.0]), np.array([10, 0]))
    state, trace = rated(method, matches_of([[0, 1]] * 60, [0, 1, 0.5] * 20, **scores), rows)
    assert all(np.isfinite(each).all() for each in (*state, *trace, *method.fields(state.entries).values()))


@pytest.mark.parametrize("league", LEAGUES)
def test_extreme_weights_times_and_absences_stay_finite(method, league):
    (matches, _), random = league.play(), np.random.default_rng(1)
    count, seats = len(matches.result), len(matches.player)
    matches = matches._replace(
        weight=random.choice([0, 0, 1e-15, 1e15, 7], count),
        time=np.cumsum(random.choice([0, 1, 1000 * DAY], count)),
        missed=random.choice([0, 1, 0.5], seats),
        score_a=random.choice([0, 1e-300, 1e15], count),
    )
    state, trace = rated(method, matches)
    assert all(np.isfinite(each).all() for each in (*state, *trace))


def test_a_protected_player_keeps_a_win_but_not_a_loss(method):
    for result in (0, 1):
        usual = gains(method, matches_of([[[0, 1], [2, 3]]], [result]))
        shielded = gains(method, matches_of([[[0, 1], [2, 3]]], [result], protected=[1, 0, 0, 0]))
        assert shielded.tolist() == [max(usual[0], 0), *usual[1:]]


def test_who_plays_less_gains_less(method):
    absent, late, present, *_ = gains(method, matches_of([[[0, 1, 2], [3, 4, 5]]], [1], missed=[1, 0.5, 0, 0, 0, 0]))
    assert 0 == absent < late < present


def test_a_heavier_match_moves_more(method):
    light, unset, one, heavy = (gains(method, matches_of([[0, 1]], [1], weight=[w]))[0] for w in (0.5, 0, 1, 2))
    assert 0 < light < unset == one < heavy


def test_a_starting_rating_predicts_and_is_where_the_first_change_starts(method):
    rows = method.seeded(np.array([2300.0, 2100.0]), np.array([100, 100]))
    _, trace = rated(method, matches_of([[0, 1]], [1]), rows)
    assert trace.chance[0] == pytest.approx(1 / (1 + 10 ** (-200 / 400)), abs=0.02)
    assert trace.before.tolist() == [2300, 2100]
    assert 0 < trace.after[0] - 2300 < 20


def test_a_new_season_shrinks_the_ratings_and_the_chances(method):
    matches, _ = League(10, 200, spread=2).play()
    state, _ = rated(method, matches)
    rating, logits = state.entries[:, 0].copy(), []
    asked = matches_of([[rating.argmax(), rating.argmin()]], [np.nan], time=[matches.time[-1]])
    for keep in (1, 0.5):
        method.revert(state, keep)
        method.rate(state, asked, np.zeros(1, np.int32), trace := Trace(np.empty(1)))
        logits.append(np.log(trace.chance[0] / (1 - trace.chance[0])))
    assert state.entries[:, 0] == pytest.approx((rating + 1500) / 2)
    assert 0.35 < logits[1] / logits[0] < 0.55
