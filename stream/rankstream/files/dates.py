"""Dates as people write them, respelled as RFC 3339. What is not understood stays as it is, to be refused as such."""

import numpy as np
import polars as pl

from rankstream.events.cells import Cells
from rankstream.files.column import VALUE, Column, evaluate, number_cells, text_cells
from rankstream.files.options import DateOrder
from rankstream.files.search import simplified

_STANDARD = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$"
_CLOCK = (
    r"(?<hour>\d{1,2}):(?<rest>\d\d(?::\d\d(?:\.\d+)?)?) ?(?<half>[ap]m)?"
    r" ?(?:z|utc|gmt)? ?(?<zone>[+-]\d\d(?::?\d\d)?)?"
)
_PART, _GAP = r"\d{1,4}|[a-z]{3,9}", r"(?:st|nd|rd|th)?[-/., 年月]+"
_WRITTEN = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?"
    rf"(?<first>{_PART}){_GAP}(?<second>{_PART}){_GAP}(?<third>\d{{1,4}})[.日]?(?:(?:t|,? +|,? at ){_CLOCK})?$"
)
_COMPACT = r"^((?:1[89]|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)( |$)"
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_SERIAL_OF_1970 = 25_569  # a spreadsheet counts days from the end of 1899


def joined(date: Column, time: Column) -> Column:
    """A column of dates and one of times, as one. A time that has its own date stands."""
    day, hour = (pl.lit(column.words.gather(column.codes)) for column in (date, time))
    # A small number is a duration or the like. Joined, it is refused; standing alone it would pass for a time in 1970.
    small = time.words.cast(pl.Float64, strict=False) < 1e8
    is_clock = pl.lit(time.rows(time.words.str.contains(f"^{_CLOCK}$") | small))
    cells = pl.select(pl.when(is_clock & day.is_not_null()).then(day + " " + hour).otherwise(pl.coalesce(hour, day)))
    return Column.of(date.header, cells.to_series(), date.source)


def read_dates(column: Column, order: DateOrder | None) -> Cells:
    if column.values.str.contains(_STANDARD).all():
        return column.spread(text_cells(column.values))
    words = column.words
    if words.str.contains(_COMPACT).all():
        words = words.str.replace(_COMPACT, "$1-$2-$3$4")
    numbers = words.cast(pl.Float64, strict=False)
    if "date" in simplified(column.header) and (numbers > 10_000).any() and (numbers < 100_000).all():
        numbers = ((numbers - _SERIAL_OF_1970) * 86_400).round()
    cells = number_cells(numbers.to_numpy())
    if (written := words.is_not_null() & numbers.is_null()).any():
        respelled = _respelled(column, words, order).fill_null(column.values)
        text = text_cells(evaluate(respelled, pl.when(written).then(VALUE)))
        cells = cells.replace(kind=np.maximum(cells.kind, text.kind), text=text.text)
    return column.spread(cells)


def _respelled(column: Column, words: pl.Series, order: DateOrder | None) -> pl.Series:
    parts = words.str.extract_groups(_WRITTEN).struct.unnest()
    first, second, third = (pl.col(name).cast(pl.Int32, strict=False) for name in ("first", "second", "third"))
    year_first = pl.col("first").str.contains(r"^\d{4}$")

    unsettled = ~year_first & (first != second)
    shows = parts.select(day=unsettled & (first > 12), month=unsettled & (second > 12), open=unsettled)
    if order is None:
        days, months = column.rows(shows["day"]).sum(), column.rows(shows["month"]).sum()
        if not days and not months:
            column.stop_at(
                shows["open"],
                "and no row shows whether the day or the month comes first; "
                "give --dates day-first or --dates month-first",
            )
        order = "day-first" if days >= months else "month-first"

    month_first = first.is_null() | (second.is_not_null() & (order == "month-first") & ~year_first)
    month = pl.when(month_first).then(_month("first")).otherwise(_month("second"))
    day = pl.when(year_first).then(third).when(month_first).then(second).otherwise(first)
    # As POSIX reads a year of two digits.
    year = pl.when(year_first).then(first).when(third < 69).then(third + 2000).when(third < 100).then(third + 1900)
    date = pl.format("{}-{}-{}", year.otherwise(third), month, day).str.to_date("%Y-%m-%d", strict=False)

    hour, half = pl.col("hour").cast(pl.Int32, strict=False), pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    clock = pl.format("T{}:{}{}", hour.cast(pl.String).str.zfill(2), "rest", pl.col("zone").fill_null(""))
    return parts.select(date.cast(pl.String) + clock.fill_null("")).to_series()


def _month(part: str) -> pl.Expr:
    named = pl.col(part).str.head(3).replace_strict(_MONTHS, range(1, 13), default=None, return_dtype=pl.Int32)
    return pl.coalesce(pl.col(part).cast(pl.Int32, strict=False), named)
