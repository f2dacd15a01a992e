"""Putting features on one scale. Skiena, 4.3 and 4.7. NaN is a missing value, and stays one."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from rankstream.compiled import Floats

Normalisation = Literal["none", "zscore", "log-zscore", "percentile", "normal"]


def normalised(values: Floats, how: Normalisation) -> Floats:
    result, known = values.copy(), ~np.isnan(values)
    if known.any():
        result[known] = _WAYS[how](values[known])
    return result


def ranks(values: Floats) -> Floats:
    """From 1 for the lowest. Equal values share the mean of their ranks."""
    _, level, count = np.unique(values, return_inverse=True, return_counts=True)
    return (count.cumsum() - (count - 1) / 2)[level]


def _zscore(values: Floats) -> Floats:
    # From the lowest, so that equal values have a spread of exactly 0, and huge ones keep their differences.
    shifted = values - values.min()
    return (shifted - shifted.mean()) / (shifted.std() or 1.0)


def _log_zscore(values: Floats) -> Floats:
    return _zscore(np.log(values) if values.min() > 0 else np.sign(values) * np.log1p(np.abs(values)))


def _percentile(values: Floats) -> Floats:
    return 100 * (ranks(values) - 0.5) / len(values)


def _normal(values: Floats) -> Floats:
    from scipy.special import ndtri

    return ndtri(_percentile(values) / 100)


_WAYS: dict[Normalisation, Callable[[Floats], Floats]] = {
    "none": lambda values: values,
    "zscore": _zscore,
    "log-zscore": _log_zscore,
    "percentile": _percentile,
    "normal": _normal,
}
