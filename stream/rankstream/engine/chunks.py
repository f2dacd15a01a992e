"""A growing table as records: new rows go into small ones, which merge into large ones."""

from dataclasses import dataclass

import numpy as np

from rankstream.columns.arrays import starts_of
from rankstream.columns.packing import pack, pieces
from rankstream.columns.table import Table
from rankstream.compiled import Bools, Ints
from rankstream.engine.records import RECORD_BYTES, Records

_FULL = RECORD_BYTES // 4  # a chunk of this size is left alone
_MOST_SMALL = 32


@dataclass
class _Chunk:
    number: int
    rows: int
    size: int  # in bytes, or 0 while it waits to be written


class Chunks:
    """Chunks hold consecutive rows and no row numbers, so dropping rows from one leaves the others as they are."""

    def __init__(self, table: str, records: Records) -> None:
        self._table, self._records = table, records
        self._chunks: list[_Chunk] = []
        self._rows = 0
        self._rewrite = False

    def loaded(self, number: int, rows: int, size: int) -> None:
        self._chunks.append(_Chunk(number, rows, size))
        self._rows += rows

    def touch(self, rows: Ints) -> None:
        """These rows have changed in place."""
        for at in np.unique(np.searchsorted(self._starts(), rows[rows < self._rows], "right") - 1).tolist():
            self._chunks[at].size = 0
            self._rewrite = True

    def keep(self, kept: Bools) -> None:
        """The table has lost its other rows."""
        counts = np.diff(starts_of(kept)[self._starts()]).tolist()
        for chunk, rows in zip(self._chunks, counts, strict=True):
            if rows != chunk.rows:
                chunk.rows, chunk.size, self._rewrite = rows, 0, True
        self._rows = sum(counts)

    def save(self, table: Table) -> None:
        if self._rewrite:
            self._save_changed(table)
        if len(table) == self._rows:
            return
        start, number = self._rows, self._chunks[-1].number + 1 if self._chunks else 0
        small = self._small_tail()
        if len(small) >= _MOST_SMALL or sum(chunk.size for chunk in small) >= 2 * _FULL:
            for chunk in small:
                self._records.delete(self._name(chunk))
                start -= self._chunks.pop().rows
        tail = table[start:]
        for at, rows in enumerate(pieces(tail, RECORD_BYTES)):
            self._chunks.append(_Chunk(number + at, rows.stop - rows.start, 0))
            self._write(self._chunks[-1], tail[rows])
        self._rows = len(table)

    def _save_changed(self, table: Table) -> None:
        """Write the changed chunks again, joining those that have shrunk to their neighbours."""
        joined: list[_Chunk] = []
        room = max((chunk.rows for chunk in self._chunks), default=0)
        for chunk in self._chunks:
            if not chunk.rows:
                self._records.delete(self._name(chunk))
            elif joined and not (chunk.size or joined[-1].size) and joined[-1].rows + chunk.rows <= room:
                self._records.delete(self._name(chunk))
                joined[-1].rows += chunk.rows
            else:
                joined.append(chunk)
        self._chunks, self._rewrite = joined, False
        for chunk, start in zip(joined, self._starts().tolist(), strict=False):
            if not chunk.size:
                self._write(chunk, table[start : start + chunk.rows])

    def _small_tail(self) -> list[_Chunk]:
        first = len(self._chunks)
        while first and self._chunks[first - 1].size < _FULL and len(self._chunks) - first < _MOST_SMALL:
            first -= 1
        return self._chunks[first:]

    def _write(self, chunk: _Chunk, rows: Table) -> None:
        packed = pack(rows)
        chunk.size = len(packed)
        self._records.put(self._name(chunk), packed)

    def _starts(self) -> Ints:
        return starts_of(np.array([chunk.rows for chunk in self._chunks], np.int64))

    def _name(self, chunk: _Chunk) -> str:
        return f"{self._table}/{chunk.number}"
