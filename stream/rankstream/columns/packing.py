"""Tables to bytes and back, as MessagePack. docs/storage.md describes the form."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from rankstream.columns.arrays import starts_of
from rankstream.columns.table import T, Table, row_bytes
from rankstream.columns.text import Ragged
from rankstream.compiled import Array

_NARROW = [(np.dtype(code), np.iinfo(code)) for code in ("|u1", "<u2", "<i4")]


def pack(table: Table) -> bytes:
    return msgspec.msgpack.encode(_plain(table))


def unpack(kind: type[T], packed: bytes | memoryview) -> T:
    return _typed(kind(0), msgspec.msgpack.decode(packed))


def pieces(table: Table, limit: int) -> Iterator[slice]:
    """Runs of rows that each pack to about `limit` bytes at most. A larger row stands alone."""
    ends = starts_of(row_bytes(table))
    start = 0
    while start < len(table):
        stop = max(int(np.searchsorted(ends, ends[start] + limit, "right")) - 1, start + 1)
        yield slice(start, stop)
        start = stop


def _plain(column: Any) -> Any:
    if isinstance(column, Table):
        columns = {name: _plain(each) for name, each in sorted(vars(column).items())}
        return [len(column), {name: each for name, each in columns.items() if each}]
    if isinstance(column, Ragged):
        if not len(column.items):
            return None
        return [_plain(column.lengths), _plain(column.items) or _raw(column.items)]
    return _raw(_narrowed(column)) if column.any() else None


def _raw(values: Array) -> list[Any]:
    return [values.dtype.str, np.ascontiguousarray(values).data]


def _narrowed(values: Array) -> Array:
    if values.itemsize == 1:
        return values
    if values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            short = values.astype("<f4")
        return short if (short == values).all() else values
    low, high = values.min(), values.max()
    return next((values.astype(dtype) for dtype, fits in _NARROW if fits.min <= low and high <= fits.max), values)


def _typed(like: Any, plain: Any) -> Any:
    if isinstance(like, Table):
        size, columns = plain
        return type(like)(size, **{name: _typed(getattr(like, name), each) for name, each in columns.items()})
    if isinstance(like, Ragged):
        lengths, items = plain
        return type(like)(starts_of(_typed(like.starts, lengths)), _typed(like.items, items))
    dtype, data = plain
    return np.frombuffer(data, dtype).astype(like.dtype)
