"""The mathematics: arrays in, arrays out."""

from functools import cache
from importlib import import_module

from rankstream.methods.families import Method

# For each kind of board, with its default first: the module and the class of each method.
METHODS: dict[str, dict[str, str]] = {
    "matches": {
        "elo": "elo.Elo",
        "skill": "skill.Skill",
        "glicko2": "glicko2.Glicko2",
        "bradley-terry": "bradley_terry.BradleyTerry",
        "digraph": "digraph.MatchDigraph",
        "pagerank": "pagerank.PageRank",
        "points": "points.Clyde",
    },
    "reviews": {
        "calibrated": "calibrated.Calibrated",
        "mean": "mean.Mean",
        "zscore": "zscore.ZScore",
        "cardinal": "cardinal_ranking.CardinalRanking",
    },
    "ballots": {
        "borda": "borda.Borda",
        "digraph": "digraph.BallotDigraph",
    },
    "scores": {
        "best": "running.Best",
        "latest": "running.Latest",
        "sum": "running.Sum",
        "composite": "composite.Composite",
    },
}


@cache
def method_class(kind: str, name: str) -> type[Method]:
    """Imported on first use, so that a small job does not wait for every method's kernels."""
    module, _, attribute = METHODS[kind][name].partition(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)
