"""One kind of event for all the boards of an engine, in order of arrival, with each id and revision once."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from rankstream.boards.inboxes import Inboxes
from rankstream.boards.names import Names
from rankstream.columns.growing import Growing
from rankstream.columns.index import Claims, Index, Keys
from rankstream.columns.ordering import Order
from rankstream.columns.table import Nested, filled, same
from rankstream.columns.text import Ragged, Text
from rankstream.compiled import Array, Bools, Ints
from rankstream.events.tables import Events, Parts

E = TypeVar("E", bound=Events)

# A row's marks. They follow from the logs, and are not stored.
REPLACED, EXCLUDED, LISTED = np.uint8(1), np.uint8(2), np.uint8(4)


class Acceptance(NamedTuple):
    fresh: Ints  # the events that were stored
    replaced: int  # how many of those replaced a lower revision
    conflicts: Ints  # the events whose id and revision are stored with other content


class Log(Generic[E]):
    def __init__(self, table: type[E], names: Names, seed: int) -> None:
        self._names = names
        self._table, self._index = Growing(table(0)), Index(seed)
        self._marks: Growing[Array] = Growing(np.empty(0, np.uint8))
        self._inboxes = Inboxes()

    @property
    def rows(self) -> E:
        return self._table.rows

    @property
    def marks(self) -> Array:
        return self._marks.rows

    @property
    def order(self) -> Order:
        return Order(self.rows.time, self.rows.sequence, self.rows.id.starts, self.rows.id.items)

    def accept(self, batch: E) -> Acceptance:
        """Store what is new in a batch whose `board` is filled in."""
        claims = self._index.claim(_keys(self.rows), _keys(batch))
        if len(claims.fresh) == len(batch):
            self._append(self.numbered(batch, create=True), claims)
            return Acceptance(claims.fresh, len(claims.displaced), claims.fresh[:0])
        self._append(self.numbered(batch[claims.fresh], create=True), claims)
        twin = batch.revision == self.rows.revision[claims.row]
        twin[claims.fresh] = False
        twins = np.flatnonzero(twin)
        agree = same_content(self.numbered(batch[twins], create=False), self.rows[claims.row[twins]])
        return Acceptance(claims.fresh, len(claims.displaced), twins[~agree])

    def load(self, rows: E) -> None:
        """Add rows that a log has accepted before."""
        claims = self._index.claim(_keys(self.rows), _keys(rows))
        self._append(rows if len(claims.fresh) == len(rows) else rows[claims.fresh], claims)

    def find(self, boards: Ints, ids: Text) -> Ints:
        """The row of each id's highest revision, or -1."""
        return self._index.find(_keys(self.rows), Keys(boards, ids))

    def seats(self, rows: Ints) -> tuple[Ints, Ints]:
        """The entries that these events name, one after another, and how many each event has."""
        parts = self.rows.parts
        seats = Ragged(parts.starts, parts.items.entry)[rows]
        return seats.items, seats.lengths

    def news(self, board: int) -> Ints:
        """The board's rows that have come or been replaced since it last asked."""
        return self._inboxes.collect(board, self.rows.board)

    def rewind(self) -> None:
        self.marks[:] &= REPLACED
        self._inboxes = Inboxes()
        self._inboxes.post(np.arange(len(self.rows), dtype=np.int32))

    def _append(self, rows: E, claims: Claims) -> None:
        first = len(self.rows)
        # With one board in the log its number is 0, and a column that is never given takes no memory.
        self._table.extend(rows if rows.board.any() else rows.replace(board=None))
        self._marks.extend(np.zeros(len(rows), np.uint8))
        self.marks[claims.displaced] |= REPLACED
        self._inboxes.post(np.arange(first, len(self.rows), dtype=np.int32))
        self._inboxes.post(claims.displaced.copy())

    def numbered(self, batch: E, create: bool) -> E:
        """A batch in the log's form, with numbers for names. Unless they are created, unknown ones are -1."""
        parts = batch.parts.items
        look_up = self._names.number if create else self._names.find
        entry = look_up(np.repeat(batch.board, batch.parts.lengths), parts.name)
        numbered: Nested[Parts] = Nested(batch.parts.starts, parts.replace(name=None, entry=entry))
        voter = None
        if len(batch.voter_name.items):
            voted, voter = batch.voter_name.lengths > 0, np.zeros(len(batch), np.int32)
            found = look_up(batch.board[voted], batch.voter_name[voted])
            voter[voted] = np.where(found < 0, -1, found + 1)
        return batch.replace(source=None, board_name=None, voter_name=None, parts=numbered, voter=voter)

    def named(self, rows: Ints, board: int, name: str) -> E:
        """Some of a board's rows as a batch again. An erased entry gets a pseudonym."""
        events = self.rows[rows]
        parts, voted = events.parts.items, events.voter > 0
        parts = parts.replace(entry=None, name=self._names.spelled(board, parts.entry))
        return events.replace(
            board=None,
            voter=None,
            board_name=Text.of([name])[np.zeros(len(events), np.int32)],
            voter_name=filled(Text.blank(len(events)), voted, self._names.spelled(board, events.voter[voted] - 1)),
            parts=Nested(events.parts.starts, parts),
        )


def _keys(events: Events) -> Keys:
    return Keys(events.board, events.id, events.revision)


def same_content(one: Events, other: Events) -> Bools:
    """Defaults are not content: a file's row number differs between two copies of a row, as may a record's time."""
    timely = one.undated | other.undated | (one.time == other.time)
    return timely & same(*(each.replace(time=None, undated=None, sequence=None) for each in (one, other)))
