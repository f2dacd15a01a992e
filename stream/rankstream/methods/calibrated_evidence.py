"""How much the reviews tell of each quality and offset in `calibrated`, in units of one review without an offset.

The exact figures need the diagonal of an inverse. Gaussian belief propagation estimates it in linear time, and exactly
if the reviews form no loop.
"""

import numpy as np

from rankstream.compiled import Array, Floats, kernel
from rankstream.methods.calibrated_model import Model

_LEAST_PRIOR = 1e-6  # With no priors at all, the messages could die out, leaving 0 / 0.


class Evidence:
    """Each estimate starts from the messages of the last."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._message = model.w.copy()
        self._load = np.bincount(model.reviewer, model.w).astype(np.float64)
        self._of_reviewers, self._of_items = self._load.copy(), np.zeros(len(model.quality))

    def determined(self, alpha: float, beta: float) -> tuple[float, float]:
        """How many qualities, and how many offsets, the reviews determine: Σ evidence / (prior + evidence)."""
        model, told = self._model, np.zeros(len(self._load))
        state = self._message, self._of_items, self._of_reviewers, told
        return _propagate(model.start, model.reviewer, model.w, alpha, beta, *state)

    def variance(self, alpha: float, beta: float, noise: float) -> Floats:
        """Of each rating: that of its quality, and that of the panel's mean offset, which no review can reveal."""
        offsets = noise / beta if beta >= _LEAST_PRIOR else self._model.offset.var()
        offsets *= 1 + 3 / max(
            len(self._load) - 1, 1
        )  # about Student's correction: few offsets show their spread badly
        alpha, beta = max(alpha, _LEAST_PRIOR), max(beta, _LEAST_PRIOR)
        self.determined(alpha, beta)
        return noise / (alpha + self._of_items) + offsets * np.square(self._load / self._load.sum()).sum()


@kernel
def _propagate(
    start: Array,
    reviewer: Array,
    w: Floats,
    alpha: float,
    beta: float,
    message: Floats,
    evidence: Floats,
    heard: Floats,
    told: Floats,
) -> tuple[float, float]:
    """A review passes on w·p / (w + p) of the precision p that its other end has without it.

    `message` is what each review last passed to its reviewer, and `heard` each reviewer's sum of those. `evidence`
    gets each item's sum. `told` is zeroed scratch.
    """
    before = -1.0
    for _ in range(100):
        items = reviewers = 0.0
        for i in range(len(start) - 1):
            total = 0.0
            for k in range(start[i], start[i + 1]):
                rest = beta + (heard[reviewer[k]] - message[k])
                message[k] = w[k] * rest / (w[k] + rest)
                total += message[k]
            for k in range(start[i], start[i + 1]):
                rest = alpha + (total - message[k])
                message[k] = w[k] * rest / (w[k] + rest)
                told[reviewer[k]] += message[k]
            evidence[i] = total
            items += total / (alpha + total)
        for j in range(len(heard)):
            reviewers += told[j] / (beta + told[j])
            heard[j], told[j] = told[j], 0.0
        if abs(items + reviewers - before) < 1e-6 * (items + reviewers):
            break
        before = items + reviewers
    return items, reviewers
