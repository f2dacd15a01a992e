"""CSV and its kin: finding the header and the separator, and the line on which each row starts."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from rankstream.compiled import Ints
from rankstream.files.contents import Unreadable
from rankstream.files.headers import layouts, recognised, required_layouts
from rankstream.files.options import Options
from rankstream.files.search import simplified
from rankstream.files.sheets import Sheet, used

_SEPARATORS = ",;\t|"
_TITLE_LINES = 30
_LONGEST_HEADER = 100_000  # bytes; the csv module refuses more
# Graphs are handed round as pairs of numbers with no header, which two numbers cannot be.
_BARE_LINKS = re.compile(rb"(?P<comments>(?:[#%].*\n)*)\d+(?P<separator>[,;\t ])\d+(?P<weight>(?P=separator)[\d.]+)?\n")


class _Header(NamedTuple):
    names: list[str]
    separator: str
    line: int
    text: str


def split(data: bytes, options: Options) -> Sheet:
    """`data` is UTF-8 whose lines end in a line feed."""
    header = _find_header(data, options)
    found = required_layouts(header.names, options)
    return _sheet(data, header, used(found))._replace(layouts=found)


def whole(data: bytes, usual: Collection[str]) -> Sheet:
    """Every column of a table that need not hold events.

    Its header is the first line of several cells that has a `usual` one; or else the first of several cells.
    """
    tried = [header for header in _headers(data) if header.names]
    if not tried:
        return Sheet([], {}, np.arange(0), {})
    wide = [header for header in tried if len(header.names) > 1]
    known = [header for header in wide if any(simplified(name) in usual for name in header.names)]
    header = min(known or wide or tried, key=lambda header: (header.line, -len(header.names)))
    return _sheet(data, header, header.names)


def _sheet(data: bytes, header: _Header, wanted: list[str]) -> Sheet:
    separator = header.separator
    if f"{separator} " in header.text:
        # polars takes a quote for one only at the very start of a cell.
        data = data.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    places = {name: str(header.names.index(name)) for name in wanted}
    beyond = str(len(header.names))
    try:
        frame = (
            pl.scan_csv(
                data,
                has_header=False,
                separator=separator,
                skip_lines=header.line,
                schema={str(place): pl.String for place in range(len(header.names) + 1)},
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
                raise_if_empty=False,
            )
            .select(*places.values(), pl.col(beyond).str.strip_chars() != "")
            .collect()
        )
    except pl.exceptions.ComputeError:
        raise Unreadable(
            'a quote (") is out of place; put the whole cell in quotes, and double each quote inside it',
            _line_of_stray_quote(data, header),
        ) from None
    too_long = f"the row has more cells than the header's {beyond}; put quotes around a cell that holds {separator!r}"
    return Sheet(
        [],
        {name: frame[place] for name, place in places.items()},
        _lines(data, header, len(frame)),
        dict.fromkeys(frame[beyond].arg_true().to_list(), too_long),
        separator,
    )


def _find_header(data: bytes, options: Options) -> _Header:
    """The first line that names the columns of an event; or else, for the message, the one that comes nearest."""
    if options.methods.get("matches") == "pagerank" and (links := _BARE_LINKS.match(data)):
        names = ["source", "target", "weight"][: 3 if links["weight"] else 2]
        return _Header(names, links["separator"].decode(), links["comments"].count(b"\n"), "")
    tried = []
    for header in _headers(data):
        if layouts(header.names, options):
            return header
        tried.append(header)
    return max(tried, key=lambda header: (recognised(header.names, options), len(header.names)))


def _headers(data: bytes) -> Iterator[_Header]:
    """Each of the first lines, split by each separator that it has."""
    for line, raw in enumerate(islice(io.BytesIO(data), _TITLE_LINES), 1):
        text = raw[:_LONGEST_HEADER].decode(errors="ignore")
        for separator in [each for each in _SEPARATORS if each in text] or [","]:
            names = [name.strip() for name in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
            while names and not names[-1]:
                names.pop()
            yield _Header(names, separator, line, text)


def _body(data: bytes, header: _Header) -> int:
    return sum(map(len, islice(io.BytesIO(data), header.line)))


def _lines(data: bytes, header: _Header, rows: int) -> Ints:
    """A line break between quotes does not start a row."""
    if b'"' not in data or data.count(b"\n") + (not data.endswith(b"\n")) == header.line + rows:
        return np.arange(header.line + 1, header.line + 1 + rows)
    body = np.frombuffer(data, np.uint8)[_body(data, header) - 1 :]
    quotes_before = np.searchsorted(np.flatnonzero(body == ord('"')), np.flatnonzero(body == ord("\n")))
    return np.flatnonzero(quotes_before % 2 == 0)[:rows] + header.line + 1


def _line_of_stray_quote(data: bytes, header: _Header) -> int:
    end = re.escape(header.separator) + r"\n"
    cell = rf'(?:"[^"]*+")++|[^"{end}](?:[^"{end}]|"[^"{end}]*+")*+|'
    sound = re.compile(rf"(?:(?:{cell})[{end}])*+".encode()).match(data, _body(data, header))
    return data.count(b"\n", 0, sound.end() if sound else 0) + 1
