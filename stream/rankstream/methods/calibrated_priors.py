"""Learning the priors of `calibrated` from the board, by marginal likelihood.

With Gaussian qualities, offsets and noise, each prior is the variance of the noise over the variance of that effect.
"""

import math

import numpy as np

from rankstream.compiled import Array, Floats, kernel
from rankstream.methods.calibrated_model import Model

# Each prior has a gamma hyperprior with this mean and shape: as if twice `shape` items, or reviewers, bore it out.
# The item prior is held more firmly, or a tiny board would explain its items away as noise.
_ITEM_MEAN, _ITEM_SHAPE = 0.5, 1.5
_REVIEWER_MEAN, _REVIEWER_SHAPE = 5.0, 0.125
# As a share of the scores' variance. Noise-free scores would drive the priors to 0, where long chains solve slowly.
_LEAST_NOISE = 1e-4

_ROUNDS = 50
_SETTLED = 1e-4


def learn(model: Model, item_prior: float | None, reviewer_prior: float | None) -> tuple[float, float]:
    """Both priors, with those that are None at a maximum of the marginal likelihood times the hyperprior.

    MacKay's re-estimation, on the logarithms of the priors, with the step length of Barzilai and Borwein.
    """
    alpha = _ITEM_MEAN if item_prior is None else float(item_prior)
    beta = _REVIEWER_MEAN if reviewer_prior is None else float(reviewer_prior)
    if model.variation == 0 or None not in (item_prior, reviewer_prior):
        return alpha, beta

    reviews, items, reviewers = len(model.y), len(model.quality), len(model.offset)
    # An effect that has no prior uses up a review.
    freedom = max(reviews - items * (alpha == 0) - reviewers * (beta == 0), 1)
    least_noise = _LEAST_NOISE * model.variation / reviews
    message, heard, told = np.ones(reviews), np.bincount(model.reviewer).astype(np.float64), np.zeros(reviewers)
    gain, last_a, last_b = 0.5, 0.0, 0.0
    for _ in range(_ROUNDS):
        misfit, qualities, offsets = model.solve(alpha, beta, tolerance=1e-6)
        noise = max((misfit + alpha * qualities + beta * offsets) / freedom, least_noise)
        known_items, known_reviewers = _determined(model.start, model.reviewer, alpha, beta, message, heard, told)
        a = b = 0.0
        if item_prior is None:
            a = math.log(_reestimate(known_items, qualities / noise, _ITEM_MEAN, _ITEM_SHAPE) / alpha)
        if reviewer_prior is None:
            b = math.log(_reestimate(known_reviewers, offsets / noise, _REVIEWER_MEAN, _REVIEWER_SHAPE) / beta)
        step = max(abs(a), abs(b))
        if step < _SETTLED:
            break
        bend = last_a * (last_a - a) + last_b * (last_b - b)
        gain *= bend / ((last_a - a) ** 2 + (last_b - b) ** 2) if bend > 0 else 2
        # At least MacKay's own step, but no leap by more than a factor of e, which could land on another maximum.
        gain = min(max(gain, 1), 1 / step)
        alpha, beta, last_a, last_b = alpha * math.exp(gain * a), beta * math.exp(gain * b), a, b
    return alpha, beta


def _reestimate(determined: float, squares: float, mean: float, shape: float) -> float:
    """The number of well-determined effects over their sum of squares, each with the hyperprior's share added."""
    return (determined + 2 * shape) / (squares + 2 * shape / mean)


@kernel
def _determined(
    start: Array, reviewer: Array, alpha: float, beta: float, message: Floats, heard: Floats, told: Floats
) -> tuple[float, float]:
    """How many qualities, and how many offsets, the reviews determine: Σ evidence / (prior + evidence).

    The exact figures need the diagonal of an inverse. Gaussian belief propagation estimates it in linear time, and
    exactly if the reviews form no loop: a review passes on p / (1 + p) of the precision p that its other end has
    without it. `message` is what each review last passed to its reviewer, and `heard` each reviewer's sum of those;
    both carry over between calls. `told` is zeroed scratch.
    """
    before = -1.0
    for _ in range(100):
        items = reviewers = 0.0
        for i in range(len(start) - 1):
            evidence = 0.0
            for k in range(start[i], start[i + 1]):
                rest = beta + (heard[reviewer[k]] - message[k])
                message[k] = rest / (1 + rest)
                evidence += message[k]
            for k in range(start[i], start[i + 1]):
                rest = alpha + (evidence - message[k])
                message[k] = rest / (1 + rest)
                told[reviewer[k]] += message[k]
            items += evidence / (alpha + evidence)
        for j in range(len(heard)):
            reviewers += told[j] / (beta + told[j])
            heard[j], told[j] = told[j], 0.0
        if abs(items + reviewers - before) < 1e-6 * (items + reviewers):
            break
        before = items + reviewers
    return items, reviewers
