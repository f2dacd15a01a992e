"""The estimator beats a coin however far apart the reviewers are. Trusting the higher score does not."""

import numpy as np

from rankstream.studies.duels import EXAMPLE, assigned, rules
from rankstream.studies.findings import Estimate, Findings

TRIALS = 200_000


def run(trials: int, rng: np.random.Generator) -> Findings:
    estimates = [
        Estimate.of("scores (1, 5) and (6, 8) + shift", shift, rule, outcomes)
        for shift in (-6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4)
        for rule, outcomes in rules(*assigned(EXAMPLE + np.array([[0], [shift]]), trials, rng), rng).items()
    ]
    return Findings("Two items, one review each", "shift", "chance of the right order", estimates, baseline=0.5)
