"""A board's ratings, and their ranking."""

import numpy as np

from rankstream.columns.arrays import blank
from rankstream.columns.ordering import Order
from rankstream.columns.table import Table, numbers
from rankstream.columns.text import Text
from rankstream.compiled import Floats, Ints, kernel
from rankstream.outputs import Entry


class Standings(Table):
    """A row for each name on a board. Those with a count of 0 are not ranked."""

    rating: Floats = numbers(np.float64)
    count: Ints = numbers(np.int32)
    wins: Ints = numbers(np.int32)
    draws: Ints = numbers(np.int32)
    losses: Ints = numbers(np.int32)

    def contenders(self, limit: int) -> Ints:
        """The entries that are among the best `limit`, or tie with the last of those. 0 is no limit."""
        if not 0 < limit < len(self):
            return np.flatnonzero(self.count)
        return _contenders(self.rating, self.count, limit)

    def ranked(self, names: Text, limit: int) -> list[Entry]:
        """These rows best first, with equal ratings listed by name."""
        # Floats order as their bits do, once those of negative numbers are turned round.
        bits = (0.0 - self.rating).view(np.int64)
        descending = np.where(bits < 0, bits ^ np.iinfo(np.int64).max, bits)
        rows = np.arange(len(self), dtype=np.int32)
        rows = Order(descending, blank(len(self), np.int64), names.starts, names.items).sort(rows)[: limit or None]
        ranks = np.searchsorted(descending[rows], descending[rows]) + 1
        return self[rows].entries(names[rows], ranks.tolist())

    def entries(self, names: Text, ranks: list[int] | list[None]) -> list[Entry]:
        columns = [vars(self)[field].tolist() for field in Entry.__struct_fields__ if field in vars(self)]
        return list(map(Entry, ranks, names.strings(), *columns))


@kernel
def _contenders(rating: Floats, count: Ints, limit: int) -> Ints:
    best = np.full(limit, -np.inf)  # a heap, with the least of the best on top
    found, size = np.empty(len(rating), np.int64), 0
    for entry, value in enumerate(rating):
        if value >= best[0] and count[entry]:
            found[size] = entry
            size += 1
            at = 0
            while 2 * at + 1 < limit:
                child = 2 * at + 1 + (2 * at + 2 < limit and best[2 * at + 2] < best[2 * at + 1])
                if best[child] >= value:
                    break
                best[at], at = best[child], child
            best[at] = value
    kept = 0
    for entry in found[:size]:
        found[kept] = entry
        kept += rating[entry] >= best[0]
    return found[:kept]
