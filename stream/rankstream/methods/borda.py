"""A consensus of rankings, from the places that each item is given."""

from typing import Literal

import numpy as np

from rankstream.compiled import Floats
from rankstream.methods.ballots import Ballots
from rankstream.methods.condorcet import Majorities
from rankstream.methods.families import Fit, Fitted
from rankstream.methods.places import contests, levels
from rankstream.methods.ties import tied

Weights = Literal["linear", "normal", "half-normal"]


class Borda(Fitted, frozen=True, kw_only=True):
    """Skiena, "The Data Science Design Manual", 4.4.2. The rating is the sum of an item's costs, so lower is better."""

    weights: Weights = "linear"

    @property
    def ascending(self) -> bool:
        return True

    def fit(self, events: Ballots) -> Fit:
        total = points(events, self.weights)
        return Fit(total, named=Majorities(events, total).report())


def points(ballots: Ballots, weights: Weights) -> Floats:
    """Tied items share the mean cost of their places, and so do the items that a ballot leaves out."""
    entries, starts, item, place = ballots
    running = np.concatenate([[0], _costs(entries, weights).cumsum()])
    ballot, length = contests(starts), np.diff(starts)
    first, end = (bound - starts[ballot] for bound in levels(ballot, place))
    listed = (running[end] - running[first]) / (end - first)
    unlisted = (running[-1] - running[length]) / np.maximum(entries - length, 1)
    return tied(unlisted.sum() + np.bincount(item, listed - unlisted[ballot], entries), 1e-11 * len(length))


def _costs(places: int, weights: Weights) -> Floats:
    """Place i of n costs i, or the (i - ½) / n quantile of the normal curve, or of its lower half."""
    place = np.arange(1.0, places + 1)
    if weights == "linear":
        return place
    from scipy.special import ndtri

    return ndtri((place - 0.5) / (places if weights == "normal" else 2 * places))
