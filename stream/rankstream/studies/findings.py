"""What a study finds."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    panel: str  # the setting
    x: float
    series: str  # the estimator
    mean: float
    error: float  # half the width of a 95% interval

    @classmethod
    def of(cls, panel: str, x: float, series: str, outcomes: ArrayLike) -> Self:
        """From the outcomes of two or more independent trials."""
        each = np.asarray(outcomes, np.float64)
        return cls(panel, x, series, float(each.mean()), float(1.96 * each.std(ddof=1) / np.sqrt(len(each))))


class Findings(NamedTuple):
    title: str
    x: str  # what is varied
    y: str  # what is measured
    estimates: list[Estimate]
    log_x: bool = False
    baseline: float | None = None  # what a coin scores

    def panels(self) -> dict[str, list[Estimate]]:
        panels: dict[str, list[Estimate]] = {}
        for estimate in self.estimates:
            panels.setdefault(estimate.panel, []).append(estimate)
        return panels
