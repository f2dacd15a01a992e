from itertools import permutations

import numpy as np
import pytest

from bench.leagues import DAY, matches_of, rated
from rankstream.methods.glicko2 import Glicko2

POINTS = 173.7178


def rows_of(*players):
    """Each is a rating and a deviation."""
    return np.concatenate([Glicko2(initial=rating, deviation=doubt).fresh().entries for rating, doubt in players])


def shown(method, matches, rows=None):
    entries = rated(method, matches, rows)[0].entries
    return {"rating": entries[:, 0], **method.fields(entries)}


@pytest.mark.parametrize("opponents", list(permutations([1, 2, 3])))
def test_glickmans_example_in_any_order(opponents):
    matches = matches_of([[0, each] for each in opponents], [each == 1 for each in opponents], time=[1, 2, 3])
    fields = shown(Glicko2(period_days=1), matches, rows_of((1500, 200), (1400, 30), (1550, 100), (1700, 300)))
    assert fields["rating"][0] == pytest.approx(1464.05067, abs=1e-4)
    assert fields["deviation"][0] == pytest.approx(151.51652, abs=1e-4)
    assert fields["volatility"][0] == pytest.approx(0.05999598, abs=1e-8)


def test_within_a_period_an_opponent_counts_as_it_stood_at_the_start():
    method = Glicko2(period_days=1)
    alone = shown(method, matches_of([[0, 1]], [1], time=[2]))
    assert shown(method, matches_of([[2, 1], [0, 1]], [1, 1], time=[1, 2]))["rating"][0] == alone["rating"][0]
    assert shown(method, matches_of([[2, 1], [0, 1]], [1, 1], time=[1, DAY]))["rating"][0] < alone["rating"][0] - 20


def test_each_idle_period_adds_the_volatility_to_the_variance():
    method = Glicko2(period_days=1)
    first = shown(method, matches_of([[0, 1]], [1], time=[0]))
    widened = np.hypot(first["deviation"][0], POINTS * first["volatility"][0] * np.sqrt(99))
    rows = rows_of((first["rating"][0], widened), (1500, 350))
    expected = shown(method, matches_of([[0, 1]], [1], time=[0]), rows)["rating"][0]
    after = shown(method, matches_of([[0, 1], [0, 2]], [1, 1], time=[0, 100 * DAY]))["rating"][0]
    assert after == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("period_days", [None, 1, 30])
def test_long_streaks_stay_bounded(period_days):
    count, method = 40_000, Glicko2(period_days=period_days, tau=1.2)
    matches = matches_of([[0, 1]] * count, np.arange(count) // 500 % 2, time=np.arange(count) * DAY)
    state, trace = rated(method, matches)
    assert np.abs(trace.after - 1500).max() < 5000
    assert method.fields(state.entries)["volatility"].max() <= 0.1
