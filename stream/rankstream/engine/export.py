"""A board's events and commands, as batches that rebuild it elsewhere."""

from collections.abc import Iterator

import numpy as np

from rankstream.boards.ledger import Ledger
from rankstream.boards.log import REPLACED
from rankstream.boards.names import is_mask
from rankstream.columns.table import Nested
from rankstream.columns.text import Text
from rankstream.events.checking import filled
from rankstream.events.tables import Action, Commands, Events

_AT_ONCE = 1 << 16


def export(ledger: Ledger, board: int, name: str) -> Iterator[Events]:
    """The highest revision of everything, in order. An erased entry has a pseudonym, which its `erase` names too."""
    for log in ledger.logs.values():
        rows = np.flatnonzero((log.rows.board == board) & (log.marks & REPLACED == 0)).astype(np.int32)
        rows = log.order.sort(rows)
        if isinstance(log.rows, Commands):
            # A fold refuses whatever reaches back past it, so it must come after all that it once took in.
            rows = rows[np.argsort(log.rows.action[rows] == Action.FOLD, kind="stable")]
        for first in range(0, len(rows), _AT_ONCE):
            events = log.rows[rows[first : first + _AT_ONCE]]
            names = ledger.names.of(board, events.parts.items.entry)
            if (erased := is_mask(names)).any():
                names = filled(names, erased, Text.of(f"erased-{mask[1:].hex()}" for mask in names[erased].raw()))
            yield events.replace(
                board=None,
                board_name=Text.of([name])[np.zeros(len(events), np.int32)],
                parts=Nested(events.parts.starts, events.parts.items.replace(entry=None, name=names)),
            )
