from datetime import datetime

import pytest

from rankstream.errors import BadInput
from rankstream.settings import parse
from rankstream.settings.calendar import Calendar


def micros(time):
    return round(datetime.fromisoformat(time).timestamp()) * 10**6


@pytest.mark.parametrize(
    ("seasons", "zone", "time", "start", "end"),
    [
        ("daily", "UTC", "2026-03-01T00:00Z", "2026-03-01T00:00Z", "2026-03-02T00:00Z"),
        ("daily", "Europe/Oslo", "2026-03-29T12:00Z", "2026-03-29T00:00+01:00", "2026-03-30T00:00+02:00"),
        ("weekly", "Asia/Tokyo", "2026-03-01T14:59Z", "2026-02-23T00:00+09:00", "2026-03-02T00:00+09:00"),
        ("monthly", "UTC", "2024-02-29T23:59Z", "2024-02-01T00:00Z", "2024-03-01T00:00Z"),
        ("yearly", "UTC", "1872-11-30T00:00Z", "1872-01-01T00:00Z", "1873-01-01T00:00Z"),
        ("0 6 1 1,7 *", "UTC", "2026-07-01T05:59Z", "2026-01-01T06:00Z", "2026-07-01T06:00Z"),
        # 02:30 comes twice on this night, and starts one season.
        ("30 2 * * *", "Europe/Oslo", "2026-10-25T02:45+01:00", "2026-10-25T02:30+02:00", "2026-10-26T02:30+01:00"),
    ],
)
def test_a_season_follows_the_wall_clock_of_its_zone(seasons, zone, time, start, end):
    assert Calendar.of(seasons, zone).season(micros(time)) == (micros(start), micros(end), start[:10])


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"seasons": "* * * * *"}, "one time of day"),
        ({"seasons": "0 0 30 2 *"}, "seasons is"),
        ({"time_zone": "Mars"}, "time_zone is"),
        ({"anchor": {"id": "a", "rating": 0}}, "anchor is not for elo"),
        ({"method": "mean", "season_keep": 0.5}, "season_keep is not for mean"),
        ({"method": "mean", "changes": [{"from": 1}]}, "changes is not for mean"),
        ({"changes": [{"k": 1}]}, "from: None is not a time"),
        ({"changes": [{"from": 1, "initial": 0}]}, "how an entry starts"),
    ],
)
def test_a_setting_about_time_or_scale_that_could_not_work_is_refused(section, message):
    with pytest.raises(BadInput, match=message):
        parse({"boards": {"x": section}})
