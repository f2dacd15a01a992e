"""A sheet's rows to checked events."""

from collections.abc import Iterator

import numpy as np

from rankstream.columns.table import filled
from rankstream.columns.text import Text
from rankstream.compiled import Bools, Ints
from rankstream.events.cells import TEXT, Cells
from rankstream.events.checking import Checked, check
from rankstream.events.schema import ID_FIELDS, Type
from rankstream.files.column import Column, number_cells
from rankstream.files.contents import Contents
from rankstream.files.fields import Columns, read_fields
from rankstream.files.gathering import Draft, gathered
from rankstream.files.numbers import holds_numbers
from rankstream.files.options import Options
from rankstream.files.search import Layout
from rankstream.files.sheets import Sheet

_AT_ONCE = 1 << 15  # events; what checking them needs in passing then stays small, and in the processor's cache


def read(sheet: Sheet, contents: Contents, options: Options, now: int, first: int) -> None:
    drafts, kept = _drafts(sheet, contents, options)
    contents.batches = _checked(drafts, sheet.source, np.cumsum(kept, dtype=np.int64) + (first - 1), options, now)


def _checked(
    drafts: dict[Type, list[Draft]], source: Ints, row_numbers: Ints, options: Options, now: int
) -> Iterator[Checked]:
    # Commands come last, since a fold or a freeze needs its events.
    for kind in sorted(drafts, key=lambda kind: kind == "command"):
        for fields, rows, faults in (piece for draft in drafts.pop(kind) for piece in draft.pieces(_AT_ONCE)):
            _add_defaults(fields, row_numbers[rows], options)
            yield check(kind, fields, source[rows], now, faults)


def _drafts(sheet: Sheet, contents: Contents, options: Options) -> tuple[dict[Type, list[Draft]], Bools]:
    """And which rows count. It empties the sheet as it goes: its columns are the larger part of the memory in use."""
    names = {header for layout in sheet.layouts for field, header in layout.headers.items() if _is_name(field, layout)}
    by_header = {
        each: Column.of(each, sheet.columns.pop(each), sheet.source, each in names) for each in [*sheet.columns]
    }
    faulty = np.zeros(len(sheet.source), bool)
    faulty[list(sheet.faults)] = True
    kept = faulty | ~_filler(by_header) if sheet.separator else np.ones(len(faulty), bool)
    contents.rows = int(kept.sum())

    drafts: dict[Type, list[Draft]] = {}
    for layout, rows in zip(sheet.layouts, _shared_out(sheet.layouts, by_header, kept), strict=True):
        columns = {field: by_header[header] for field, header in layout.headers.items()}
        unplayed = rows & ~faulty & _unplayed(columns) if "a" in columns else np.zeros(len(rows), bool)
        contents.unplayed += int(unplayed.sum())
        if (rows := rows & ~unplayed).any():
            drafts.setdefault(layout.kind, []).append(_draft(layout, columns, rows, sheet, options, contents.notes))
    return drafts, kept


def _is_name(field: str, layout: Layout) -> bool:
    """Beside a and b, `winner` may be a word."""
    return field in ID_FIELDS and (field != "winner" or "loser" in layout.headers)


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
    for field in _players_own(layout, columns, options):
        cure = f"; if it is the match's, give --column weight={columns[field].header}" * (field == "weight")
        notes.append(f"{columns.pop(field).header} is ignored, since it may be a player's own{cure}")
    if renamed := [f"{field}={column.header}" for field, column in columns.items() if field != column.header]:
        notes.append(f"columns {', '.join(renamed)}")
    fields = read_fields(layout, columns, sheet.separator, options, faults)
    return gathered(Draft(fields, places, faults), columns, notes)


def _players_own(layout: Layout, columns: Columns, options: Options) -> list[str]:
    """The fields whose columns may hold a boxer's weight, or a team's count of games."""
    if layout.kind != "match":
        return []
    own_format = layout.headers.get("a") == "a" or "teams" in layout.headers
    meant = own_format or "weight" in options.columns or options.methods.get("matches") == "pagerank"
    doubtful = {"weight": not meant, "played": "played" in columns and holds_numbers(columns["played"])}
    return [field for field, doubt in doubtful.items() if doubt and field in columns]


def _add_defaults(fields: dict[str, Cells], row_numbers: Ints, options: Options) -> None:
    size = len(row_numbers)
    sequence = fields.get("sequence", Cells(size))
    fields["sequence"] = number_cells(np.where(sequence.given, sequence.number, row_numbers))
    for field, default in (("board", options.board), ("action", "start" if options.starting else None)):
        cells = fields.get(field, Cells(size))
        if default and (gaps := ~cells.given).any():
            text = filled(cells.text, gaps, Text.of([default])[np.zeros(gaps.sum(), np.int32)])
            fields[field] = Cells(size, kind=np.full(size, TEXT, np.uint8), text=text)
