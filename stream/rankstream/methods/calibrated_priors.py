"""Learning the priors of `calibrated` from the board, by marginal likelihood.

With Gaussian qualities, offsets and noise, each prior is the variance of the noise over the variance of that effect.
"""

import math

from rankstream.methods.calibrated_evidence import Evidence
from rankstream.methods.calibrated_model import Model

# Each prior has a gamma hyperprior with this mean and shape: as if twice `shape` items, or reviewers, bore it out.
# The item prior is held more firmly, or a tiny board would explain its items away as noise.
_ITEM_MEAN, _ITEM_SHAPE = 0.5, 1.5
_REVIEWER_MEAN, _REVIEWER_SHAPE = 5.0, 0.125

_ROUNDS = 50
_SETTLED = 1e-4


def learn(
    model: Model, evidence: Evidence, item_prior: float | None, reviewer_prior: float | None
) -> tuple[float, float]:
    """Both priors, with those that are None at a maximum of the marginal likelihood times the hyperprior.

    MacKay's re-estimation, on the logarithms of the priors, with the step length of Barzilai and Borwein.
    """
    alpha = _ITEM_MEAN if item_prior is None else item_prior / model.unit
    beta = _REVIEWER_MEAN if reviewer_prior is None else reviewer_prior / model.unit
    if model.variation == 0 or None not in (item_prior, reviewer_prior):
        return alpha, beta

    gain, last_a, last_b = 0.5, 0.0, 0.0
    for _ in range(_ROUNDS):
        noise, qualities, offsets = model.solve(alpha, beta, tolerance=1e-6)
        known_items, known_reviewers = evidence.determined(alpha, beta)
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
