"""Ids in cells, and lists of them: a team, the teams of a race, or a ballot."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from rankstream.columns.arrays import starts_of
from rankstream.columns.table import Nested, concat
from rankstream.events.cells import LIST, Cells
from rankstream.files.column import VALUE, Column, evaluate, list_cells, number_cells, text_cells

# A list is written as JSON, or as Python prints it. No separator is assumed, since "Command R+" is one name.
NUMERAL = r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
ITEM = rf""""(?:[^"\\]|\\.)*"|'[^']*'|{NUMERAL}"""


def _list_of(item: str) -> str:
    return rf"\[\s*(?:(?:{item})\s*(?:,\s*(?:{item})\s*)*)?\]"


_ITEM_OR_LIST = f"{ITEM}|{_list_of(ITEM)}"


def read_names(column: Column) -> Cells:
    return column.spread(text_cells(column.values))


def read_team(column: Column, separator: str | None) -> Cells:
    return column.spread(_team(column.values, separator))


def read_teams(column: Column, separator: str | None, faults: dict[int, str]) -> Cells:
    lists = _lists(column.values, _ITEM_OR_LIST)
    column.refuse(column.rows(column.values.is_not_null() & lists.is_null()), 'a list such as ["ann", "bob"]', faults)
    return _with_lists(Cells(len(lists)), lists, lambda teams: _team(teams, separator))[column.codes]


def read_number_list(column: Column, faults: dict[int, str]) -> Cells:
    lists = _lists(column.values, NUMERAL)
    column.refuse(column.rows(column.values.is_not_null() & lists.is_null()), "a list such as [1, 2]", faults)
    cells = _with_lists(Cells(len(lists)), lists, lambda places: number_cells(places.cast(pl.Float64).to_numpy()))
    return cells[column.codes]


def read_name_list(column: Column, separator: str | None) -> Cells:
    """One name alone is a list of one."""
    lists = _lists(column.values, ITEM).fill_null(_split(column.values, separator))
    return _with_lists(Cells(len(lists)), lists, text_cells)[column.codes]


def read_ranking(column: Column, separator: str | None, faults: dict[int, str]) -> Cells:
    """A list, or "A > B = C"."""
    values, separator = column.values, separator or ">"
    lists, bracketed = _lists(values, _ITEM_OR_LIST), values.str.starts_with("[")
    if not (bracketed.any() or values.str.contains(separator, literal=True).any()):
        column.stop_at(
            values.is_not_null(),
            'and no row lists several items; write A > B = C or ["A", "B"], or give --team-separator',
        )
    column.refuse(column.rows(bracketed & lists.is_null()), 'a list such as ["A", ["B", "C"]]', faults)
    # A form ends its list with the separator.
    written = _split(values.str.strip_suffix(separator), separator)
    tie = "=" if separator == ">" and not bracketed.any() else None
    return _with_lists(Cells(len(lists)), lists.fill_null(written), lambda tied: _team(tied, tie))[column.codes]


def read_choices(columns: Sequence[Column], separator: str | None) -> Cells:
    """A ranking from a column for each place. An empty cell is passed over."""
    given = np.stack([column.given for column in columns], axis=1)
    row, place = np.nonzero(given)
    choices = concat([read_team(column, separator) for column in columns])
    return list_cells(given.sum(axis=1), choices[place * len(given) + row])


def unquoted(item: pl.Expr) -> pl.Expr:
    escaped = item.str.json_path_match("$").fill_null("")
    return pl.when(item.str.starts_with('"')).then(escaped).otherwise(item.str.strip_chars("'"))


def _split(values: pl.Series, separator: str | None) -> pl.Series:
    items = VALUE.str.split(separator).list.eval(pl.element().str.strip_chars()) if separator else pl.concat_list(VALUE)
    return evaluate(values, pl.when(VALUE.is_not_null()).then(items))


def _team(values: pl.Series, separator: str | None) -> Cells:
    if not separator and not values.str.starts_with("[").any():
        return text_cells(values)
    lists = _lists(values, ITEM)
    if separator:
        several = evaluate(values, pl.when(VALUE.str.contains(separator, literal=True)).then(VALUE))
        lists = lists.fill_null(_split(several, separator))
    return _with_lists(text_cells(evaluate(values, pl.when(lists.is_null()).then(VALUE))), lists, text_cells)


def _lists(values: pl.Series, item: str) -> pl.Series:
    """The items of each value that is a list; null for the rest."""
    if not values.str.starts_with("[").any():
        return pl.Series(dtype=pl.List(pl.String)).extend_constant(None, len(values))
    items = VALUE.str.slice(1).str.extract_all(item).list.eval(unquoted(pl.element()))
    return evaluate(values, pl.when(VALUE.str.contains(f"^{_list_of(item)}$")).then(items))


def _with_lists(cells: Cells, lists: pl.Series, read_items: Callable[[pl.Series], Cells]) -> Cells:
    lengths = lists.list.len().fill_null(0)
    items = read_items(lists.filter(lengths > 0).explode())
    kind = np.where(lists.is_not_null().to_numpy(), np.uint8(LIST), cells.kind)
    return cells.replace(kind=kind, items=Nested(starts_of(lengths.to_numpy()), items))
