"""Chances against what then happened. An outcome is side 0's share, so a draw is 0.5."""

from typing import NamedTuple

import numpy as np

from rankstream.compiled import Floats

_SUREST = 1e-12  # so that one impossible upset does not make the loss infinite


class Score(NamedTuple):
    events: int
    log_loss: float
    brier: float
    accuracy: float | None  # how often the favourite won, of the matches that had a winner


def score(chance: Floats, outcome: Floats) -> Score:
    right = (1 + np.sign(chance - 0.5) * np.sign(outcome - 0.5))[outcome != 0.5] / 2
    brier = float(np.square(chance - outcome).mean())
    return Score(len(chance), log_loss(logits(chance), outcome), brier, float(right.mean()) if len(right) else None)


def logits(chance: Floats) -> Floats:
    chance = chance.clip(_SUREST, 1 - _SUREST)
    return np.log(chance / (1 - chance))


def log_loss(logit: Floats, outcome: Floats) -> float:
    return float((np.logaddexp(0, logit) - outcome * logit).mean())


def calibration(chance: Floats, outcome: Floats, bins: int = 10) -> tuple[Floats, Floats, Floats]:
    """The favourite's mean chance, its mean outcome and that mean's standard error, in bins of equal count.

    By the favourite and not by side 0, which in a file of winners and losers always wins.
    """
    chance, outcome = np.maximum(chance, 1 - chance), 0.5 + np.sign(chance - 0.5) * (outcome - 0.5)
    parts = np.array_split(np.argsort(chance, kind="stable"), min(bins, len(chance)))
    points = np.array([(chance[at].mean(), outcome[at].mean(), outcome[at].std() / len(at) ** 0.5) for at in parts])
    return points[:, 0], points[:, 1], points[:, 2]
