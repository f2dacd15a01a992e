from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankstream.events.times import write_times
from tests.events.reading import decoded

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
zones = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
moments = st.datetimes(datetime(1, 1, 3), datetime(2027, 1, 1), timezones=zones)


def micros(moment):
    return (moment - EPOCH) // timedelta(microseconds=1)


def read(*times):
    """Each time in microseconds, or None where it is refused."""
    events, _ = decoded("match", *({"winner": "a", "loser": "b", "time": time} for time in times))
    accepted = dict(zip(events.source.tolist(), events.time.tolist(), strict=True))
    return [accepted.get(at) for at in range(len(times))]


@given(moments)
def test_rfc_3339_is_read_as_datetime_reads_it(moment):
    utc = moment.astimezone(UTC).replace(tzinfo=None)
    spellings = [moment.isoformat(), moment.isoformat(" "), utc.isoformat(), utc.isoformat() + "Z"]
    assert read(*spellings, spellings[-1].lower()) == [micros(moment)] * 5


@given(moments)
def test_a_written_time_is_read_back_by_both(moment):
    (written,) = write_times(np.array([micros(moment)]))
    assert (datetime.fromisoformat(written), read(written)) == (moment, [micros(moment)])


@pytest.mark.parametrize("year", [1, 1900, 1969, 2000, 2023, 2024])
def test_a_date_exists_when_the_calendar_has_it(year):
    def midnight(month, day):
        try:
            return (date(year, month, day) - EPOCH.date()) // timedelta(microseconds=1)
        except ValueError:
            return None

    days = [(month, day) for month in range(14) for day in range(33)]
    assert read(*(f"{year:04}-{month:02}-{day:02}" for month, day in days)) == [midnight(*each) for each in days]


@given(st.integers(2 * 10**8, 17 * 10**8), st.integers(0, 999))
def test_the_size_of_a_number_gives_its_unit(seconds, thousandths):
    ms = seconds * 1000 + thousandths
    assert read(ms / 1000, ms, ms * 1000, ms * 1000 + 1) == [ms * 1000] * 3 + [ms * 1000 + 1]


@pytest.mark.parametrize("time", ["2020-01-02T03:04Z", "2020-01-02T04:04+01", "2020-01-02T02:34:00.0000009-0030"])
def test_shorter_and_longer_forms_are_read(time):
    assert read(time) == [micros(datetime.fromisoformat(time))]


def test_what_is_not_a_time_is_refused():
    endings = ["T", "T03", "T24:00", "T03:60", "T03:04:", "T03:04:05.", "T03:04+", "T03:04+01:", "T03:04ZZ", "Z", " "]
    times = ["", "now", "2020", "2020/01/02", "0000-01-01", True, [], 1e300, -1e300]
    times += ["2020-01-02" + ending for ending in endings]
    assert dict(zip(map(repr, times), read(*times), strict=True)) == dict.fromkeys(map(repr, times))
