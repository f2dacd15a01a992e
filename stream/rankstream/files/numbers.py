"""Numbers and truth values as people write them. NaN stands for a cell that holds none."""

from collections.abc import Sequence

import polars as pl

from rankstream.compiled import Floats
from rankstream.files.column import VALUE, Column, evaluate
from rankstream.files.options import DecimalMark

TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], 1.0) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0"], 0.0
)
_LABEL = r"(?s)(\d)(?: ?: ?| [-\u2013] | \()\pL.*$"  # as in "8: accept", "8 - accept" and "8 (accept)"
_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}


def decimal_mark(columns: Sequence[Column], separator: str | None) -> DecimalMark | None:
    """The mark that the file's numbers prove, if they prove one. It decides what 1,234 and 1.234 are."""
    words = pl.concat([pl.Series(dtype=pl.String), *map(_figures, columns)])
    # Semicolons are what a spreadsheet writes where the comma is the decimal mark.
    if separator != ";" and not words.str.contains(",", literal=True).any():
        return "point"
    point, comma = _read(words, "point").is_not_null(), _read(words, "comma").is_not_null()
    only_point, only_comma = (point & ~comma).any(), (comma & ~point).any()
    return None if only_point == only_comma else "point" if only_point else "comma"


def read_numbers(column: Column, mark: DecimalMark | None, faults: dict[int, str]) -> Floats:
    numbers = column.words.cast(pl.Float64, strict=False)
    if mark != "point" or numbers.null_count() > column.words.null_count():
        point, comma = (_read(_figures(column), each) for each in _MARKS)
        if mark is None:
            column.stop_at(
                point != comma, "which may be thousands or a fraction; give --decimal point or --decimal comma"
            )
        numbers = comma.fill_null(point) if mark == "comma" else point.fill_null(comma)
    column.refuse(column.rows(column.words.is_not_null() & numbers.fill_nan(None).is_null()), "a number", faults)
    return numbers.to_numpy()[column.codes]


def read_truths(column: Column, faults: dict[int, str]) -> Floats:
    truths = column.words.replace_strict(TRUTHS, default=None, return_dtype=pl.Float64)
    column.refuse(column.rows(column.words.is_not_null() & truths.is_null()), "true or false", faults)
    return truths.to_numpy()[column.codes]


def holds_numbers(column: Column) -> bool:
    """Whether most of its cells do, so that one slip is a bad row and not the loss of a column."""
    point, comma = (_read(_figures(column), mark) for mark in _MARKS)
    return 2 * column.rows(point.is_not_null() | comma.is_not_null()).sum() > column.rows(column.words != "").sum()


def _figures(column: Column) -> pl.Series:
    return column.words.str.replace(_LABEL, "$1")


def _read(words: pl.Series, mark: DecimalMark) -> pl.Series:
    decimal, thousands = _MARKS[mark]
    between = f"[{thousands} '\N{RIGHT SINGLE QUOTATION MARK}]"
    text = VALUE.str.replace("\N{MINUS SIGN}", "-", literal=True)
    fits = text.str.contains(rf"^[+-]?(\d*|[1-9]\d{{0,2}}({between}\d{{3}})+)([{decimal}]\d*)?(e[+-]?\d+)?$")
    plain = text.str.replace_all(between, "").str.replace(decimal, ".", literal=True)
    return evaluate(words, pl.when(fits).then(plain.cast(pl.Float64, strict=False)))
