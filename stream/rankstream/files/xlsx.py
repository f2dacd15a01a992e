"""Spreadsheets. Each sheet is read as the CSV that it would be saved as."""

import csv
import io
from collections.abc import Iterable

from rankstream.events.form import quoted
from rankstream.files import delimited
from rankstream.files.contents import Unreadable, missing_extra
from rankstream.files.options import Options
from rankstream.files.sheets import Sheet


def first_sheet(data: bytes, options: Options, notes: list[str]) -> Sheet:
    """The first visible one whose headers fit."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ImportError:
        raise missing_extra("a spreadsheet", "xlsx") from None
    faults = []
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            try:
                sheet = delimited.split(_as_csv(rows), options)
            except Unreadable as fault:
                faults.append(fault)
            else:
                if len(names) > 1:
                    notes.append(f"of {len(names)} sheets, only {quoted(name)} is read")
                return sheet
    except CalamineError as error:
        raise Unreadable(f"it is a zip file, but not a spreadsheet that can be read: {error}") from None
    raise faults[0] if faults else Unreadable("it is empty")


def _as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_spelled, row) for row in rows)
    return text.getvalue().encode() or b"\n"


def _spelled(cell: object) -> str:
    """Every number is stored as a float, the id 7 too. A line break would put the rows' numbers out."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).splitlines())
