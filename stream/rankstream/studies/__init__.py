"""The papers' experiments, run on the estimators that boards use."""

from importlib import import_module

import numpy as np

from rankstream.studies.findings import Findings


def run(study: str, trials: int | None = None, seed: int = 0) -> Findings:
    """`study` is a module here. Without `trials` it runs as many as make its point in a few seconds."""
    module = import_module(f"{__name__}.{study}")
    return module.run(trials or module.TRIALS, np.random.default_rng(seed))
