"""How well each method for reviews ranks 200 items of sd 1, from 3 reviews each by 100 reviewers with offsets."""

from collections import defaultdict

import numpy as np

from rankstream.methods.agreement import kendall
from rankstream.methods.calibrated import Calibrated
from rankstream.methods.cardinal_ranking import CardinalRanking
from rankstream.methods.mean import Mean
from rankstream.methods.reviews import Reviews
from rankstream.methods.zscore import ZScore
from rankstream.studies.findings import Estimate, Findings

TRIALS = 100
_ITEMS, _REVIEWERS, _EACH, _NOISE = 200, 100, 3, 0.5
_METHODS = {"calibrated": Calibrated(), "mean": Mean(), "zscore": ZScore(), "cardinal": CardinalRanking()}


def run(trials: int, rng: np.random.Generator) -> Findings:
    outcomes, item = defaultdict(list), np.arange(_ITEMS, dtype=np.int32).repeat(_EACH)
    for offsets in 0, 0.3, 1, 2:
        for seed in range(trials):
            assigned = rng.random((_ITEMS, _REVIEWERS)).argsort()[:, :_EACH]
            panel, reviewer = np.unique(assigned.ravel(), return_inverse=True)
            truth, offset = rng.normal(size=_ITEMS), rng.normal(0, offsets, len(panel))
            score = truth[item] + offset[reviewer] + rng.normal(0, _NOISE, len(item))
            reviews = Reviews(item, reviewer.astype(np.int32), score, _ITEMS, len(panel), seed=seed)
            for name, method in _METHODS.items():
                outcomes[offsets, name].append(kendall(method.fit(reviews).rating, truth))
    estimates = [Estimate.of(f"noise of sd {_NOISE}", *setting, each) for setting, each in outcomes.items()]
    title = f"{_ITEMS} items, {_REVIEWERS} reviewers, {_EACH} reviews an item"
    return Findings(title, "sd of the offsets", "Kendall correlation with the truth", estimates)
