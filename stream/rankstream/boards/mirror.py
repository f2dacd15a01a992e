"""What the `ratings` topic holds of a board, so that only the differences are published."""

from copy import deepcopy
from typing import Any

import numpy as np

from rankstream.boards.board import Board
from rankstream.boards.names import is_mask
from rankstream.boards.standings import Standings
from rankstream.columns.table import concat, same
from rankstream.outputs import Entry, Rating


class Mirror:
    def __init__(self, published: Standings | None) -> None:
        """None says that what was last published is not known, so that everything is published again."""
        self._published = deepcopy(published)

    def update(self, board: Board[Any]) -> list[Rating]:
        now, was = board.standings, self._published
        differs = np.ones(len(now), bool)
        if was is not None:
            was = concat([was, Standings(len(now) - len(was))])
            differs = ~same(now, was) & ((now.count > 0) | (was.count > 0))
        self._published = deepcopy(now)

        entries = np.flatnonzero(differs)
        entries = entries[~is_mask(board.names(entries))]
        changed: list[Entry] = now[entries].entries(board.names(entries), [None] * len(entries))
        return [Rating(board.name, entry.id, entry if entry.count else None) for entry in changed]
