"""Fields that hold an object, such as `features`: written whole in a cell, or with a column for each key."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from rankstream.columns.table import concat
from rankstream.events.cells import LIST, Cells
from rankstream.files.column import VALUE, Column, evaluate, list_cells, number_cells, text_cells
from rankstream.files.names import ITEM, NUMERAL, unquoted
from rankstream.files.numbers import read_numbers
from rankstream.files.options import DecimalMark


def read_object(field: str, columns: Mapping[str, Column], mark: DecimalMark | None, faults: dict[int, str]) -> Cells:
    """`columns` are by key. The values of `tags` are text, and all others are numbers."""
    dtype, pieces = pl.String() if field == "tags" else pl.Float64(), []
    for key, column in columns.items():
        if not key or column.values.str.starts_with("{").any():
            pieces.append(_written_whole(column, dtype, faults))
        else:
            values = column.values.gather(column.codes) if field == "tags" else read_numbers(column, mark, faults)
            frame = pl.DataFrame({"row": np.arange(len(values)), "value": values}, nan_to_null=True)
            pieces.append(frame.select("row", key=pl.lit(key), value=VALUE))
    pairs = pl.concat(pieces).drop_nulls().unique(["row", "key"], keep="last").sort("row", "key")
    cells = text_cells(pairs["value"]) if field == "tags" else number_cells(pairs["value"].to_numpy())
    in_turn = np.arange(2 * len(pairs)).reshape(2, -1).T.ravel()
    lengths = 2 * np.bincount(pairs["row"].to_numpy(), minlength=len(column.codes))
    objects = list_cells(lengths, concat([text_cells(pairs["key"]), cells])[in_turn])
    return objects.replace(kind=(lengths > 0) * np.uint8(LIST))


def _written_whole(column: Column, dtype: pl.DataType, faults: dict[int, str]) -> pl.DataFrame:
    """The row, key and value of each pair, from JSON or from what Python prints."""
    pair = rf"({ITEM})\s*:\s*(?:({NUMERAL if dtype.is_float() else ITEM})|null|None)"
    sound = column.values.str.contains(rf"^\{{\s*(?:{pair}\s*(?:,\s*{pair}\s*)*)?\}}$")
    example = '{"name": 0.5}' if dtype.is_float() else '{"country": "NO"}'
    column.refuse(column.rows(column.words.is_not_null() & ~sound), f"an object such as {example}", faults)
    pairs = evaluate(column.values, VALUE.str.extract_all(pair)).gather(column.codes)
    frame = pl.DataFrame({"row": np.arange(len(pairs)), "value": pairs}).filter(VALUE.list.len() > 0).explode("value")
    key, value = (unquoted(VALUE.str.extract(pair, group)) for group in (1, 2))
    return frame.select("row", key=key, value=value.cast(dtype))
