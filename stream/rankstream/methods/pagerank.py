"""Ratings that count a win for more when the loser has itself beaten many."""

from typing import Annotated

import msgspec
import numpy as np

from rankstream.compiled import Floats, Ints, kernel
from rankstream.methods.families import Fit
from rankstream.methods.matches import FittedMatches, Matches
from rankstream.methods.ties import tied
from rankstream.methods.wins import both_ways, meetings

_TOLERANCE, _STEPS = 1e-11, 3000


class PageRank(FittedMatches, frozen=True, kw_only=True):
    """Skiena, "The Data Science Design Manual", 4.4.4. The loser links to the winner; a draw is half a link each way.

    The rating is the time that a walker spends at an entry, if with chance `damping` it follows a link, chosen by
    weight, and otherwise, or where there is none, jumps to any entry.
    """

    damping: Annotated[float, msgspec.Meta(ge=0, le=0.99)] = 0.85

    def fit(self, events: Matches) -> Fit:
        one, other, share, weight = meetings(events)
        entries, winner, loser, weight = both_ways(events.entries, one, other, weight * share, weight * (1 - share))
        chance = self.damping * (weight / np.bincount(loser, weight)[loser])
        rank = np.full(entries, 1 / entries)
        # Each step shrinks the error by `damping`. The bound is for rounding, which could keep a huge graph moving.
        for _ in range(_STEPS):
            walked = np.zeros(entries)
            _follow(loser, winner, chance, rank, walked)
            walked += (1 - walked.sum()) / entries
            rank, change = walked, np.abs(walked - rank).sum()
            if change < _TOLERANCE:
                break
        return Fit(tied(rank, 1e-12 * rank))


@kernel
def _follow(source: Ints, target: Ints, chance: Floats, rank: Floats, walked: Floats) -> None:
    for link in range(len(source)):
        walked[target[link]] += chance[link] * rank[source[link]]
