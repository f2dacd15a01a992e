"""Learning the priors of `calibrated` from the board, by marginal likelihood.

With Gaussian qualities, offsets and noise, a prior is the variance of the noise over that of the effect.
"""

import math

import numpy as np

from rankstream.compiled import Array, Floats, kernel
from rankstream.methods.calibrated_model import Model

ITEM_PRIOR = 0.5
REVIEWER_PRIOR = 5.0
# The hyperprior is a gamma distribution worth this many items, and reviewers, that bear out the values above.
ITEM_BELIEF = 3.0
REVIEWER_BELIEF = 0.25
# As a share of the scores' variance. Noise-free scores would drive the priors to 0, where long chains solve slowly.
LEAST_NOISE = 1e-4

_ROUNDS = 50
_SETTLED = 1e-4


def learn(model: Model, item_prior: float | None, reviewer_prior: float | None) -> tuple[float, float]:
    """Both priors, with those that are None at their most probable values."""
    alpha = ITEM_PRIOR if item_prior is None else float(item_prior)
    beta = REVIEWER_PRIOR if reviewer_prior is None else float(reviewer_prior)
    if model.variation == 0 or None not in (item_prior, reviewer_prior):
        return alpha, beta

    reviews, items, reviewers = len(model.y), len(model.quality), len(model.offset)
    freedom = max(reviews - items * (alpha == 0) - reviewers * (beta == 0), 1)
    message = np.ones(reviews)
    heard = np.bincount(model.reviewer).astype(np.float64)
    gain, last_a, last_b, moved_a, moved_b = 1.0, 0.0, 0.0, 0.0, 0.0
    for _ in range(_ROUNDS):
        misfit, qualities, offsets = model.solve(alpha, beta, 1e-6)
        known_items, known_reviewers = _determined(
            model.start, model.reviewer, alpha, beta, message, heard, np.zeros(reviewers)
        )
        noise = max((misfit + alpha * qualities + beta * offsets) / freedom, LEAST_NOISE * model.variation / reviews)
        a = _step(alpha, ITEM_PRIOR, ITEM_BELIEF, known_items, qualities / noise) if item_prior is None else 0.0
        b = (
            _step(beta, REVIEWER_PRIOR, REVIEWER_BELIEF, known_reviewers, offsets / noise)
            if reviewer_prior is None
            else 0.0
        )
        if max(abs(a), abs(b)) < _SETTLED:
            break
        bend = moved_a * (last_a - a) + moved_b * (last_b - b)
        gain = bend / ((last_a - a) ** 2 + (last_b - b) ** 2) if bend > 0 else 2 * gain
        gain = min(gain, 1 / max(abs(a), abs(b)))
        last_a, last_b, moved_a, moved_b = a, b, gain * a, gain * b
        alpha *= math.exp(moved_a)
        beta *= math.exp(moved_b)
    return alpha, beta


def _step(prior: float, usual: float, belief: float, determined: float, squares: float) -> float:
    return math.log((determined + belief) / (squares + belief / usual) / prior)


@kernel
def _determined(
    start: Array, reviewer: Array, alpha: float, beta: float, message: Floats, heard: Floats, told: Floats
) -> tuple[float, float]:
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
