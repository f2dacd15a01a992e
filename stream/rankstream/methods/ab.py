"""Which of two items is better, when each has its own reviewers.

Wang and Shah only outline this use of their estimator, so the steps here are a reconstruction.
"""

from typing import NamedTuple

import numpy as np

from rankstream.compiled import Bools, Floats, Ints
from rankstream.methods.cardinal import Cardinal


class Outcome(NamedTuple):
    """Whether a wins under each rule. A coin settles a tie."""

    cardinal: bool  # most verdicts of the estimator, on reviews paired at random
    sign: bool  # the higher score in most of those pairs
    mean: bool
    median: bool  # of an even number of scores, the higher of the middle two


def ab_test(
    estimator: Cardinal, reviewers_a: Ints, scores_a: Floats, reviewers_b: Ints, scores_b: Floats, seed: int
) -> Outcome:
    """Each item needs a review. Their order changes nothing, and swapping the sides keeps the winner.

    Only a caller can tell apart two items with the very same reviews, by giving them in a fixed order.
    """
    a = sorted(zip(scores_a.tolist(), reviewers_a.tolist(), strict=True))
    b = sorted(zip(scores_b.tolist(), reviewers_b.tolist(), strict=True))
    (scores_x, reviewers_x), (scores_y, reviewers_y) = (
        [np.array([column]) for column in zip(*side, strict=True)] for side in sorted([a, b])
    )
    wins = ab_trials(estimator, reviewers_x, scores_x, reviewers_y, scores_y, np.random.default_rng(seed % 2**64))
    return Outcome(*(wins[:, 0] == (a <= b)).tolist())


def ab_trials(
    estimator: Cardinal,
    reviewers_a: Ints,
    scores_a: Floats,
    reviewers_b: Ints,
    scores_b: Floats,
    rng: np.random.Generator,
) -> Bools:
    """A test for each row of the arguments. The result has a row for each field of `Outcome`."""
    trials, pairs = len(scores_a), min(scores_a.shape[1], scores_b.shape[1])
    a, b = ((np.arange(trials)[:, None], rng.random(own.shape).argsort()[:, :pairs]) for own in (scores_a, scores_b))
    verdicts, _ = estimator.decide(
        scores_a[a], scores_b[b], reviewers_a[a] == reviewers_b[b], rng.random((trials, pairs))
    )
    mean_a, mean_b = scores_a.mean(axis=1), scores_b.mean(axis=1)
    lead = np.stack(
        [
            2 * verdicts.sum(axis=1) - pairs,
            np.sign(scores_a[a] - scores_b[b]).sum(axis=1),
            np.where(np.isclose(mean_a, mean_b, rtol=1e-15, atol=0), 0, mean_a - mean_b),
            _median(scores_a) - _median(scores_b),
        ]
    )
    return np.where(lead == 0, rng.random(trials) < 0.5, lead > 0)


def _median(scores: Floats) -> Floats:
    return np.sort(scores)[:, scores.shape[1] // 2]
