import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankstream.methods.reviews import Reviews
from rankstream.methods.zscore import ZScore


def fit(*reviewers, weight=None):
    item = np.concatenate([np.arange(len(own), dtype=np.int32) for own in reviewers])
    reviewer = np.repeat(np.arange(len(reviewers), dtype=np.int32), [len(own) for own in reviewers])
    score = np.concatenate(reviewers).astype(float)
    return ZScore().fit(Reviews(item, reviewer, score, int(item.max()) + 1, len(reviewers), weight))


def test_one_reviewer_gives_the_textbook_z_scores():
    rating = fit([19, 22, 24, 20, 23, 19, 21, 24, 24, 23]).rating
    assert rating[:3] == pytest.approx([-1.51, 0.05, 1.09], abs=0.005)


def test_the_rating_is_the_mean_z_score():
    rating, offset, *_ = fit([1, 1, 3, 3], [9, 5])
    assert rating == pytest.approx([(-1 + 1) / 2, (-1 - 1) / 2, 1, 1])
    assert offset == pytest.approx([2 - 22 / 6, 7 - 22 / 6])


@pytest.mark.parametrize("flat", [[5], [5, 5], [0.1, 0.1, 0.1]])
def test_a_reviewer_who_never_varies_counts_as_zero(flat):
    assert fit([1, 1, 3, 3], flat).rating[0] == -0.5


@given(st.lists(st.integers(1, 10), min_size=1, max_size=8), st.integers(1, 100), st.integers(-100, 100))
def test_a_reviewers_own_scale_does_not_matter(scores, stretch, shift):
    other = [2, 7, 1]
    assert fit(stretch * np.array(scores) + shift, other).rating == pytest.approx(fit(scores, other).rating, abs=1e-9)


@given(st.lists(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=6), min_size=1, max_size=4))
def test_any_scores_give_finite_results(reviewers):
    assert np.isfinite(np.concatenate(fit(*reviewers)[:2])).all()


def test_a_weight_counts_a_z_score_that_many_times():
    assert fit([1, 3], [9, 5], weight=np.array([3.0, 1, 1, 1])).rating.tolist() == [-0.5, 0]


def test_says_when_most_reviewers_have_no_spread_to_measure():
    assert "one review" in fit([1, 3], [9], [4]).facts["warnings"][0]
    assert not fit([1, 3], [9]).facts
