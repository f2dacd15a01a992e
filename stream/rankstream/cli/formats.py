"""Results as a table for people, or as JSON Lines or CSV for programs."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from rich.cells import cell_len

from rankstream.cli.terminal import counted, printable
from rankstream.outputs import Leaderboard

Row = dict[str, Any]

_FORMULA = re.compile(r"(?!-\d+$)(\s*[=+\-@]|[\t\r])")


def rows_of(records: Iterable[msgspec.Struct], **first: str) -> list[Row]:
    return [first | msgspec.structs.asdict(record) for record in records]


def write_json(records: Iterable[Any]) -> None:
    sys.stdout.write(msgspec.json.Encoder().encode_lines(list(records)).decode())


def write_csv(rows: Sequence[Row]) -> None:
    if rows:
        fields, writer = _fields(rows), csv.writer(sys.stdout, lineterminator="\n")
        shown = printable if sys.stdout.isatty() else str
        writer.writerow(fields)
        for row in rows:
            writer.writerow(_inert(shown(each)) if isinstance(each, str) else each for each in map(row.get, fields))


def table(rows: Sequence[Row], decimals: int = 3) -> str:
    columns = []
    for field in _fields(rows):
        cells = [field, *(_shown(row[field], decimals) for row in rows)]
        widths = list(map(cell_len, cells))
        widest, left = max(widths), isinstance(rows[0][field], str)
        pads = (" " * (widest - width) for width in widths)
        columns.append([cell + pad if left else pad + cell for cell, pad in zip(cells, pads, strict=True)])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def leaderboard_table(board: Leaderboard) -> str:
    size = counted(board.size, "entry", "entries")
    facts = [
        board.method,
        counted(board.events, "event"),
        size if len(board.entries) == board.size else f"top {len(board.entries):,} of {size}",
        *([f"as of {board.as_of[:19].rstrip('Z').replace('T', ' ').removesuffix(' 00:00:00')}"] if board.as_of else []),
    ]
    entries = table(rows_of(board.entries), decimals=1 if board.kind == "matches" else 3)
    return f"{printable(board.board)}: {', '.join(facts)}\n{entries}".rstrip()


def _fields(rows: Sequence[Row]) -> list[str]:
    """Without those that no row has, such as the wins of reviewed items."""
    return [field for field in (rows[0] if rows else ()) if any(row[field] is not None for row in rows)]


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that looks like a formula, unless it starts with an apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def _shown(value: Any, decimals: int) -> str:
    if isinstance(value, float):
        return f"{value:z.{decimals}f}"
    return "" if value is None else printable(str(value))
