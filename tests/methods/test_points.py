import csv
from itertools import groupby

import numpy as np
import pytest

from rankstream.methods.points import Clyde
from tests.arrays import matches

LEAGUE = matches((0, 1), (0, 2), (1, 2), score_a=[30, 20, 14], score_b=[10, 24, 6])


def predict(played, *games, **columns):
    """Players beyond those that have played are newcomers."""
    lineups = matches(*games, **columns)
    fields = Clyde().fit(played).fields
    return Clyde().predict({name: np.append(each, [np.nan] * 40) for name, each in fields.items()}, lineups)


def test_the_rating_is_points_scored_less_allowed_per_game():
    fit = Clyde().fit(LEAGUE)
    assert fit.fields["scored"].tolist() == [25, 12, 15]
    assert fit.fields["allowed"].tolist() == [17, 18, 17]
    assert fit.rating.tolist() == [8, -6, -2]
    assert not fit.facts


def test_a_side_scores_the_mean_of_its_attack_and_the_others_defence_and_three_more_at_home():
    answer = predict(LEAGUE, (0, 1), (0, 1), (1, 0), home=[False, True, False])
    assert answer["score_a"].tolist() == [21.5, 24.5, 14.5]
    assert answer["score_b"].tolist() == [14.5, 14.5, 21.5]
    assert 0.5 < answer["chance"][0] < answer["chance"][1]
    assert answer["chance"][0] + answer["chance"][2] == pytest.approx(1)


def test_a_team_is_the_mean_of_its_players_and_a_newcomer_adds_nothing():
    answer = predict(LEAGUE, ([0, 1, 3], 2), (0, 3), (3, 4))
    assert answer["score_a"][:2].tolist() == [(18.5 + 17) / 2, 25]
    assert answer["chance"][2] == 0.5


def test_a_weight_counts_a_match_that_many_times():
    fit = Clyde().fit(matches((0, 1), (0, 1), score_a=[4, 0], score_b=[0, 0], weight=[3, 0]))
    assert fit.rating.tolist() == [3, -3]


def test_matches_without_scores_are_left_out_with_a_warning():
    fit = Clyde().fit(matches((0, 1), (0, 2), score_a=[4, 0], score_b=[1, 0], scored=[True, False]))
    assert fit.rating.tolist() == [3, -3, 0]
    assert "1 of 2" in fit.facts["warnings"][0]


def test_equal_margins_tie_exactly():
    rating = (
        Clyde().fit(matches(*[(0, 1)] * 3, *[(2, 3)] * 3, score_a=[1, 0, 0, 11, 0, 0], score_b=[0] * 5 + [10])).rating
    )
    assert rating[0] == rating[2]


def test_picks_the_reference_number_of_nfl_games(data):
    with (data / "nfl.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if int(row["season"]) >= 2000]
    right = decided = 0
    for _, season in groupby(rows, lambda row: row["season"]):
        teams, games, scores = {}, [], []
        for _, same_date in groupby(season, lambda row: row["date"]):
            day, known = list(same_date), len(teams)
            today = [[teams.setdefault(row[side], len(teams)) for side in ("team1", "team2")] for row in day]
            points = np.array([[float(row["score1"]), float(row["score2"])] for row in day])
            if games:
                played = matches(*games, score_a=[a for a, _ in scores], score_b=[b for _, b in scores])
                answer = predict(played, *today, home=[row["neutral"] == "0" for row in day])
                counts = (np.max(today, axis=1) < known) & (points[:, 0] != points[:, 1])
                right += (counts & ((answer["score_a"] > answer["score_b"]) == (points[:, 0] > points[:, 1]))).sum()
                decided += counts.sum()
            games += today
            scores += points.tolist()
    assert (right, decided) == (3317, 5247)
