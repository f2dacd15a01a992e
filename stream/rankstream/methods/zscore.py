"""Ratings that put every reviewer on one scale by standardising their scores."""

import numpy as np

from rankstream.methods.reviewers import describe, lone_reviews, means
from rankstream.methods.reviews import Fit, ReviewMethod, Reviews


class ZScore(ReviewMethod, frozen=True, kw_only=True):
    """An item's mean of z = (score - reviewer's mean) / reviewer's spread, where z is 0 if the spread is 0.

    The offset is a reviewer's mean less the mean of all scores.
    """

    def fit(self, reviews: Reviews) -> Fit:
        item, reviewer, score = reviews.item, reviews.reviewer, reviews.score
        _, mean, spread = describe(reviews)
        z = (score - mean[reviewer]) / np.where(spread > 0, spread, 1.0)[reviewer]
        warnings = lone_reviews(reviews)
        return Fit(means(item, z, reviews.weight), mean - score.mean(), {}, {"warnings": warnings} if warnings else {})
