"""How well each of Borda's weightings recovers the order of 30 items from 9 noisy voters."""

from collections import defaultdict
from typing import get_args

import numpy as np

from rankstream.compiled import Floats
from rankstream.methods.agreement import spearman
from rankstream.methods.ballots import Ballots
from rankstream.methods.borda import Weights, points
from rankstream.studies.findings import Estimate, Findings

TRIALS = 500
_ITEMS, _VOTERS = 30, 9


def run(trials: int, rng: np.random.Generator) -> Findings:
    outcomes = defaultdict(list)
    for noise in 0.25, 0.5, 1, 2, 4:
        for _ in range(trials):
            truth = rng.normal(size=_ITEMS)
            error = rng.normal(0, noise, (_VOTERS, _ITEMS))
            liked = truth + error > np.median(truth + error, axis=1, keepdims=True)
            views = {
                "every voter is noisy": truth + error,
                "a third also vote at random": np.where(np.arange(_VOTERS)[:, None] % 3, truth, 0) + error,
                "each ballot's lower half is random": np.where(liked, truth + error, rng.random(error.shape) - 1000),
            }
            for panel, seen in views.items():
                for weights in get_args(Weights):
                    outcomes[panel, noise, weights].append(spearman(-points(_ballots(seen), weights), truth))
    estimates = [Estimate.of(*setting, each) for setting, each in outcomes.items()]
    title, y = f"Borda: {_VOTERS} voters, {_ITEMS} items of sd 1", "Spearman correlation with the truth"
    return Findings(title, "noise", y, estimates, log_x=True)


def _ballots(seen: Floats) -> Ballots:
    item, place = (-seen).argsort().ravel().astype(np.int32), np.tile(np.arange(float(_ITEMS)), _VOTERS)
    return Ballots(_ITEMS, np.arange(_VOTERS + 1) * _ITEMS, item, place)
