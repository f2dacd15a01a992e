"""Weights for `composite` that come from the data. A table has a row for each entry and a column for each feature."""

import numpy as np

from rankstream.compiled import Floats


def regress(table: Floats, gold: Floats) -> tuple[Floats, float, float]:
    """Skiena, 4.2.1: the weights and intercept of least squares, and the share of the variance that they explain."""
    centred, target = _centred(table), _centred(gold)
    # On one scale, or a feature in small units would be lost as a rounding error of one in large units.
    spread = np.where(centred.std(axis=0) > 0, centred.std(axis=0), 1.0)
    weights = np.linalg.lstsq(centred / spread, target, rcond=1e-10)[0] / spread
    explained = 1 - np.var(target - centred @ weights) / (np.var(target) or 1.0)
    return weights, float(gold.mean() - table.mean(axis=0) @ weights), float(explained)


def leading_factors(table: Floats, factors: int) -> tuple[Floats, float]:
    """Skiena, 4.7: the mean of the first principal components, weighted by their variance, and their share of it."""
    _, singular, axes = np.linalg.svd(_centred(table), full_matrices=False)
    if not singular.any():
        return np.zeros(table.shape[1]), 0.0
    variance, axes = np.square(singular / singular[0]), axes[:factors]
    # An axis has no sign of its own. It points the way of its loadings' sum, or failing that of the first loading.
    leanings = np.column_stack([axes.sum(axis=1), axes]).round(9)
    sign = np.sign(leanings[np.arange(len(axes)), (leanings != 0).argmax(axis=1)])
    kept = variance[:factors]
    return (sign * kept) @ axes / kept.sum(), float(kept.sum() / variance.sum())


def _centred(values: Floats) -> Floats:
    shifted = values - values[0]  # so that a constant becomes exactly 0
    return shifted - shifted.mean(axis=0)
