"""Boards of scores."""

import numpy as np

from rankstream.boards.fitted import FittedBoard, scattered
from rankstream.boards.sequential import SequentialBoard
from rankstream.boards.standings import Ratings
from rankstream.boards.values import by_key
from rankstream.columns.arrays import renumbered
from rankstream.compiled import Floats, Ints
from rankstream.events.tables import Scores
from rankstream.events.times import NO_TIME, SECOND
from rankstream.methods import scores as methods
from rankstream.methods.families import Fitted


class ScoreBoard(SequentialBoard[Scores]):
    kind = Scores.kind
    tallies = ("count",)

    def events(self) -> methods.Scores:
        log = self.log.rows
        return methods.Scores(log.parts.items.entry, log.value, log.unvalued)

    def _count(self, tally: Ints, rows: Ints, sign: int) -> None:
        entry, _, unvalued = self.events()
        np.add.at(tally[:, 0], entry[rows[~unvalued[rows]]], np.int32(sign))


class FeatureBoard(FittedBoard[Scores]):
    kind = Scores.kind
    _method: Fitted

    def _fit(self, events: Scores) -> Ratings:
        entry, entries = renumbered(events.parts.items.entry)
        valued = np.flatnonzero(~events.unvalued)
        values: dict[str, Floats] = {}
        for key, rows, numbers in [*by_key(events.values), ("value", valued, events.value[valued])]:
            if len(rows):
                values.setdefault(key, np.full(len(entries), np.nan))[entry[rows]] = numbers
        latest = np.empty(len(entries), np.int64)
        latest[entry] = events.time
        age = np.where(latest == NO_TIME, 0, float(events.time[-1]) - latest) / SECOND
        return scattered(
            self._method.fit(methods.Features(dict(sorted(values.items())), age)), entries, np.bincount(entry)
        )
