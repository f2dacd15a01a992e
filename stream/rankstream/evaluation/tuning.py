"""The settings under which a method predicts best."""

from collections.abc import Callable, Mapping

import numpy as np

from rankstream.compiled import Floats
from rankstream.evaluation.scoring import log_loss, logits

Ranges = Mapping[str, tuple[float, float]]

_ROUNDS = 12
_NUDGE = 1e-3  # of a range
_DOUBT = 0.25  # of a range: the standard deviation of a prior about the start, so that a few matches move little
_SETTLED = 0.05  # of the summed log loss: no data tell apart settings that are this close


def search(
    forecast: Callable[[dict[str, float]], Floats], outcome: Floats, start: Mapping[str, float], ranges: Ranges
) -> dict[str, float]:
    """The values in `ranges` with the least log loss, to four figures. A positive range is searched in the logarithm.

    Gauss-Newton on the matches' logits, with derivatives by differences: a round costs a forecast for each setting.
    """
    if not ranges:
        return {}
    ends = np.array(list(ranges.values()))
    positive = ends[:, 0] > 0

    def warped(values: Floats) -> Floats:
        return np.log(values, out=values.copy(), where=positive)

    low, width = warped(ends[:, 0]), warped(ends[:, 1]) - warped(ends[:, 0])
    origin = (warped(np.array([start[name] for name in ranges], float).clip(*ends.T)) - low) / width

    def settings(x: Floats) -> dict[str, float]:
        values = np.exp(low + x * width, out=low + x * width, where=positive)
        return dict(zip(ranges, values.clip(*ends.T).tolist(), strict=True))

    def attempt(x: Floats) -> tuple[Floats, float]:
        logit = logits(forecast(settings(x)))
        return logit, len(outcome) * log_loss(logit, outcome) + float(np.square((x - origin) / _DOUBT).sum()) / 2

    x = origin
    logit, cost = attempt(x)
    for _ in range(_ROUNDS):
        nudges = np.diag(np.where(x < 0.5, _NUDGE, -_NUDGE))
        slopes = np.array([(attempt(x + nudge)[0] - logit) / nudge.sum() for nudge in nudges])
        chance = 1 / (1 + np.exp(-logit))
        descent = slopes @ (outcome - chance) - (x - origin) / _DOUBT**2
        curvature = (slopes * chance * (1 - chance)) @ slopes.T + np.eye(len(x)) / _DOUBT**2
        free, step = np.where(descent > 0, x < 1, x > 0), np.zeros(len(x))
        step[free] = np.linalg.solve(curvature[free][:, free], descent[free])
        before = cost
        for length in (1, 1 / 2, 1 / 4, 1 / 16):
            tried = (x + length * step).clip(0, 1)
            if (found := attempt(tried))[1] < cost:
                x, (logit, cost) = tried, found
                break
        if before - cost < _SETTLED:
            break
    return {name: float(f"{round(value, 9):.4g}") for name, value in settings(x).items()}
