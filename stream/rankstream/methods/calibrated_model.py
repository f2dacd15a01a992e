"""The least-squares problem behind `calibrated`, for given priors.

With y the centred scores, w their weights, and alpha and beta the item and reviewer priors, the qualities q and
offsets b minimise

    Σw(y - q - b)² + alpha·Σq² + beta·Σb²
"""

import math

import numpy as np

from rankstream.compiled import Array, Floats, kernel
from rankstream.methods.reviews import Reviews
from rankstream.methods.union_find import join

# As a share of the scores' variance. Noise-free scores would drive the priors to 0, where long chains solve slowly.
_LEAST_NOISE = 1e-4
_LEAST_WEIGHT = 1e-9  # of the mean weight; a lighter review would be lost in rounding


class Model:
    """Reviews grouped by item, and the latest solution, from which the next solve starts."""

    def __init__(self, reviews: Reviews) -> None:
        item, reviewer, score, items, reviewers, weight, _ = reviews
        # One order for all sums, so that the order of the reviews cannot change a bit of the result.
        order = (item.astype(np.int64) * reviewers + reviewer).argsort()
        # Unsigned, so that kernels need not check for negative indices.
        self.start = np.zeros(items + 1, np.uint32)
        self.start[1:] = np.bincount(item).cumsum()
        self.reviewer = reviewer[order].astype(np.uint32)
        self.panel = np.arange(reviewers, dtype=np.uint32)
        join(self.start, self.reviewer, self.panel)

        # Weights and priors are in units of the mean weight, so that what is learned does not depend on that unit.
        weight = np.ones(len(score)) if weight is None else weight[order]
        self.unit = max(float(weight.mean()), 1e-100)
        self.w = np.maximum(weight / self.unit, _LEAST_WEIGHT)
        self.count = np.add.reduceat(self.w, self.start[:-1])

        # Whole scores stay exact under this shift and a scale that is a power of two, so equal totals stay equal.
        low = score.min()
        self.scale = math.ldexp(0.5, math.frexp(score.max() - low)[1])
        shifted = (score[order] - low) / self.scale
        centre = (self.w * shifted).sum() / self.w.sum()
        self.mean = low + centre * self.scale
        self.y = shifted - centre
        self.total = np.add.reduceat(self.w * shifted, self.start[:-1]) - self.count * centre
        self.variation = float((self.w * np.square(self.y)).sum())
        self.quality = np.zeros(items)
        self.offset = np.zeros(reviewers)

    def solve(self, alpha: float, beta: float, tolerance: float) -> tuple[float, float, float]:
        """Move to the minimum, and give the variance of the noise, Σq² and Σb² there."""
        goal, reviews, mass = tolerance**2 * self.variation, (self.start, self.reviewer, self.w), self.count + alpha
        _descend(*reviews, self.y, mass, beta, goal, self.offset, np.zeros((4, len(self.offset))))
        _fit_qualities(*reviews, self.total, mass, self.offset, self.quality)
        scratch = np.zeros((2, len(self.offset)))
        _level_panels(self.start, self.reviewer, self.panel, alpha, beta, self.offset, self.quality, scratch)
        misfit, qualities, offsets = _squares(*reviews, self.y, self.offset, self.quality)
        # An effect that has no prior uses up a review.
        freedom = max(len(self.y) - len(self.quality) * (alpha == 0) - len(self.offset) * (beta == 0), 1)
        noise = (misfit + alpha * qualities + beta * offsets) / freedom
        return max(noise, _LEAST_NOISE * self.variation / len(self.y)), qualities, offsets


@kernel
def _descend(
    start: Array,
    reviewer: Array,
    w: Floats,
    y: Floats,
    mass: Floats,
    beta: float,
    goal: float,
    b: Floats,
    scratch: Floats,
) -> None:
    """Improve b by conjugate gradients with a diagonal preconditioner, on the system left by eliminating q.

    `mass` is each item's Σw + alpha.
    """
    residual, diagonal, direction, image = scratch[0], scratch[1], scratch[2], scratch[3]
    for j in range(len(b)):
        residual[j] = -beta * b[j]
        diagonal[j] = beta + 1e-3  # Without priors, a reviewer who shares no item would have 0.
    for i in range(len(start) - 1):
        q = 0.0
        for k in range(start[i], start[i + 1]):
            q += w[k] * (y[k] - b[reviewer[k]])
        q /= mass[i]
        for k in range(start[i], start[i + 1]):
            residual[reviewer[k]] += w[k] * (y[k] - q - b[reviewer[k]])
            diagonal[reviewer[k]] += w[k] * (1 - w[k] / mass[i])

    previous = 1.0
    for _ in range(10 * len(b) + 100):
        error = 0.0
        for j in range(len(b)):
            error += residual[j] * residual[j] / diagonal[j]
        if error <= goal:
            break
        for j in range(len(b)):
            direction[j] = residual[j] / diagonal[j] + error / previous * direction[j]
            image[j] = beta * direction[j]
        for i in range(len(start) - 1):
            q = 0.0
            for k in range(start[i], start[i + 1]):
                q += w[k] * direction[reviewer[k]]
            q /= mass[i]
            for k in range(start[i], start[i + 1]):
                image[reviewer[k]] += w[k] * (direction[reviewer[k]] - q)
        curvature = 0.0
        for j in range(len(b)):
            curvature += direction[j] * image[j]
        if curvature <= 0:
            break
        for j in range(len(b)):
            b[j] += error / curvature * direction[j]
            residual[j] -= error / curvature * image[j]
        previous = error


@kernel
def _fit_qualities(start: Array, reviewer: Array, w: Floats, total: Floats, mass: Floats, b: Floats, q: Floats) -> None:
    """q = (Σwy - Σwb) / (Σw + alpha). Two sums, so that the same reviewers and total give the same bits."""
    for i in range(len(q)):
        offsets = 0.0
        for k in range(start[i], start[i + 1]):
            offsets += w[k] * b[reviewer[k]]
        q[i] = (total[i] - offsets) / mass[i]


@kernel
def _level_panels(
    start: Array, reviewer: Array, panel: Array, alpha: float, beta: float, b: Floats, q: Floats, scratch: Floats
) -> None:
    """Trade each panel's offsets against its qualities until alpha·Σq = beta·Σb.

    Only the priors see this direction, so a descent cannot find it when they are tiny. With none, Σb = 0.
    """
    excess, weight = scratch[0], scratch[1]
    lean = alpha / (alpha + beta) if alpha > 0 else 0.0
    for i in range(len(q)):
        excess[panel[reviewer[start[i]]]] -= lean * q[i]
        weight[panel[reviewer[start[i]]]] += lean
    for j in range(len(b)):
        excess[panel[j]] += (1 - lean) * b[j]
        weight[panel[j]] += 1 - lean
    for i in range(len(q)):
        q[i] += excess[panel[reviewer[start[i]]]] / weight[panel[reviewer[start[i]]]]
    for j in range(len(b)):
        b[j] -= excess[panel[j]] / weight[panel[j]]


@kernel
def _squares(start: Array, reviewer: Array, w: Floats, y: Floats, b: Floats, q: Floats) -> tuple[float, float, float]:
    misfit = qualities = offsets = 0.0
    for i in range(len(q)):
        qualities += q[i] * q[i]
        for k in range(start[i], start[i + 1]):
            noise = y[k] - q[i] - b[reviewer[k]]
            misfit += w[k] * noise * noise
    for j in range(len(b)):
        offsets += b[j] * b[j]
    return misfit, qualities, offsets
