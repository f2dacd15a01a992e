"""A table of text, which is what every format but the events' own JSON becomes."""

import io
from itertools import chain, repeat
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl

from rankstream.compiled import Ints
from rankstream.files.contents import Unreadable
from rankstream.files.headers import required_layouts
from rankstream.files.options import Options
from rankstream.files.records import MALFORMED, OBJECT, Records
from rankstream.files.search import Layout


class Sheet(NamedTuple):
    layouts: list[Layout]
    columns: dict[str, pl.Series]  # by header; only those that the layouts use
    source: Ints
    faults: dict[int, str]  # by row
    separator: str | None = None


def used(layouts: list[Layout]) -> list[str]:
    return list(dict.fromkeys(header for layout in layouts for header in layout.headers.values()))


def of_parquet(data: bytes, options: Options) -> Sheet:
    try:
        layouts = required_layouts(list(pl.read_parquet_schema(io.BytesIO(data))), options)
        frame = pl.read_parquet(io.BytesIO(data), columns=used(layouts))
        columns = {column.name: _spelled(column) for column in frame}
    except (pl.exceptions.PolarsError, OSError) as error:
        raise Unreadable(f"the Parquet data cannot be read: {str(error).splitlines()[0]}") from None
    return Sheet(layouts, columns, np.arange(len(frame)) + 1, {})


def of_rows(rows: list[dict[str, str | None]], options: Options) -> Sheet:
    layouts = required_layouts(list(dict.fromkeys(chain.from_iterable(rows))), options)
    columns = {key: pl.Series([row.get(key) for row in rows], dtype=pl.String) for key in used(layouts)}
    return Sheet(layouts, columns, np.arange(len(rows)) + 1, {})


def _spelled(column: pl.Series) -> pl.Series:
    if not column.dtype.is_nested():
        return column.cast(pl.String)
    objects = column.to_frame("v").to_struct().struct.json_encode()
    return objects.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None)


def of_records(records: Records, options: Options) -> Sheet:
    objects: list[dict[str, msgspec.Raw]] = []
    faults: dict[int, str] = {}
    left = iter(records.texts)
    while len(objects) < len(records.texts):
        try:
            objects.extend(map(OBJECT.decode, left))
        except MALFORMED as error:
            faults[len(objects)] = str(error) if "JSON" in str(error) else f"this is not a JSON object: {error}"
            objects.append({})
    layouts = required_layouts(list(dict.fromkeys(chain.from_iterable(objects))), options)
    columns = {key: _values(objects, key) for key in used(layouts)}
    return Sheet(layouts, columns, records.source, faults)


def _values(objects: list[dict[str, msgspec.Raw]], key: str) -> pl.Series:
    """Strings as their text, and anything else as its JSON, so that no id is rounded as a number."""
    raw = map(dict.get, objects, repeat(key), repeat(b"null"))
    json = pl.lit(pl.Series(list(map(bytes, raw)), dtype=pl.Binary).cast(pl.String))
    text = pl.when(json.str.starts_with('"')).then(json.str.json_path_match("$")).when(json != "null").then(json)
    return pl.select(text).to_series()
