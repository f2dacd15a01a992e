from itertools import product

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankstream.methods.cardinal import Cardinal

scores = st.floats(-1e15, 1e15)
coins = st.floats(0, 1, exclude_max=True)
rules = st.builds(Cardinal, gamma=st.floats(1e-100, 1e100), w=st.sampled_from(["ratio", "sigmoid"]))


def decide(rule, a, b, coin, same_reviewer=False):
    a_wins, chance = rule.decide(
        np.array([a], float), np.array([b], float), np.array([same_reviewer]), np.array([coin])
    )
    return bool(a_wins[0]), float(chance[0])


def chance_of_a(rule, a, b):
    a_wins, chance = decide(rule, a, b, coin=0.0)
    return chance if a_wins else 1 - chance


@pytest.mark.parametrize(("noise", "right"), [([0], 19 / 32), ([-1, 0, 1], 57373 / 90720)])
def test_beats_a_coin_on_the_papers_example(noise, right):
    # The reviewers would give the better item 5 and 8, and the worse one 1 and 6.
    draws = product([(8, 1), (5, 6)], noise, noise)
    chances = [chance_of_a(Cardinal(), better + e, worse + f) for (better, worse), e, f in draws]
    assert np.mean(chances) == pytest.approx(right)


@pytest.mark.parametrize(("w", "expected"), [("ratio", (1 + 1.5 / 2.5) / 2), ("sigmoid", 1 / (1 + np.exp(-1.5)))])
def test_each_winner_comes_up_as_often_as_its_stated_chance(w, expected):
    n = 10_000
    coin = (np.arange(n) + 0.5) / n
    a_wins, chance = Cardinal(gamma=0.5, w=w).decide(np.full(n, 4.0), np.full(n, 1.0), np.zeros(n, bool), coin)
    assert a_wins.mean() == pytest.approx(expected, abs=1 / n)
    assert chance == pytest.approx(np.where(a_wins, expected, 1 - expected))


@given(rules, scores, coins, st.booleans())
def test_equal_scores_go_to_the_coin(rule, score, coin, same_reviewer):
    assert decide(rule, score, score, coin, same_reviewer) == (coin < 0.5, 0.5)


@given(rules, st.lists(scores, min_size=2, max_size=2, unique=True), coins)
def test_one_reviewers_own_order_decides(rule, pair, coin):
    a, b = pair
    assert decide(rule, a, b, coin, same_reviewer=True) == (a > b, 1.0)


@given(rules, st.lists(scores, min_size=2, max_size=2, unique=True), coins)
def test_swapping_the_sides_keeps_the_winner(rule, pair, coin):
    a, b = pair
    a_wins, chance = decide(rule, a, b, coin)
    assert decide(rule, b, a, coin) == (not a_wins, chance)
    assert 0 < chance <= 1


@pytest.mark.parametrize("settings", [{"gamma": 0}, {"gamma": float("nan")}, {"gamma": float("inf")}, {"w": "step"}])
def test_meaningless_settings_are_refused(settings):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(settings, Cardinal)
