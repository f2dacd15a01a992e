"""Ids in cells, and lists of them: a team, or the teams of a race."""

from collections.abc import Callable

import numpy as np
import polars as pl

from rankstream.columns.arrays import starts_of
from rankstream.columns.table import Nested
from rankstream.events.cells import LIST, Cells
from rankstream.files.column import VALUE, Column, evaluate, number_cells, text_cells

# A list is written as JSON, or as Python prints it. No separator is assumed, since "Command R+" is one name.
_ITEM = r""""(?:[^"\\]|\\.)*"|'[^']*'|-?\d+(?:\.\d+)?"""


def _list_of(item: str) -> str:
    return rf"\[\s*(?:(?:{item})\s*(?:,\s*(?:{item})\s*)*)?\]"


_ITEM_OR_LIST = f"{_ITEM}|{_list_of(_ITEM)}"


def read_names(column: Column) -> Cells:
    return text_cells(column.values)[column.codes]


def read_team(column: Column, separator: str | None) -> Cells:
    return _team(column.values, separator)[column.codes]


def read_teams(column: Column, separator: str | None, faults: dict[int, str]) -> Cells:
    lists = _lists(column.values, _ITEM_OR_LIST)
    column.refuse(column.rows(column.values.is_not_null() & lists.is_null()), 'a list such as ["ann", "bob"]', faults)
    return _with_lists(Cells(len(lists)), lists, lambda teams: _team(teams, separator))[column.codes]


def read_places(column: Column, faults: dict[int, str]) -> Cells:
    lists = _lists(column.values, r"-?\d+(?:\.\d+)?")
    column.refuse(column.rows(column.values.is_not_null() & lists.is_null()), "a list such as [1, 2]", faults)
    cells = _with_lists(Cells(len(lists)), lists, lambda places: number_cells(places.cast(pl.Float64).to_numpy()))
    return cells[column.codes]


def _team(values: pl.Series, separator: str | None) -> Cells:
    lists = _lists(values, _ITEM)
    if separator:
        members = VALUE.str.split(separator).list.eval(pl.element().str.strip_chars())
        lists = lists.fill_null(evaluate(values, pl.when(VALUE.str.contains(separator, literal=True)).then(members)))
    if lists.is_null().all():
        return text_cells(values)
    return _with_lists(text_cells(evaluate(values, pl.when(lists.is_null()).then(VALUE))), lists, text_cells)


def _lists(values: pl.Series, item: str) -> pl.Series:
    """The items of each value that is a list; null for the rest."""
    if not values.str.starts_with("[").any():
        return pl.Series(dtype=pl.List(pl.String)).extend_constant(None, len(values))
    each = pl.element()
    unquoted = (
        pl.when(each.str.starts_with('"'))
        .then(each.str.json_path_match("$").fill_null(""))
        .otherwise(each.str.strip_chars("'"))
    )
    items = VALUE.str.slice(1).str.extract_all(item).list.eval(unquoted)
    return evaluate(values, pl.when(VALUE.str.contains(f"^{_list_of(item)}$")).then(items))


def _with_lists(cells: Cells, lists: pl.Series, read_items: Callable[[pl.Series], Cells]) -> Cells:
    lengths = lists.list.len().fill_null(0)
    items = read_items(lists.filter(lengths > 0).explode())
    kind = np.where(lists.is_not_null().to_numpy(), np.uint8(LIST), cells.kind)
    return cells.replace(kind=kind, items=Nested(starts_of(lengths.to_numpy()), items))
