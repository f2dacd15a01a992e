"""A column as its distinct values. Spelling is worked out once for each value, however many rows hold it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from rankstream.columns.arrays import starts_of
from rankstream.columns.table import Nested
from rankstream.columns.text import Text
from rankstream.compiled import Bools, Floats, Ints
from rankstream.events.cells import LIST, NUMBER, TEXT, Cells
from rankstream.events.form import quoted
from rankstream.files.contents import Unreadable

VALUE = pl.col("value")
_AT_ONCE = 1 << 15  # values; the copies made on their way out of polars then reuse the same memory
_NO_VALUE = ["na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "\N{EN DASH}", "\N{EM DASH}", "?", "*", "tbd"]


@dataclass(frozen=True)
class Column:
    header: str
    values: pl.Series  # trimmed; null for an empty cell
    codes: Ints  # each row's place among the values
    source: Ints

    @classmethod
    def of(cls, header: str, cells: pl.Series, source: Ints, plain: bool = False) -> Self:
        """A `plain` column has no spelling to work out, so finding its distinct values would not pay."""
        if plain or cells.to_frame().select(pl.all().approx_n_unique()).item() > len(cells) / 2:
            values, codes = cells, np.arange(len(cells), dtype=np.int32)
        else:
            values = cells.drop_nulls().unique()
            codes = (
                cells.cast(pl.Enum(values)).to_physical().cast(pl.Int32).fill_null(len(values)).to_numpy(writable=True)
            )
            values = values.extend_constant(None, 1)
        if not _is_ascii(values):
            values = values.str.normalize("NFC").str.replace_all("\N{NO-BREAK SPACE}", " ", literal=True)
        return cls(header, values.str.strip_chars().replace("", None).alias("value"), codes, source)

    def __getitem__(self, rows: Bools) -> Self:
        return self if rows.all() else replace(self, codes=self.codes[rows], source=self.source[rows])

    @cached_property
    def words(self) -> pl.Series:
        """The values of a column that holds no ids: in plain lower case, and null where they say there is none."""
        words = (self.values if _is_ascii(self.values) else self.values.str.normalize("NFKC")).str.to_lowercase()
        return evaluate(words, pl.when(~VALUE.is_in(_NO_VALUE)).then(VALUE))

    @property
    def given(self) -> Bools:
        return ~self.rows(self.values.is_null())

    def spread(self, cells: Cells) -> Cells:
        """From a cell for each value, one for each row."""
        in_order = len(self.codes) == len(cells) and (self.codes[1:] > self.codes[:-1]).all()
        return cells if in_order else cells[self.codes]

    def labels(self) -> Ints:
        """A number for each row, the same for the same value, and 0 for none."""
        return self.values.rank("dense").fill_null(0).to_numpy().astype(np.int64)[self.codes]

    def rows(self, marked: pl.Series) -> Bools:
        """The rows that hold a marked value."""
        return marked.fill_null(False).to_numpy()[self.codes] if marked.any() else np.zeros(len(self.codes), bool)

    def refuse(self, rows: Bools, expected: str, faults: dict[int, str]) -> None:
        faulty = np.flatnonzero(rows)
        for row, value in zip(faulty.tolist(), self.values.gather(self.codes[faulty]), strict=True):
            faults.setdefault(
                row, f"{self.header} is {'empty' if value is None else quoted(value)}; expected {expected}"
            )

    def stop_at(self, marked: pl.Series, cause: str) -> None:
        """Give up the file if a row holds a marked value."""
        if (rows := self.rows(marked)).any():
            value = self.values[int(self.codes[rows.argmax()])]
            raise Unreadable(f"{self.header} is {quoted(value)}, {cause}", int(self.source[rows.argmax()]))


def _is_ascii(values: pl.Series) -> bool:
    return values.str.len_bytes().sum() == values.str.len_chars().sum()


def evaluate(values: pl.Series, expression: pl.Expr) -> pl.Series:
    """An expression in VALUE."""
    return values.to_frame("value").select(expression.alias("value")).to_series()


def text_cells(values: pl.Series) -> Cells:
    starts = starts_of(values.str.len_bytes().fill_null(0).to_numpy())
    text = Text(starts, np.empty(starts[-1], np.uint8))
    for first in range(0, len(values), _AT_ONCE):
        data = values[first : first + _AT_ONCE].str.join("").cast(pl.Binary).item()
        text.items[starts[first] : starts[first] + len(data)] = np.frombuffer(data, np.uint8)
    return Cells(len(values), kind=values.is_not_null().to_numpy() * np.uint8(TEXT), text=text)


def list_cells(lengths: Ints, items: Cells) -> Cells:
    """A list in every row."""
    return Cells(len(lengths), kind=np.full(len(lengths), LIST, np.uint8), items=Nested(starts_of(lengths), items))


def number_cells(numbers: Floats) -> Cells:
    """NaN is an empty cell."""
    given = ~np.isnan(numbers)
    return Cells(len(numbers), kind=given * np.uint8(NUMBER), number=np.where(given, numbers, 0))
