"""A board's events and commands, as batches that rebuild it elsewhere."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rankstream.boards.ledger import Ledger
from rankstream.boards.log import REPLACED, Log
from rankstream.compiled import Ints
from rankstream.events.tables import Action, Commands, Events

_AT_ONCE = 1 << 16


def export(ledger: Ledger, board: int, name: str, folded: bool) -> Iterator[Events]:
    """The highest revision of everything, in order. An erased entry has a pseudonym, which its `erase` names too."""
    for log in ledger.logs.values():
        rows = np.flatnonzero((log.rows.board == board) & (log.marks & REPLACED == 0)).astype(np.int32)
        rows = log.order.sort(rows)
        if isinstance(log.rows, Commands):
            # A freeze would freeze another table elsewhere, and an erased entry's profile is gone.
            rows = rows[(log.rows.action[rows] != Action.FREEZE) & ~np.isin(rows, ledger.erased_profiles(log.rows))]
            # A fold refuses whatever reaches back past it, so it must come after all that it once took in.
            rows = rows[np.argsort(log.rows.action[rows] == Action.FOLD, kind="stable")]
        elif folded:
            # The new board cannot tell a folded id from one that it has not seen, and takes a revision of neither.
            for events in _batches(log, rows[log.rows.revision[rows] > 0], board, name):
                yield events.replace(revision=None)
        yield from _batches(log, rows, board, name)


def _batches(log: Log[Any], rows: Ints, board: int, name: str) -> Iterator[Events]:
    return (log.named(rows[first : first + _AT_ONCE], board, name) for first in range(0, len(rows), _AT_ONCE))
