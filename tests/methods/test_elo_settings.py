import evalica
import numpy as np
import polars as pl
import pytest

from bench.leagues import League, matches_of, rated
from rankstream.methods.elo import Elo, Stage
from rankstream.methods.families import State, Trace


def ratings(method, matches, start=None):
    rows = None if start is None else method.seeded(np.array(start, float), np.zeros(len(start), int))
    return rated(method, matches, rows)[0].entries[:, 0]


def test_plain_elo_keeps_one_number_for_each_player():
    assert Elo(margin=True, floor=100).fresh().entries.shape == (1, 1)


def test_agrees_with_evalica():
    matches, _ = League(50, 100, points=1).play()
    winners = [{1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}[each] for each in matches.result]
    peer = evalica.elo(matches.player[::2].tolist(), matches.player[1::2].tolist(), winners, initial=1500, k=32)
    assert ratings(Elo(), matches) == pytest.approx(peer.scores.sort_index().to_numpy(), abs=1e-9)


def test_the_schedule_gives_each_player_the_k_of_their_own_experience():
    method = Elo(k=10, scale=1e15, k_schedule=(Stage(3, 20), Stage(1, 40)))
    _, trace = rated(method, matches_of([[0, 1], [0, 2], [0, 1], [0, 1]], [1] * 4))
    assert trace.after - trace.before == pytest.approx([20, -20, 10, -20, 10, -10, 5, -10])


def test_a_starting_count_moves_a_player_along_the_schedule():
    method = Elo(k=10, k_schedule=(Stage(30, 40),))
    rows = method.seeded(np.array([1500.0, 1500.0]), np.array([30, 29]))
    assert rated(method, matches_of([[0, 1]], [1]), rows)[0].entries[:, 0].tolist() == [1505, 1480]


def test_a_floor_stops_a_fall_but_lifts_no_one():
    after = ratings(Elo(floor=1490), matches_of([[0, 1], [2, 3]], [1, 1]), [1500, 1500, 1000, 1000])
    assert after.tolist() == [1516, 1490, 1016, 1000]


def test_a_team_plays_at_the_mean_of_those_who_played():
    matches = matches_of([[[0, 1], [2, 3]]], [1], missed=[0, 0.75, 0, 0])
    assert ratings(Elo(), matches, [1400, 1900, 1500, 1500]) == pytest.approx([1416, 1904, 1484, 1484])


def test_reproduces_fivethirtyeight(data):
    games, initial = pl.read_csv(data / "nfl.csv", infer_schema_length=None), pl.read_csv(data / "nfl-initial.csv")
    number = {team: at for at, team in enumerate(initial["team"])}
    players = np.array([[number[one], number[other]] for one, other in games.select("team1", "team2").rows()])
    scores = {"score_a": games["score1"], "score_b": games["score2"]}
    matches = matches_of(players, games["result1"], home=games["neutral"] == 0, **scores)
    method = Elo(initial=1505, k=20, home_advantage=65, margin=True)
    rows, published = initial.select("elo").to_numpy().copy(), games.select("elo1", "elo2").to_numpy()
    seen, chances, set_by_hand = set(), [], 0
    for season in games["season"].unique(maintain_order=True):
        order = np.flatnonzero(games["season"] == season).astype(np.int32)
        teams, firsts = np.unique(players[order], return_index=True)
        for team, theirs in zip(teams, published[order].ravel()[firsts], strict=True):
            if team in seen:
                method.revert(State(rows[team : team + 1], np.empty(0)), 2 / 3)
            if abs(rows[team, 0] - theirs) > 0.01:
                rows[team], set_by_hand = theirs, set_by_hand + 1
        seen.update(teams)
        chances.append(np.empty(len(order)))
        method.rate(State(rows, np.empty(0)), matches, order, Trace(chances[-1]))
    assert set_by_hand == 11
    assert np.concatenate(chances) == pytest.approx(games["elo_prob1"].to_numpy(), abs=2e-6)
