"""Who has had an event lately, on a board that unranks the inactive."""

from typing import Any

import numpy as np

from rankstream.boards.log import Log
from rankstream.boards.timeline import Change, Timeline
from rankstream.columns.growing import Growing
from rankstream.compiled import Bools, Ints
from rankstream.events.times import NO_TIME


class Activity:
    """Lately is counted back from the board's latest event, so that a board does not depend on the clock."""

    def __init__(self, log: Log[Any], timeline: Timeline, span: int) -> None:
        self._log, self._timeline, self._span = log, timeline, span
        self._last: Growing[Ints] = Growing(np.empty(0, np.int64))

    def update(self, change: Change, entries: int, started: Ints | None) -> Bools:
        """`started` gives, when it has changed, the time of each entry's last event before the timeline's first."""
        if started is not None:
            self._started = started
        rows = change.added
        if started is not None or len(change.removed):
            self._last, rows = Growing(self._started), self._timeline.rows
        return self._active(self._last.lengthen(entries, NO_TIME), rows, self._timeline.latest)

    def before(self, position: int, entries: int) -> Bools:
        last = Growing(self._started).lengthen(entries, NO_TIME)
        return self._active(last, self._timeline.rows[:position], self._timeline.time_at(position - 1))

    def _active(self, last: Ints, rows: Ints, now: int) -> Bools:
        note_times(last, self._log, rows)
        return last >= max(max(now, int(last.max(initial=NO_TIME))) - self._span, NO_TIME)


def note_times(last: Ints, log: Log[Any], rows: Ints) -> None:
    """Raise each entry's time to that of its latest event among these."""
    entries, counts = log.seats(rows)
    np.maximum.at(last, entries, np.repeat(log.rows.time[rows], counts))
