"""Exact, fast ratings and leaderboards from streams of matches and reviews."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from rankstream.embedded.columnar import rate_columns
    from rankstream.embedded.rater import Rater, Refused
    from rankstream.engine import Receipt
    from rankstream.errors import BadInput, NotFound, RankstreamError
    from rankstream.events.schema import Ballot, Command, Match, Pair, Review, Score
    from rankstream.outputs import Entry, Leaderboard, Reviewer, Verdict
    from rankstream.settings import Settings

__all__ = [
    "BadInput",
    "Ballot",
    "Command",
    "Entry",
    "Leaderboard",
    "Match",
    "NotFound",
    "Pair",
    "RankstreamError",
    "Rater",
    "Receipt",
    "Refused",
    "Review",
    "Reviewer",
    "Score",
    "Settings",
    "Verdict",
    "rate_columns",
]


def __getattr__(name: str) -> Any:
    """Import on first use: numba takes a third of a second, which `rankstream --help` should not pay."""
    if name in __all__:
        for home in ("errors", "outputs", "events.schema", "embedded.rater", "embedded.columnar"):
            if hasattr(module := import_module(f"rankstream.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'rankstream' has no attribute {name!r}")
