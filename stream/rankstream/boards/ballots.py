"""A board of ballots."""

import numpy as np

from rankstream.boards.fitted import FittedBoard, scattered
from rankstream.boards.standings import Ratings
from rankstream.columns.arrays import renumbered
from rankstream.events.tables import Ballots
from rankstream.methods import ballots as methods
from rankstream.methods.families import Fitted


class BallotBoard(FittedBoard[Ballots]):
    kind = Ballots.kind
    bannable = 1 << 30, 1  # none of the items: an item may well have the same id as a voter
    _method: Fitted

    def _fit(self, events: Ballots) -> Ratings:
        latest = np.zeros(events.voter.max() + 1, np.int64)
        latest[events.voter] = np.arange(len(events))
        parts = events.parts[(events.voter == 0) | (latest[events.voter] == np.arange(len(events)))]
        item, entries = renumbered(parts.items.entry)
        fit = self._method.fit(methods.Ballots(len(entries), parts.starts, item, parts.items.place))
        return scattered(fit, entries, np.bincount(item))
