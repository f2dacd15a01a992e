"""A ranking that trusts only each reviewer's own order, improved by the cardinal estimator where that is silent.

Wang and Shah only outline this use of their estimator, so the steps here are a reconstruction.
"""

import numpy as np

from rankstream.compiled import Floats, Ints
from rankstream.methods.cardinal import Cardinal
from rankstream.methods.feedback import arrange
from rankstream.methods.places import comparisons
from rankstream.methods.reviewers import leniency
from rankstream.methods.reviews import Fit, ReviewMethod, Reviews
from rankstream.methods.wins import Wins


class CardinalRanking(Cardinal, ReviewMethod, frozen=True, kw_only=True):
    """The rating is the number of items ranked below. The offset is reported but not applied."""

    def fit(self, reviews: Reviews) -> Fit:
        rng = np.random.default_rng(reviews.seed % 2**64)
        order = self.improve(ordinal(reviews, rng), reviews, rng)
        return Fit(order[::-1].argsort().astype(np.float64), leniency(reviews))

    def improve(self, start: tuple[Ints, Wins], reviews: Reviews, rng: np.random.Generator) -> Ints:
        """Let the estimator order neighbours that no reviewer has compared."""
        order, wins = start
        place = order.argsort()
        above, below = place[wins.winner], place[wins.loser]
        compared = set(np.minimum(above, below)[abs(above - below) == 1].tolist())
        # Exponential clocks: the first of an item's reviews to ring is a draw in proportion to weight.
        by_item = np.lexsort([reviews.reviewer, reviews.item])
        clock = rng.exponential(size=len(by_item)) / _weight(reviews)[by_item]
        drawn = by_item[np.lexsort([clock, place[reviews.item[by_item]]])]
        count = np.bincount(place[reviews.item], minlength=reviews.items)
        at, first, second = _duels(reviews.reviewer[drawn], count, compared)
        score = reviews.score[drawn]
        stays, _ = self.decide(score[first], score[second], np.zeros(len(at), bool), rng.random(len(at)))
        swap, improved = at[~stays], order.copy()
        improved[swap], improved[swap + 1] = order[swap + 1], order[swap]
        return improved


def ordinal(reviews: Reviews, rng: np.random.Generator) -> tuple[Ints, Wins]:
    """A random topological order of the reviewers' own comparisons, or `digraph`'s if they have a cycle; and those."""
    by_item = np.lexsort([reviews.reviewer, reviews.item])
    item, weight = reviews.item[by_item], _weight(reviews)[by_item]
    higher, lower, pairs = comparisons(reviews.reviewer[by_item], -reviews.score[by_item])
    wins = Wins(reviews.items, item[higher], item[lower], pairs * np.minimum(weight[higher], weight[lower]))
    alias = rng.permutation(reviews.items)
    order, _ = arrange(wins._replace(winner=alias[wins.winner], loser=alias[wins.loser]).net())
    return alias.argsort()[order], wins


def _weight(reviews: Reviews) -> Floats:
    return np.ones(len(reviews.score)) if reviews.weight is None else reviews.weight


def _duels(reviewer: Ints, count: Ints, compared: set[int]) -> Ints:
    """Rows of places, a review of the item there, and a review of the next. Reviews are in order of their item's place.

    No item and no reviewer is used twice.
    """
    reviewers, starts = reviewer.tolist(), [0, *count.cumsum().tolist()]
    spent: set[int] = set()

    def unused(place: int) -> int | None:
        return next((k for k in range(starts[place], starts[place + 1]) if reviewers[k] not in spent), None)

    duels, at = [], 0
    while at + 1 < len(count):
        if at not in compared and (first := unused(at)) is not None and (second := unused(at + 1)) is not None:
            duels.append((at, first, second))
            spent |= {reviewers[first], reviewers[second]}
            at += 1
        at += 1
    return np.array(duels, np.int64).reshape(-1, 3).T
