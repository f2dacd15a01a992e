"""The estimator still beats a coin when each score has noise of its own."""

import numpy as np

from rankstream.compiled import Floats
from rankstream.studies.duels import EXAMPLE, assigned, rules
from rankstream.studies.findings import Estimate, Findings

TRIALS = 200_000


def run(trials: int, rng: np.random.Generator) -> Findings:
    estimates = []
    for size in 0, 1, 2, 4, 8, 16:
        noises: dict[str, Floats] = {
            "noise of -size, 0 or size": size * rng.integers(-1, 2, (trials, 2, 2)).astype(np.float64),
            "normal noise, sd = size": rng.normal(0, size, (trials, 2, 2)),
        }
        for panel, noise in noises.items():
            outcomes = rules(*assigned(EXAMPLE + noise, trials, rng), rng)
            estimates += [Estimate.of(panel, size, rule, right) for rule, right in outcomes.items()]
    title = "Scores (1, 5) and (6, 8), with noise"
    return Findings(title, "size", "chance of the right order", estimates, baseline=0.5)
