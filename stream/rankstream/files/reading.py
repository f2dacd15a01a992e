"""Files to checked events: each file's format is known from its first bytes, so standard input needs no flag."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from rankstream.errors import BadInput
from rankstream.events.defaults import with_content_ids
from rankstream.files import records
from rankstream.files.contents import Contents, Unreadable
from rankstream.files.lookalikes import lookalikes
from rankstream.files.options import Options

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


def read_files(paths: Sequence[str | Path], options: Options, now: int, occasion: int = 0) -> Iterator[Contents]:
    """Each file's events, all with ids. `-` is standard input.

    Undated rows without ids are the same events in two readings only if `occasion` is the same.
    """
    rows = 0
    for index, path in enumerate(paths):
        contents = Contents(name="standard input" if path == "-" else str(path))
        try:
            _read(Path(path), _load(path), contents, options, now, first=rows + 1)
        except Unreadable as error:
            raise BadInput(f"{contents.place(error.source)}: {error}") from None
        contents.batches = [
            batch._replace(events=with_content_ids(batch.events, occasion + index)) for batch in contents.batches
        ]
        contents.notes += [note for batch in contents.batches for note in lookalikes(batch.events)]
        rows += contents.rows
        yield contents


def _load(path: str | Path) -> bytes:
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Unreadable(f"the gzip data is damaged: {error}") from None
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from None


def _read(path: Path, data: bytes, contents: Contents, options: Options, now: int, first: int) -> None:
    """`first` is the number of the file's first row."""
    found = None
    if not (parquet := data.startswith(b"PAR1") and b"\0" in data[:1024]):
        data = _as_utf8(data, options.encoding)
        if not re.search(rb"\S", data):
            raise Unreadable("it is empty")
        if re.match(rb"\s*(\{|\[\s*[{\]])", data) or _JSON_SUFFIXES & set(map(str.lower, path.suffixes[-2:])):
            found = records.split(data)
            contents.unit = found.unit
            if records.in_own_fields(found, options):
                return records.read(found, contents, options, now, first)

    # Only tables need polars, which takes a fifth of a second to import.
    from rankstream.files import delimited, sheets, tabular

    if parquet:
        contents.unit = "row"
        sheet = sheets.of_parquet(data, options)
    else:
        sheet = sheets.of_records(found, options) if found else delimited.split(data, options)
    del data, found
    return tabular.read(sheet, contents, options, now, first)


def _as_utf8(data: bytes, encoding: str) -> bytes:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().encode()
    except LookupError:
        raise BadInput(f"--encoding {encoding} is not a known text encoding") from None
    except UnicodeError as error:
        raise Unreadable(
            f"it is not {encoding.removesuffix('-sig').upper()} text; save it as UTF-8 CSV, or give --encoding",
            data.count(b"\n", 0, getattr(error, "start", 0)) + 1,
        ) from None
