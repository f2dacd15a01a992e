"""Watching a replay: for an entry's history, for what each event changed, and for each match's forecast."""

from typing import Any, NamedTuple

import numpy as np

from rankstream.boards.log import Log
from rankstream.boards.replay import Step
from rankstream.boards.timeline import Timeline
from rankstream.compiled import Floats, Ints
from rankstream.methods.families import Trace


class Seats(NamedTuple):
    position: Ints
    entry: Ints
    before: Floats
    after: Floats


class SeatWitness:
    """Keeps each seat's rating before and after the events at some positions, and the steps that move one entry."""

    def __init__(self, log: Log[Any], timeline: Timeline, positions: Ints, entry: int = -1) -> None:
        self._log, self._timeline, self._positions, self._entry = log, timeline, positions, entry
        self._kept = [Seats(*np.empty((2, 0), np.int64), *np.empty((2, 0)))]
        self._open: tuple[Seats, Ints] | None = None
        self.steps: list[tuple[Step, float, float]] = []

    def trace(self, start: int, stop: int) -> Trace:
        self._close()
        wanted = self._positions[slice(*self._positions.searchsorted([start, stop]))]
        if not len(wanted):
            return Trace()
        entries, counts = self._log.seats(self._timeline.rows[start:stop])
        seats = Seats(
            np.repeat(np.arange(start, stop), counts), entries, np.empty(len(entries)), np.empty(len(entries))
        )
        self._open = seats, wanted
        return Trace(before=seats.before, after=seats.after)

    def step(self, step: Step, before: Floats, after: Floats) -> None:
        if self._entry >= 0 and step.entry in (-1, self._entry):
            at = self._entry if step.entry < 0 else 0
            if step.entry >= 0 or before[at] != after[at]:
                self.steps.append((step, float(before[at]), float(after[at])))

    def seats(self) -> Seats:
        self._close()
        return Seats(*map(np.concatenate, zip(*self._kept, strict=True)))

    def _close(self) -> None:
        if self._open:
            seats, wanted = self._open
            kept = np.isin(seats.position, wanted) & ((seats.entry == self._entry) | (self._entry < 0))
            self._kept.append(Seats(*(column[kept] for column in seats)))
            self._open = None


class ChanceWitness:
    def __init__(self, matches: int) -> None:
        self.chances = np.empty(matches)

    def trace(self, start: int, stop: int) -> Trace:
        return Trace(chance=self.chances[start:stop])

    def step(self, step: Step, before: Floats, after: Floats) -> None:
        pass
