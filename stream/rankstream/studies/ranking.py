"""Ranking items worth 1 to n. Reviewer j adds 2j, and half of all pairs of items each go to one reviewer."""

from itertools import combinations

import numpy as np

from rankstream.methods.cardinal_ranking import CardinalRanking, ordinal
from rankstream.methods.reviews import Reviews
from rankstream.studies.findings import Estimate, Findings

TRIALS = 15_000


def run(trials: int, rng: np.random.Generator) -> Findings:
    estimates = []
    for items in 3, 4, 5:
        before, after = np.array([_trial(items, rng) for _ in range(trials)], np.float64).T
        estimates += [
            Estimate.of("right order", items, "topological order", before),
            Estimate.of("right order", items, "cardinal", after),
            # Both rank the same reviews from the same start, so their difference is known better than either.
            Estimate.of("difference", items, "cardinal less topological", after - before),
        ]
    return Findings("Ranking", "items", "chance that the whole order is right", estimates, baseline=0)


def _trial(items: int, rng: np.random.Generator) -> tuple[bool, bool]:
    pairs = np.array(list(combinations(range(items), 2)), np.int32)
    reviewers = (len(pairs) + 1) // 2
    item, reviewer = rng.permutation(pairs)[:reviewers].ravel(), np.arange(reviewers, dtype=np.int32).repeat(2)
    reviews = Reviews(item, reviewer, (item + 1.0) + 2 * (reviewer + 1), items, reviewers)
    start = ordinal(reviews, rng)
    truth = list(range(items))[::-1]
    return start[0].tolist() == truth, CardinalRanking().improve(start, reviews, rng).tolist() == truth
