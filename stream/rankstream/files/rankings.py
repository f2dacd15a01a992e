"""A ranking in a file: what `rate` prints, or any table with a column of names and one of numbers."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
import polars as pl

from rankstream.errors import BadInput
from rankstream.events.form import quoted
from rankstream.files import records
from rankstream.files.column import Column
from rankstream.files.contents import Contents, Unreadable
from rankstream.files.numbers import decimal_mark, read_numbers
from rankstream.files.options import Options
from rankstream.files.search import simplified
from rankstream.files.sources import as_utf8, load

_NAMES = ("entry", "id", "item", "name", "player", "team", "model")
_PLACES = ("rank", "place", "position")
_MERITS = ("rating", "score", "value", "points")

Rows = list[tuple[int, dict[str, str]]]  # each with its line


def read_ranking(path: str, entry: str | None, by: str | None, options: Options) -> dict[str, float]:
    """Each entry's merit, where higher is better. `entry` and `by` are headers, and are guessed if None."""
    try:
        rows, separator = _rows(as_utf8(load(path), options.encoding))
        rows = [(line, row) for line, row in rows if not options.board or row.get("board") in (None, options.board)]
        if not rows:
            raise Unreadable("it has no entries" + (f" on the board {quoted(options.board)}" if options.board else ""))
        return _merits(rows, entry, by, options, separator)
    except Unreadable as error:
        place = Contents(name="standard input" if path == "-" else path).place(error.source)
        raise BadInput(f"{place}: {error}") from None


def _rows(data: bytes) -> tuple[Rows, str | None]:
    if data.lstrip().startswith((b"{", b"[")):
        found = records.split(data)
        texts = zip(found.source.tolist(), found.texts, strict=True)
        return [(line, row) for line, text in texts for row in _entries(line, bytes(text))], None
    text = data.decode().lstrip("\n")
    separator = max(",;\t|", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        headers = [header.strip() for header in next(reader, [])]
        return [(reader.line_num, dict(zip(headers, row, strict=False))) for row in reader if any(row)], separator
    except csv.Error as error:
        raise Unreadable(str(error), reader.line_num) from None


def _entries(line: int, text: bytes) -> list[dict[str, str]]:
    """Those of a leaderboard record; any other object is one itself."""
    try:
        record = msgspec.json.decode(text, type=dict[str, Any])
        entries = msgspec.convert(record.get("entries", [record]), list[dict[str, Any]])
    except records.MALFORMED as error:
        raise Unreadable(f"this is neither a leaderboard nor an entry: {error}", line) from None
    board = {"board": record.get("board")}
    return [{key: str(value) for key, value in (each | board).items() if value is not None} for each in entries]


def _merits(rows: Rows, entry: str | None, by: str | None, options: Options, separator: str | None) -> dict[str, float]:
    headers, lines = list(dict.fromkeys(key for _, row in rows for key in row)), np.array([line for line, _ in rows])

    def column(header: str) -> Column:
        return Column.of(header, pl.Series([row.get(header) for _, row in rows], dtype=pl.String), lines)

    texts = [header for header in headers if simplified(header) not in _PLACES]
    names = column(_header("--entry", entry, _NAMES, headers, texts[:1]))
    others = [header for header in headers if header != names.header]
    numbers = column(_header("--by", by, _PLACES + _MERITS, headers, others))
    faults: dict[int, str] = {}
    merit = read_numbers(numbers, options.decimal or decimal_mark([numbers], separator), faults)
    if faults:
        raise Unreadable(faults[min(faults)], int(lines[min(faults)]))

    merits: dict[str, float] = {}
    sign = -1 if simplified(numbers.header) in _PLACES else 1
    for line, name, value in zip(lines.tolist(), names.values.gather(names.codes), merit.tolist(), strict=True):
        if name is None:
            raise Unreadable(f"{names.header} is empty; expected a name", line)
        if name in merits:
            raise Unreadable(f"{quoted(name)} is listed twice; if the file has several boards, give --board", line)
        merits[name] = sign * value
    return {name: value for name, value in merits.items() if not np.isnan(value)}


def _header(flag: str, chosen: str | None, usual: Sequence[str], headers: list[str], spare: list[str]) -> str:
    """The chosen one; or else one of the usual; or else the only spare one."""
    simple = {simplified(header): header for header in reversed(headers)}
    if chosen in headers:
        return chosen
    if found := [simple[name] for name in ([simplified(chosen)] if chosen else usual) if name in simple]:
        return found[0]
    if not chosen and len(spare) == 1:
        return spare[0]
    cause = f"{flag}: there is no column {quoted(chosen)}" if chosen else f"name a column with {flag} HEADER"
    raise Unreadable(f"{cause}; the headers are {', '.join(map(quoted, headers[:50]))}")
