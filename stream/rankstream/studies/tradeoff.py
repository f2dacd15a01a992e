"""A large γ suits calibrated reviewers, and throws away the gain with miscalibrated ones."""

import numpy as np

from rankstream.methods.cardinal import Cardinal
from rankstream.studies.duels import assigned, right
from rankstream.studies.findings import Estimate, Findings

TRIALS = 200_000
_OFFSETS = {"calibrated": 0, "one reviewer adds 1": 1}


def run(trials: int, rng: np.random.Generator) -> Findings:
    estimates = []
    for gamma in (4.0**power for power in range(-3, 7)):
        values = np.sort(rng.random((trials, 1, 2)))
        for reviewers, offset in _OFFSETS.items():
            scores = assigned(values + np.array([[0], [offset]]), trials, rng)
            gain = 2.0 * right(Cardinal(gamma=gamma), *scores, rng) - 1
            estimates.append(Estimate.of("values uniform from 0 to 1", gamma, reviewers, gain))
    return Findings("The choice of γ", "gamma", "share of a coin's errors avoided", estimates, log_x=True, baseline=0)
