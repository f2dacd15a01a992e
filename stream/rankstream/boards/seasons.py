"""A board's seasons. They go by the times of its events, never by the clock."""

from bisect import bisect_right
from typing import NamedTuple

from rankstream.boards.timeline import Timeline
from rankstream.events.tables import Commands
from rankstream.events.times import NO_TIME
from rankstream.settings.calendar import Calendar


class Season(NamedTuple):
    start: int
    name: str
    opening: bool = False  # the scheduled one that holds the board's first event, which resets nothing


class Seasons:
    """A scheduled season exists once it has an event, so a gap of several counts as one new season."""

    def __init__(self, calendar: Calendar | None) -> None:
        self._calendar = calendar
        self._scheduled: list[Season] = []
        self._called: list[Season] = []
        self.all: list[Season] = []

    def update(self, timeline: Timeline, position: int, folded: int, commands: Commands | None) -> None:
        """The timeline has changed from `position` on. `folded` is the time of the latest event before its first."""
        if commands is not None:
            # A name starts one season, so that a command which is sent twice does not empty the board twice.
            starts = dict(reversed(list(zip(commands.label.strings(), commands.time.tolist(), strict=True))))
            self._called = [Season(starts[name], name) for name in dict.fromkeys(commands.label.strings())]
        if calendar := self._calendar:
            settled = timeline.time_at(position - 1)
            del self._scheduled[bisect_right(self._scheduled, settled, key=_start) :]
            if not self._scheduled and folded > NO_TIME:
                self._scheduled.append(Season(*calendar.season(folded)[::2], opening=True))
            after = calendar.season(self._scheduled[-1].start).end if self._scheduled else NO_TIME + 1
            while (position := timeline.position(after)) < len(timeline.rows):
                start, after, name = calendar.season(timeline.time_at(position))
                self._scheduled.append(Season(start, name, opening=not (position or self._scheduled)))
        self.all = sorted(self._scheduled + self._called, key=_start)

    def at(self, time: int) -> Season | None:
        return self.all[at - 1] if (at := bisect_right(self.all, time, key=_start)) else None

    def reset_at(self, time: int) -> int:
        """When the board last started afresh, by this time."""
        started = reversed(self.all[: bisect_right(self.all, time, key=_start)])
        return next((season.start for season in started if not season.opening), NO_TIME)


def _start(season: Season) -> int:
    return season.start
