"""A sheet's rows to checked events."""

import numpy as np

from rankstream.columns.table import concat, filled
from rankstream.columns.text import Text
from rankstream.compiled import Bools, Ints
from rankstream.events.cells import TEXT, Cells
from rankstream.events.checking import Checked, check
from rankstream.events.schema import Type
from rankstream.files.column import Column, number_cells
from rankstream.files.contents import Contents
from rankstream.files.fields import Columns, read_fields
from rankstream.files.gathering import Draft, gathered
from rankstream.files.numbers import holds_numbers
from rankstream.files.options import Options
from rankstream.files.search import Layout
from rankstream.files.sheets import Sheet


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
        fields, at, faults = _draft(layout, columns, rows, sheet, options, contents.notes)
        _add_defaults(fields, row_numbers[at], options)
        batches.setdefault(layout.kind, []).append(check(layout.kind, fields, sheet.source[at], now, faults))
    # Commands come last, since a fold or a freeze needs its events.
    for _, each in sorted(batches.items(), key=lambda batch: batch[0] == "command"):
        refusals = sorted(refusal for batch in each for refusal in batch.refusals)
        contents.batches.append(Checked(concat([batch.events for batch in each]), refusals))


def _filler(columns: Columns) -> Bools:
    """Empty rows, and the header again where files were joined."""
    empty = np.logical_and.reduce([~column.given for column in columns.values()])
    return empty | np.logical_and.reduce([column.rows(column.values == column.header) for column in columns.values()])


def _shared_out(layouts: list[Layout], by_header: Columns, rows: Bools) -> list[Bools]:
    """Each row goes to the first layout whose leading field it has, and failing that to the first."""
    if len(layouts) == 1:
        return [rows]
    owner = np.argmax([by_header[layout.headers[layout.needed[0]]].given for layout in layouts], axis=0)
    return [rows & (owner == at) for at in range(len(layouts))]


def _unplayed(columns: Columns) -> Bools:
    """Fixtures: two sides and no outcome. An empty `winner` alone is not enough, as it may mean a draw."""
    unplayed = columns["a"].given & columns["b"].given & ("score_a" in columns or "result" in columns)
    for field in ("score_a", "score_b", "result", "winner"):
        if field in columns and unplayed.any():
            unplayed &= columns[field].rows(columns[field].words.is_null())
    return unplayed


def _draft(layout: Layout, columns: Columns, rows: Bools, sheet: Sheet, options: Options, notes: list[str]) -> Draft:
    places = np.flatnonzero(rows)
    spoiled = [row for row in sheet.faults if rows[row]]
    faults = dict(zip(np.searchsorted(places, spoiled).tolist(), map(sheet.faults.__getitem__, spoiled), strict=True))
    columns = {field: column[rows] for field, column in columns.items()}
    for field in layout.tentative:
        if not holds_numbers(columns[field]):
            del columns[field]
    if renamed := [f"{field}={column.header}" for field, column in columns.items() if field != column.header]:
        notes.append(f"columns {', '.join(renamed)}")
    fields = read_fields(layout, columns, sheet.separator, options, faults)
    return gathered(Draft(fields, places, faults), columns, notes)


def _add_defaults(fields: dict[str, Cells], row_numbers: Ints, options: Options) -> None:
    size = len(row_numbers)
    sequence = fields.get("sequence", Cells(size))
    fields["sequence"] = number_cells(np.where(sequence.given, sequence.number, row_numbers))
    for field, default in (("board", options.board), ("action", "start" if options.starting else None)):
        cells = fields.get(field, Cells(size))
        if default and (gaps := ~cells.given).any():
            text = filled(cells.text, gaps, Text.of([default])[np.zeros(gaps.sum(), np.int32)])
            fields[field] = Cells(size, kind=np.full(size, TEXT, np.uint8), text=text)
