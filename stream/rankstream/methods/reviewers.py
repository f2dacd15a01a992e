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
    _, reviewer, score, _, reviewers = reviews
    count = np.bincount(reviewer, minlength=reviewers)
    mean = means(reviewer, score, reviewers)
    deviation = score - mean[reviewer]
    # Removes the rounding error of the mean, which is as large as the spread when scores are huge and close.
    deviation -= (np.bincount(reviewer, deviation) / count)[reviewer]
    return Habits(count, mean, np.sqrt(means(reviewer, deviation**2, reviewers)))


def means(group: Ints, value: Floats, groups: int) -> Floats:
    """The mean value of each group. Groups with the same values, in any order, get the same bits."""
    ascending = np.argsort(value)
    group, value = group[ascending], value[ascending]
    low, high = np.full(groups, np.inf), np.full(groups, -np.inf)
    np.minimum.at(low, group, value)
    np.maximum.at(high, group, value)
    # Rounding would put the mean of three times 0.1 above 0.1.
    return np.clip(np.bincount(group, value) / np.bincount(group), low, high)
