"""Ratings that take every score at face value."""

from rankstream.methods.reviewers import leniency, means
from rankstream.methods.reviews import Fit, ReviewMethod, Reviews


class Mean(ReviewMethod, frozen=True, kw_only=True):
    """An item's mean score. The offset, a reviewer's mean less the mean of all scores, is reported but not applied."""

    def fit(self, reviews: Reviews) -> Fit:
        return Fit(means(reviews.item, reviews.score, reviews.weight), leniency(reviews))
