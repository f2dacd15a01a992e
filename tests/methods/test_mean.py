import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankstream.methods.mean import Mean
from rankstream.methods.reviews import Reviews


def fit(*items, weight=None):
    item = np.repeat(np.arange(len(items), dtype=np.int32), [len(own) for own in items])
    reviewer = np.concatenate([np.arange(len(own), dtype=np.int32) for own in items])
    score = np.concatenate(items).astype(float)
    return Mean().fit(Reviews(item, reviewer, score, len(items), int(reviewer.max()) + 1, weight))


def test_the_rating_is_the_mean_score():
    assert fit([1, 2, 6], [4, 5], [0]).rating.tolist() == [3, 4.5, 0]


def test_the_offset_is_the_reviewers_mean_less_the_overall_mean():
    assert fit([1, 2, 6], [4, 5], [0]).offset == pytest.approx([5 / 3 - 3, 3.5 - 3, 6 - 3])


def test_whole_scores_with_equal_means_tie():
    assert fit([1, 4, 5], [3, 3, 4], [2, 2, 3, 3, 5, 5]).rating.tolist() == [10 / 3] * 3


def test_repeating_a_fractional_score_keeps_it():
    assert fit([0.1], [0.1] * 3).rating.tolist() == [0.1, 0.1]


@given(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=8))
def test_the_same_scores_in_another_order_tie(scores):
    first, second = fit(scores, scores[::-1]).rating
    assert min(scores) <= first == second <= max(scores)


def test_a_weight_counts_a_score_that_many_times():
    assert fit([1, 5], [4], weight=np.array([3, 1, 0.1])).rating.tolist() == [2, 4]
