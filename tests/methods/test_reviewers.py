import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankstream.methods.reviewers import describe
from rankstream.methods.reviews import Reviews

scores = st.floats(-1e15, 1e15)


def given_by(*reviewers):
    item = np.concatenate([np.arange(len(own), dtype=np.int32) for own in reviewers])
    reviewer = np.repeat(np.arange(len(reviewers), dtype=np.int32), [len(own) for own in reviewers])
    return Reviews(item, reviewer, np.concatenate(reviewers).astype(float), int(item.max()) + 1, len(reviewers))


@given(st.lists(st.lists(scores, min_size=1, max_size=8), min_size=1, max_size=4))
def test_agrees_with_exact_arithmetic(reviewers):
    count, mean, spread = describe(given_by(*reviewers))
    for j, own in enumerate(reviewers):
        assert count[j] == len(own)
        assert mean[j] == pytest.approx(statistics.mean(own), abs=1e-14 * max(map(abs, own)))
        assert spread[j] == pytest.approx(statistics.pstdev(own), rel=1e-12, abs=1e-150)


@given(scores, st.integers(1, 200))
def test_a_constant_reviewer_has_no_spread_at_all(score, count):
    habits = describe(given_by([score] * count, [1, 2]))
    assert (habits.mean[0], habits.spread[0]) == (score, 0)


def test_huge_scores_keep_their_small_differences():
    habits = describe(given_by(1e15 - np.tile([1, 2, 4], 5000)))
    assert habits.mean[0] == 1e15 - 7 / 3
    assert habits.spread[0] == pytest.approx(statistics.pstdev([1, 2, 4]))


@given(st.lists(scores, min_size=1, max_size=8))
def test_the_order_of_scores_changes_nothing(own):
    _, mean, spread = describe(given_by(own, own[::-1]))
    assert (mean[0], spread[0]) == (mean[1], spread[1])
