"""The limit on the names in a board's `features` or `values`. A fit makes each a column as long as the board."""

from collections import defaultdict

import numpy as np

from rankstream.columns.index import Keys, distinct
from rankstream.compiled import Bools
from rankstream.events.schema import MAX_KEYS
from rankstream.events.tables import Events, Matches, Scores


class FeatureNames:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._known: defaultdict[int, set[bytes]] = defaultdict(set)

    def note(self, events: Events) -> None:
        for board, names in self._new(events).items():
            self._known[board] |= names

    def beyond(self, batch: Events) -> Bools:
        """The events that would take their board past the limit, if each of the others is taken in its turn."""
        beyond = np.zeros(len(batch), bool)
        for board, new in self._new(batch).items():
            if len(known := self._known[board]) + len(new) > MAX_KEYS:
                for row in np.flatnonzero(batch.board == board).tolist():
                    more = known.union(batch.values[row : row + 1].items.key.raw())
                    beyond[row] = len(more) > MAX_KEYS
                    known = known if beyond[row] else more
        return beyond

    def _new(self, events: Events) -> dict[int, set[bytes]]:
        new: defaultdict[int, set[bytes]] = defaultdict(set)
        if isinstance(events, Matches | Scores) and len(events.values.items):
            boards, keys = events.board[events.values.owners], events.values.items.key
            firsts = distinct(Keys(boards, keys), self._seed).fresh
            for board, name in zip(boards[firsts].tolist(), keys[firsts].raw(), strict=True):
                if name not in self._known[board]:
                    new[board].add(name)
        return new
