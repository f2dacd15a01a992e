"""When scheduled seasons start: a cron line in a time zone."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from rankstream.events.times import NO_TIME, read_time

_NAMED = {"daily": "0 0 * * *", "weekly": "0 0 * * 1", "monthly": "0 0 1 * *", "yearly": "0 0 1 1 *"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_EARLIEST = (datetime(1000, 1, 1, tzinfo=UTC) - _EPOCH) // _MICROSECOND  # all before it is one season


class Span(NamedTuple):
    start: int
    end: int
    name: str  # the local date of its start


class Calendar:
    def __init__(self, line: str, zone: ZoneInfo) -> None:
        self._line, self._zone = line, zone
        self._last = Span(0, 0, "")

    @staticmethod
    @cache
    def of(seasons: str | None, time_zone: str) -> "Calendar | None":
        try:
            zone = ZoneInfo(time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"time_zone is {time_zone!r}; expected a name such as Europe/Oslo") from None
        if seasons is None:
            return None
        calendar = Calendar(_NAMED.get(seasons, seasons), zone)
        try:
            if re.fullmatch(r"\d+ +\d+( +\S+){3}", calendar._line) and calendar.season(0):
                return calendar
        except ValueError:
            pass
        raise ValueError(f"seasons is {seasons!r}; expected {', '.join(_NAMED)} or a cron line with one time of day")

    def season(self, time: int) -> Span:
        """The season that holds a time."""
        from croniter import croniter

        time, last = max(time, _EARLIEST), self._last
        if last.start <= time < last.end:
            return last
        # On the wall clock, from a day early, so that a start in an hour that is skipped or repeated counts once.
        early = (_EPOCH + time * _MICROSECOND).astimezone(self._zone).replace(tzinfo=None) - timedelta(days=1)
        start = croniter(self._line, early).get_prev(datetime)
        while self._time(end := croniter(self._line, start).get_next(datetime)) <= time:
            start = end
        self._last = span = Span(self._time(start), self._time(end), start.date().isoformat())
        return span

    def _time(self, local: datetime) -> int:
        return (local.replace(tzinfo=self._zone) - _EPOCH) // _MICROSECOND


def moment(value: Any) -> int:
    """A time as an event or as TOML writes it."""
    time = read_time(value.isoformat() if isinstance(value, date) else value)
    if time == NO_TIME:
        raise ValueError(f"{value!r} is not a time; expected RFC 3339, a date, or Unix seconds, ms or µs")
    return time
