from dataclasses import replace

import numpy as np
import pytest
from openskill.models import PlackettLuce

from bench.leagues import DAY, League, late_loss, matches_of, rated
from bench.ratings import openskill_chances
from rankstream.methods.elo import Elo
from rankstream.methods.skill import Skill

POINTS = 400 / np.log(10)

SPORTS = {
    "close, with runs": League(30, 1500, active=1, spread=0.2, drift=0.006, home=0.15, points=2.5),
    "high scores": League(30, 1200, active=1, spread=0.6, home=0.5, points=7, turnover=0.002),
    "a tour on surfaces": League(500, 300, active=0.4, turnover=0.005, newcomer=-0.7, contexts=3),
    "volatile, by the minute": League(drift=0.2, turnover=0.01, gap=60_000_000),
    "fixed and undated": League(60, 600, drift=0, spread=2, gap=0),
    "matchmade": League(2000, 60, spread=1.5, matchmaking=0.7, turnover=0.01, newcomer=-1),
}


def loss(method, matches):
    return late_loss(rated(method, matches)[1].chance, matches)


@pytest.mark.parametrize("sport", SPORTS)
def test_the_defaults_keep_up_with_elo_that_knows_its_best_settings(sport):
    matches, _ = SPORTS[sport].play(2)
    home = SPORTS[sport].home * POINTS
    best = min(loss(Elo(k=k, home_advantage=home), matches) for k in np.geomspace(1, 200, 25))
    assert loss(Skill(), matches) < best + 0.001


@pytest.mark.parametrize("league", [League(200, 200, members=5, spread=0.5), League(200, 100, teams=8, drift=0.05)])
def test_predicts_teams_and_races_better_than_openskill(league):
    matches, _ = league.play()
    assert loss(Skill(), matches) < late_loss(openskill_chances(PlackettLuce(), matches, league)[0], matches)


def test_the_units_of_time_and_of_scores_do_not_matter():
    matches, _ = League(30, 300, points=3, turnover=0.01).play()
    rescaled = matches._replace(
        time=matches.time // 1440, score_a=matches.score_a / 1000, score_b=matches.score_b / 1000
    )
    assert rated(Skill(), rescaled)[1].chance == pytest.approx(rated(Skill(), matches)[1].chance, abs=1e-9)


def test_the_lower_score_may_win():
    matches, _ = League(30, 100, points=3).play()
    golf = matches._replace(score_a=matches.score_b, score_b=matches.score_a)
    assert np.array_equal(rated(Skill(), golf)[1].chance, rated(Skill(), matches)[1].chance)


def test_margins_and_contexts_each_improve_the_predictions():
    matches, _ = League(100, 400, points=5, contexts=4).play()
    assert loss(Skill(), matches) < loss(Skill(margin=False), matches) - 0.001
    assert loss(Skill(), matches) < loss(Skill(contexts=0), matches) - 0.01


def test_margins_that_are_noise_do_little_harm():
    matches, _ = League(100, 600).play()
    noise = np.random.default_rng(0).pareto(1.5, len(matches.result))
    noisy = matches._replace(scored=noise > 0, score_a=noise * matches.result, score_b=noise * (1 - matches.result))
    assert loss(Skill(), noisy) < loss(Skill(), matches) + 0.005


@pytest.mark.parametrize("home", [-0.5, 1.0])
def test_learns_the_home_advantage(home):
    matches, _ = League(50, 600, spread=0.1, drift=0, home=home).play()
    assert rated(Skill(), matches)[1].chance[-2000:].mean() == pytest.approx(1 / (1 + np.exp(-home)), abs=0.015)


def test_a_first_match_is_the_published_formula():
    variance = (150 / POINTS) ** 2
    g = 1 / np.sqrt(1 + np.pi * 2 * variance / 8)
    state, _ = rated(Skill(), matches_of([[0, 1]], [1]))
    gain, deviation = POINTS * variance * g / 2, POINTS * np.sqrt(variance - (variance * g) ** 2 / 4)
    assert state.entries[:, 0] == pytest.approx([1500 + gain, 1500 - gain])
    assert Skill().fields(state.entries)["high"] - state.entries[:, 0] == pytest.approx(1.959964 * deviation)


def test_a_player_back_from_a_long_absence_moves_further():
    def last_gain(pause):
        time = [*range(0, 50 * DAY, DAY), (49 + pause) * DAY]
        _, trace = rated(Skill(drift=20), matches_of([[0, 1]] * 51, [1, 0] * 25 + [1], time=time))
        return trace.after[-2] - trace.before[-2]

    assert last_gain(100) > 1.25 * last_gain(1)


@pytest.mark.parametrize("shape", [{}, {"teams": 8}])
def test_the_intervals_cover_the_truth(shape):
    matches, truth = replace(League(2000, 150, drift=0.05), **shape).play()
    rows = rated(Skill(), matches)[0].entries
    fields, truth = Skill().fields(rows), rows[:, 0].mean() + POINTS * (truth - truth.mean())
    assert 0.93 <= np.mean((fields["low"] < truth) & (truth < fields["high"])) <= 0.97


def test_generations_of_weak_newcomers_do_not_sink_the_ratings():
    matches, _ = League(200, 1500, turnover=0.02, newcomer=-1, drift=0.1).play()
    assert rated(Skill(), matches)[1].after[-2000:].mean() == pytest.approx(1500, abs=100)


def test_starting_ratings_keep_their_level():
    matches, truth = League(100, 600, drift=0).play()
    rows = Skill().seeded(2200 + POINTS * (truth - truth.mean()), np.full(100, 30))
    assert rated(Skill(), matches, rows)[0].entries[:, 0].mean() == pytest.approx(2200, abs=20)
