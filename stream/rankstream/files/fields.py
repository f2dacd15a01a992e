"""A layout's columns to the cells of the events' fields."""

import numpy as np

from rankstream.compiled import Floats
from rankstream.events.cells import Cells
from rankstream.events.schema import ID_FIELDS
from rankstream.files import dates, names, numbers
from rankstream.files.column import Column, number_cells
from rankstream.files.objects import read_object
from rankstream.files.options import OBJECT_FIELDS, Options
from rankstream.files.outcomes import read_outcome, read_places, read_wins
from rankstream.files.search import Layout

_TEAMS = ("a", "b", "winner", "loser")
_TIMES = ("time", "since", "before")
_NAMES = {*ID_FIELDS, "action", "method", "runner"}
_NUMBERS = {
    *("sequence", "revision", "score", "score_a", "score_b", "weight", "value", "rank", "by", "rating"),
    *("count", "wins", "draws", "losses", "events"),
}

Columns = dict[str, Column]


def read_fields(
    layout: Layout, columns: Columns, separator: str | None, options: Options, faults: dict[int, str]
) -> dict[str, Cells]:
    if date := columns.get("date"):
        columns = columns | {"time": dates.joined(date, columns["time"]) if "time" in columns else date}
    numeric = [each for field, each in columns.items() if field in _NUMBERS or field.startswith(("values", "features"))]
    mark, between = options.decimal or numbers.decimal_mark(numeric, separator), options.team_separator

    fields: dict[str, Cells] = {}
    for field, keyed in _by_field(columns).items():
        column = next(iter(keyed.values()))
        if field in _NUMBERS:
            fields[field] = number_cells(numbers.read_numbers(column, mark, faults))
        elif field in _TIMES:
            fields[field] = dates.read_dates(column, options.dates)
        elif field in OBJECT_FIELDS:
            fields[field] = read_object(field, keyed, mark, faults)
        elif field == "ranking" and "" in keyed:
            fields[field] = names.read_ranking(column, between, faults)
        elif field == "ranking":
            fields[field] = names.read_choices(list(keyed.values()), between)
        elif field == "teams":
            fields[field] = names.read_teams(column, between, faults)
        elif field == "protected":
            fields[field] = names.read_name_list(column, between)
        elif field in ("places", "state"):
            fields[field] = names.read_number_list(column, faults)
        elif field in ("place", "won"):
            fields["place"] = number_cells((read_places if field == "place" else read_wins)(column, faults))
        elif field == "dormant":
            fields[field] = number_cells(numbers.read_truths(column, faults))
        elif field in _TEAMS:
            if field in layout.needed[:2]:
                fields[field] = names.read_team(column, between)
        elif field in _NAMES:
            fields[field] = names.read_names(column)
    if layout.kind == "match":
        derived = {"result": _result(layout, columns, faults), "home": _home(layout, columns, faults)}
        fields |= {field: number_cells(values) for field, values in derived.items() if values is not None}
    return fields


def _by_field(columns: Columns) -> dict[str, Columns]:
    """Each field's columns by what follows the dot, which for most is nothing."""
    fields: dict[str, Columns] = {}
    for name, column in columns.items():
        field, _, key = name.partition(".")
        fields.setdefault(field, {})[key] = column
    return fields


def _result(layout: Layout, columns: Columns, faults: dict[int, str]) -> Floats | None:
    result = None
    for field in ("winner", "result"):
        if field in columns and "a" in columns:
            shares = read_outcome(columns[field], (columns["a"], columns["b"]), layout.marks, field == "winner", faults)
            result = shares if result is None else np.where(np.isnan(shares), result, shares)
    if "draw" in columns:
        drawn = numbers.read_truths(columns["draw"], faults) == 1
        result = np.where(drawn, 0.5, np.nan if result is None else result)
    return result


def _home(layout: Layout, columns: Columns, faults: dict[int, str]) -> Floats | None:
    if "home" in columns:
        return numbers.read_truths(columns["home"], faults)
    if "neutral" in columns:
        return 1 - np.nan_to_num(numbers.read_truths(columns["neutral"], faults))
    return np.ones(len(columns["a"].codes)) if layout.marks[0] == "home" else None
