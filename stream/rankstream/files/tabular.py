"""A sheet's rows to checked events."""

import numpy as np

from rankstream.columns.table import concat, filled
from rankstream.columns.text import Text
from rankstream.compiled import Bools, Floats, Ints
from rankstream.events.cells import TEXT, Cells
from rankstream.events.checking import Checked, check
from rankstream.events.schema import ID_FIELDS, Type
from rankstream.files import dates, names, numbers
from rankstream.files.column import Column, number_cells
from rankstream.files.contents import Contents
from rankstream.files.headers import Layout
from rankstream.files.options import Options
from rankstream.files.outcomes import read_outcome
from rankstream.files.sheets import Sheet

_TEAMS = ("a", "b", "winner", "loser")
_TIMES = ("time", "since", "before")
_TRUTHS = ("home", "neutral", "draw")
_NOT_NUMBERS = {*ID_FIELDS, *_TIMES, *_TRUTHS, "date", "result", "places", "action"}

Columns = dict[str, Column]


def read(sheet: Sheet, contents: Contents, options: Options, now: int, first: int) -> None:
    """Empties the sheet as it goes: its columns are the larger part of the memory in use."""
    by_header = {header: Column.of(header, sheet.columns.pop(header), sheet.source) for header in list(sheet.columns)}
    faulty = np.zeros(len(sheet.source), bool)
    faulty[list(sheet.faults)] = True
    kept = faulty | ~_filler(by_header) if sheet.separator else np.ones(len(faulty), bool)
    row_numbers = np.cumsum(kept, dtype=np.int64) + (first - 1)
    contents.rows = int(kept.sum())

    batches: dict[Type, list[Checked]] = {}
    for layout, rows in zip(sheet.layouts, _shared_out(sheet.layouts, by_header, kept), strict=True):
        columns = {field: by_header[header] for field, header in layout.headers.items()}
        unplayed = rows & ~faulty & _unplayed(columns) if "a" in columns else np.zeros(len(rows), bool)
        contents.unplayed += int(unplayed.sum())
        if not (rows := rows & ~unplayed).any():
            continue
        columns = {field: column[rows] for field, column in columns.items()}
        causes = (sheet.faults[row] for row in np.flatnonzero(faulty & rows).tolist())
        faults = dict(zip(np.flatnonzero(faulty[rows]).tolist(), causes, strict=True))
        fields = _fields(layout, columns, sheet, options, faults)
        _add_defaults(fields, row_numbers[rows], options.board)
        batches.setdefault(layout.kind, []).append(check(layout.kind, fields, sheet.source[rows], now, faults))
        if renamed := [f"{field}={header}" for field, header in layout.headers.items() if field != header]:
            contents.notes.append(f"columns {', '.join(renamed)}")
    for each in batches.values():
        refusals = sorted(refusal for batch in each for refusal in batch.refusals)
        contents.batches.append(Checked(concat([batch.events for batch in each]), refusals))


def _given(column: Column) -> Bools:
    return ~column.rows(column.values.is_null())


def _filler(columns: Columns) -> Bools:
    """Empty rows, and the header again where files were joined."""
    empty = np.logical_and.reduce([~_given(column) for column in columns.values()])
    return empty | np.logical_and.reduce([column.rows(column.values == column.header) for column in columns.values()])


def _shared_out(layouts: list[Layout], by_header: Columns, rows: Bools) -> list[Bools]:
    """Each row goes to the first layout whose leading field it has, and failing that to the first."""
    if len(layouts) == 1:
        return [rows]
    owner = np.argmax([_given(by_header[layout.headers[layout.needed[0]]]) for layout in layouts], axis=0)
    return [rows & (owner == at) for at in range(len(layouts))]


def _unplayed(columns: Columns) -> Bools:
    """Fixtures: two sides and no outcome. An empty `winner` alone is not enough, as it may mean a draw."""
    unplayed = _given(columns["a"]) & _given(columns["b"]) & ("score_a" in columns or "result" in columns)
    for field in ("score_a", "score_b", "result", "winner"):
        if field in columns and unplayed.any():
            unplayed &= columns[field].rows(columns[field].words.is_null())
    return unplayed


def _fields(
    layout: Layout, columns: Columns, sheet: Sheet, options: Options, faults: dict[int, str]
) -> dict[str, Cells]:
    if date := columns.get("date"):
        columns = columns | {"time": dates.joined(date, columns["time"]) if "time" in columns else date}
    numeric = {field: column for field, column in columns.items() if field not in _NOT_NUMBERS}
    mark = options.decimal or numbers.decimal_mark(list(numeric.values()), sheet.separator)

    fields: dict[str, Cells] = {}
    for field, column in columns.items():
        if field in numeric:
            fields[field] = number_cells(numbers.read_numbers(column, mark, faults))
        elif field in _TIMES:
            fields[field] = dates.read_dates(column, options.dates)
        elif field == "teams":
            fields[field] = names.read_teams(column, options.team_separator, faults)
        elif field == "places":
            fields[field] = names.read_places(column, faults)
        elif field in _TEAMS:
            if field in layout.needed[:2]:
                fields[field] = names.read_team(column, options.team_separator)
        elif field in ID_FIELDS or field == "action":
            fields[field] = names.read_names(column)
    if layout.kind == "match":
        derived = {"result": _result(layout, columns, faults), "home": _home(layout, columns, faults)}
        fields |= {field: number_cells(values) for field, values in derived.items() if values is not None}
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


def _add_defaults(fields: dict[str, Cells], row_numbers: Ints, board: str | None) -> None:
    size = len(row_numbers)
    sequence = fields.get("sequence", Cells(size))
    fields["sequence"] = number_cells(np.where(sequence.given, sequence.number, row_numbers))
    boards = fields.get("board", Cells(size))
    if board and (gaps := ~boards.given).any():
        text = filled(boards.text, gaps, Text.of([board])[np.zeros(gaps.sum(), np.int32)])
        fields["board"] = Cells(size, kind=np.full(size, TEXT, np.uint8), text=text)
