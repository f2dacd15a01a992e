import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankstream.methods.ab import ab_test
from rankstream.methods.cardinal import Cardinal

sides = st.dictionaries(st.integers(0, 9), st.integers(1, 5), min_size=1)


def ask(a, b, seed=0):
    """Each side is its scores by reviewer."""
    arrays = (
        np.array(list(a)),
        np.array(list(a.values()), float),
        np.array(list(b)),
        np.array(list(b.values()), float),
    )
    return ab_test(Cardinal(), *arrays, seed)


def chances(a, b):
    return np.mean([ask(a, b, seed) for seed in range(1000)], axis=0)


def test_one_review_each_is_the_canonical_estimator():
    assert chances({0: 4}, {1: 1}) == pytest.approx([(1 + 3 / 4) / 2, 1, 1, 1], abs=0.03)


def test_one_reviewers_own_order_decides():
    assert chances({0: 1.1}, {0: 1}).tolist() == [1, 1, 1, 1]


def test_the_baselines_can_disagree():
    outcome = ask({0: 1, 1: 1, 2: 10}, {3: 2, 4: 2, 5: 2})
    assert (outcome.sign, outcome.mean, outcome.median) == (False, True, False)


def test_a_coin_settles_a_tie():
    assert chances({0: 3}, {1: 3, 2: 3}) == pytest.approx([0.5] * 4, abs=0.05)


@given(sides, sides, st.integers(-(2**63), 2**64))
def test_asking_in_another_order_keeps_the_winner(a, b, seed):
    assert ask(dict(reversed(a.items())), b, seed) == ask(a, b, seed)
    if a != b:
        assert ask(b, a, seed) == tuple(not wins for wins in ask(a, b, seed))
