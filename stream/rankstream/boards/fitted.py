"""A board whose method rates all its events at once."""

from dataclasses import replace

import numpy as np

from rankstream.boards.board import Board, Job
from rankstream.boards.ledger import Ledger
from rankstream.boards.log import E
from rankstream.boards.ranking import keys_of
from rankstream.boards.standings import Columns, Ratings
from rankstream.boards.timeline import Change
from rankstream.columns.arrays import NO_ROWS, padded
from rankstream.columns.text import Text
from rankstream.compiled import Array, Ints
from rankstream.events.tables import Action
from rankstream.events.times import END_OF_TIME, NO_TIME
from rankstream.methods.families import Fit
from rankstream.settings import BoardSettings

_SCALED = ("rating", "low", "high")


class FittedBoard(Board[E]):
    """A fit sees its entries numbered by first appearance in time, so that its rounding owes nothing to arrival."""

    def __init__(self, number: int, name: str, settings: BoardSettings, ledger: Ledger) -> None:
        super().__init__(number, name, settings, ledger)
        self._fitted, self._reset = _nothing(), NO_TIME
        self.fitted_rows = self._fitting_rows = NO_ROWS  # those of the ratings on display, and of the next

    def _fit(self, events: E) -> Ratings:
        """Rate some events, given in order. It may run on another thread, so it reads nothing that changes."""
        raise NotImplementedError

    def ratings_at(self, position: int, time: int) -> Ratings:
        return self._shifted(self._job(self._window(position, time))(), time)

    def _rate(self, change: Change, actions: set[int], saved: tuple[int, Ratings] | None, announce: bool) -> Job | None:
        reset, self._reset = self._reset, self.seasons.reset_at(END_OF_TIME)
        if not (len(change.added) or len(change.removed) or reset != self._reset):
            return None
        self._fitting_rows = self._window(len(self.timeline.rows), END_OF_TIME)
        if saved and saved[0] == len(self.timeline.rows):
            self._fitted = saved[1]
            return None
        return self._job(self._fitting_rows)

    def _outcome(self, result: Ratings | None) -> tuple[Ratings, Ints | None]:
        self._fitted, self.fitted_rows = result or self._fitted, self._fitting_rows
        return self._shifted(self._fitted, END_OF_TIME), None

    def _saved(self) -> tuple[int, Ratings]:
        return len(self.timeline.rows), self._fitted

    def _window(self, position: int, time: int) -> Ints:
        """The rows up to a position that are in the season of a time."""
        return self.timeline.rows[self.timeline.position(self.seasons.reset_at(time)) : position].copy()

    def _job(self, rows: Ints) -> Job:
        log = self.log.rows
        return (lambda: self._fit(log.replace(id=None)[rows])) if len(rows) else _nothing

    def _shifted(self, ratings: Ratings, time: int) -> Ratings:
        """With a row for every name, moved to the anchor, and with the season's adjustments."""
        columns = {name: padded(column, self.size) for name, column in ratings.columns.items()}
        shift = np.zeros(self.size)
        if anchor := self.settings.ladder.anchor:
            entry = int(self.ledger.names.find(np.array([self.number], np.int32), Text.of([anchor.id]))[0])
            if 0 <= entry < self.size and columns["count"][entry]:
                shift += anchor.rating - columns["rating"][entry]
        adjustments = self.corrections.commands(Action.ADJUST)
        adjustments = adjustments[(self.seasons.reset_at(time) <= adjustments.time) & (adjustments.time <= time)]
        np.add.at(shift, adjustments.parts.items.entry, adjustments.rating)
        columns |= {name: columns[name] + shift for name in _SCALED if name in columns}
        if len(adjustments) and "_key" in columns:
            # The method's own order is now good only for breaking ties.
            keys = np.stack([keys_of(columns["rating"], self._method.ascending), columns["_key"]], 1)
            columns["_key"] = np.unique(keys, axis=0, return_inverse=True)[1].reshape(-1)
        return replace(ratings, columns=columns)


def scattered(fit: Fit, entries: Ints, count: Ints, more: Columns | None = None) -> Ratings:
    """A fit's rows, which are those of these entries, as columns by entry."""
    fields = {"rating": fit.rating, "count": count, **(more or {}), **fit.fields}
    fields |= {} if fit.key is None else {"_key": fit.key}
    named = {fact: entries[np.asarray(each, np.int64)] for fact, each in fit.named.items()}
    return Ratings({name: by_entry(column, entries) for name, column in fields.items()}, dict(fit.facts), named)


def by_entry(values: Array, entries: Ints) -> Array:
    column = np.zeros((entries.max(initial=-1) + 1, *values.shape[1:]), values.dtype)
    column[entries] = values
    return column


def _nothing() -> Ratings:
    return Ratings({"rating": np.empty(0), "count": np.empty(0, np.int32)})
