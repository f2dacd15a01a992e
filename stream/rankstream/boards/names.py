"""The names of entries and reviewers. Logs hold only their numbers, so erasing someone changes one row here."""

import threading
from hashlib import blake2b

import numpy as np

from rankstream.boards.inboxes import Inboxes
from rankstream.columns.arrays import NO_ROWS, count_off, padded
from rankstream.columns.growing import Growing
from rankstream.columns.index import Index, Keys
from rankstream.columns.table import Table, concat, filled, numbers, text
from rankstream.columns.text import Text
from rankstream.compiled import Bools, Ints

_ERASED = 0xFF  # the first byte of a mask, and of no UTF-8


class NameRows(Table):
    board: Ints = numbers(np.int32)
    name: Text = text()


class Names:
    """Each board numbers its names from 0, in order of arrival.

    An erased name becomes a keyed hash of itself, its mask, so that its late events still reach the same entry.
    """

    def __init__(self, secret: bytes, seed: int) -> None:
        self.lock = threading.RLock()  # held while names or standings change, and by a query while it reads them
        self._secret, self._seed = secret, seed
        self._table, self._index = Growing(NameRows(0)), Index(seed)
        self._entries = Growing(NO_ROWS)
        self._counts = NO_ROWS
        self._inboxes = Inboxes()
        self._members: dict[int, Growing[Ints]] = {}
        self._erased: dict[int, list[int]] = {}

    @property
    def rows(self) -> NameRows:
        return self._table.rows

    def find(self, boards: Ints, names: Text) -> Ints:
        """The number of each name on its board, or -1."""
        rows = self._rows_of(boards, names)
        return np.where(rows < 0, -1, self._entries.rows[rows]) if len(self.rows) else rows

    def number(self, boards: Ints, names: Text) -> Ints:
        """The number of each name on its board, giving new names the next ones."""
        rows = self._rows_of(boards, names)
        if len(new := np.flatnonzero(rows < 0)):
            self._index.reserve(len(self.rows) + len(new))
            with self.lock:
                rows[new] = self.load(NameRows(len(new), board=boards[new], name=names[new]))
        return self._entries.rows.take(rows)

    def load(self, more: NameRows) -> Ints:
        first = len(self.rows)
        claims = self._index.claim(self._keys, Keys(more.board, more.name))
        fresh = more[claims.fresh]
        if (boards := int(fresh.board.max(initial=0)) + 1) > len(self._counts):
            self._counts = padded(self._counts, 2 * boards)
        self._table.extend(fresh)
        self._entries.extend(count_off(fresh.board, self._counts))
        self._inboxes.post(np.arange(first, len(self.rows), dtype=np.int32))
        self._note_erased(first + np.flatnonzero(is_mask(fresh.name)))
        return claims.row

    def members(self, board: int) -> Ints:
        """The row of each of a board's entries."""
        with self.lock:
            members = self._members.get(board) or self._members.setdefault(board, Growing(NO_ROWS))
            if len(new := self._inboxes.collect(board, self.rows.board)):
                members.extend(new)
            return members.rows

    def entry(self, board: int, name: str) -> int:
        """The number of one name that is not erased, or -1."""
        row = self._index.find_one(self._keys, board, name.encode(errors="surrogatepass"))
        return row if row < 0 else int(self._entries.rows[row])

    def of(self, board: int, entries: Ints) -> Text:
        return self.rows.name[self.members(board)[entries]]

    def spelled(self, board: int, entries: Ints) -> Text:
        """The names, with a pseudonym for each erased one."""
        names = self.of(board, entries)
        if not (erased := is_mask(names)).any():
            return names
        return filled(names, erased, Text.of(f"erased-{mask[1:].hex()}" for mask in names[erased].raw()))

    def erased(self, board: int) -> list[int]:
        return self._erased.get(board, [])

    def erase(self, boards: Ints, names: Text) -> Ints:
        """Mask these names, which are all known. Returns the rows that changed."""
        rows = np.unique(self._index.find(self._keys, Keys(boards, names)))
        rows = rows[rows >= 0]
        if len(rows):
            old = self.rows
            choice = np.arange(len(old))
            choice[rows] = len(old) + np.arange(len(rows))
            masked = old.replace(name=concat([old.name, self._masks(old.board[rows], old.name[rows])])[choice])
            table, index = Growing(masked), Index(self._seed)
            index.claim(Keys(NO_ROWS, Text.blank(0)), Keys(masked.board, masked.name))
            with self.lock:
                self._table, self._index = table, index
                self._note_erased(rows)
        return rows

    @property
    def _keys(self) -> Keys:
        return Keys(self.rows.board, self.rows.name)

    def _rows_of(self, boards: Ints, names: Text) -> Ints:
        rows = self._index.find(self._keys, Keys(boards, names))
        if self._erased:
            unknown = np.flatnonzero(rows < 0)
            unknown = unknown[np.isin(boards[unknown], list(self._erased))]
            masks = self._masks(boards[unknown], names[unknown])
            rows[unknown] = self._index.find(self._keys, Keys(boards[unknown], masks))
        return rows

    def _masks(self, boards: Ints, names: Text) -> Text:
        return Text.of(
            bytes([_ERASED]) + blake2b(name, digest_size=16, key=self._secret, salt=board.to_bytes(4)).digest()
            for board, name in zip(boards.tolist(), names.raw(), strict=True)
        )

    def _note_erased(self, rows: Ints) -> None:
        for board, entry in zip(self.rows.board[rows].tolist(), self._entries.rows[rows].tolist(), strict=True):
            self._erased.setdefault(board, []).append(entry)


def is_mask(names: Text) -> Bools:
    return names.items[names.starts[:-1]] == _ERASED
