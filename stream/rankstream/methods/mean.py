"""Ratings that take every score at face value."""

from rankstream.methods.reviewers import means
from rankstream.methods.reviews import Fit, ReviewMethod, Reviews


class Mean(ReviewMethod, frozen=True, kw_only=True):
    """An item's mean score. The offset, a reviewer's mean less the mean of all scores, is reported but not applied."""

    def fit(self, reviews: Reviews) -> Fit:
        item, reviewer, score = reviews.item, reviews.reviewer, reviews.score
        return Fit(means(item, score), means(reviewer, score) - score.mean())
