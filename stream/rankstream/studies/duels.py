"""Wang and Shah's canonical setting: two items, and two reviewers who are each given one at random."""

import numpy as np
from numpy.typing import ArrayLike

from rankstream.compiled import Bools, Floats
from rankstream.methods.cardinal import Cardinal

# The paper's example. A row for each reviewer: their score of the worse item, and of the better.
EXAMPLE = np.array([[1.0, 5.0], [6.0, 8.0]])


def assigned(calibrations: ArrayLike, trials: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The scores of the better item and of the worse. `calibrations` is like `EXAMPLE`, or one such for each trial."""
    scores = np.broadcast_to(np.asarray(calibrations, np.float64), (trials, 2, 2))
    trial, reviewer = np.arange(trials), rng.integers(2, size=trials)
    return scores[trial, reviewer, 1], scores[trial, 1 - reviewer, 0]


def right(estimator: Cardinal, better: Floats, worse: Floats, rng: np.random.Generator) -> Bools:
    return estimator.decide(better, worse, np.zeros(len(better), bool), rng.random(len(better)))[0]


def rules(better: Floats, worse: Floats, rng: np.random.Generator) -> dict[str, Bools]:
    """In which trials each rule is right."""
    return {
        "cardinal, ratio": right(Cardinal(w="ratio"), better, worse, rng),
        "cardinal, sigmoid": right(Cardinal(w="sigmoid"), better, worse, rng),
        "higher score": np.where(better == worse, rng.random(len(better)) < 0.5, better > worse),
    }
