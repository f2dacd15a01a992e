"""A/B tests of items worth ¾ and ¼, by m reviewers who are split at random and each add an offset."""

from collections.abc import Callable

import numpy as np

from rankstream.methods.ab import Outcome, ab_trials
from rankstream.methods.cardinal import Cardinal
from rankstream.studies.findings import Estimate, Findings

TRIALS = 100_000
_OFFSETS: dict[str, Callable[[int], list[int]]] = {
    "offsets 0, ..., 0, m": lambda m: [0] * (m - 1) + [m],
    "offsets 1, 2, ..., m": lambda m: [*range(1, m + 1)],
    "offsets 0, 1, ..., m-2, m(m-1)/2": lambda m: [*range(m - 1), m * (m - 1) // 2],
}


def run(trials: int, rng: np.random.Generator) -> Findings:
    estimates = []
    for panel, offsets in _OFFSETS.items():
        for m in 2, 4, 6, 8, 12, 16:
            a, b = np.hsplit(rng.random((trials, m)).argsort(), 2)
            offset = np.array(offsets(m))
            wins = ab_trials(Cardinal(), a, 0.75 + offset[a], b, 0.25 + offset[b], rng)
            estimates += [Estimate.of(panel, m, rule, won) for rule, won in zip(Outcome._fields, wins, strict=True)]
    return Findings("A/B tests", "reviewers", "chance of the right answer", estimates, baseline=0.5)
