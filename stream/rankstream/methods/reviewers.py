"""How each reviewer uses the scale."""

from typing import NamedTuple

import numpy as np

from rankstream.compiled import Floats, Ints
from rankstream.methods.reviews import Reviews


class Habits(NamedTuple):
    count: Ints  # type: ignore[assignment]  # hides tuple.count
    mean: Floats
    spread: Floats  # population standard deviation


def describe(reviews: Reviews) -> Habits:
    """The count, mean and spread of each reviewer's scores. One who never varies has a spread of exactly 0."""
    ascending = np.argsort(reviews.score)
    reviewer, score = reviews.reviewer[ascending], reviews.score[ascending]
    count = np.bincount(reviewer)
    mean = _means_in_order(reviewer, score)
    deviation = score - mean[reviewer]
    # Removes the rounding error of the mean, which rivals the spread when scores are huge and close.
    deviation -= (np.bincount(reviewer, deviation) / count)[reviewer]
    return Habits(count, mean, np.sqrt(np.bincount(reviewer, deviation**2) / count))


def leniency(reviews: Reviews) -> Floats:
    """Each reviewer's mean less the mean of all scores."""
    return means(reviews.reviewer, reviews.score) - reviews.score.mean()


def lone_reviews(reviews: Reviews) -> list[str]:
    """A warning, if most reviewers' habits cannot be told from the quality of what they saw."""
    lone = int((np.bincount(reviews.reviewer) == 1).sum())
    warning = (
        f"Most reviewers have one review ({lone:,} of {reviews.reviewers:,}), so a harsh one looks like a weak item."
    )
    return [warning] if 2 * lone > reviews.reviewers else []


def means(group: Ints, value: Floats, weight: Floats | None = None) -> Floats:
    """The mean value of each group. Groups with the same values and weights, in any order, get the same bits."""
    ascending = np.argsort(value) if weight is None else np.lexsort([weight, value])
    return _means_in_order(group[ascending], value[ascending], 1.0 if weight is None else weight[ascending])


def _means_in_order(group: Ints, value: Floats, weight: Floats | float = 1.0) -> Floats:
    count = np.bincount(group, np.broadcast_to(weight, len(group)))
    # Huge values are summed as distances from a round number near them, or their last digits would be lost.
    anchor = np.trunc(np.bincount(group, weight * value) / count / 2**20) * 2**20
    mean = anchor + np.bincount(group, weight * (value - anchor[group])) / count
    # Rounding would put the mean of three times 0.1 above 0.1.
    low, high = np.full(len(count), np.inf), np.full(len(count), -np.inf)
    np.minimum.at(low, group, value)
    np.maximum.at(high, group, value)
    return np.clip(mean, low, high)
