"""How far two rankings of the same entries agree. Skiena, 4.2.1. Each is NaN if either ranking is one long tie."""

import numpy as np

from rankstream.compiled import Floats
from rankstream.methods.normalising import normalised, ranks


def spearman(one: Floats, other: Floats) -> float:
    """The correlation of the ranks."""
    a, b = normalised(ranks(one), "zscore"), normalised(ranks(other), "zscore")
    return float(np.clip(np.mean(a * b), -1, 1)) if a.any() and b.any() else np.nan


def kendall(one: Floats, other: Floats) -> float:
    """Tau-b: the pairs in the same order less those in opposite orders, as a share of those that are not tied."""
    from scipy.stats import kendalltau

    return float(kendalltau(one, other).statistic)
