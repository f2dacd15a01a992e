"""A hash of each whole row of a table."""

import zlib
from typing import Any

import numpy as np

from rankstream.columns.arrays import starts_of
from rankstream.columns.table import Nested, Table
from rankstream.columns.text import Text, mix
from rankstream.compiled import Array, kernel


def fingerprints(column: Any, seed: int) -> Array:
    """A uint64 for each row. Zeros add nothing, so a column that a later release adds changes no earlier value."""
    if isinstance(column, Table):
        total = np.zeros(len(column), np.uint64)
        for name, each in vars(column).items():
            _add_mixed(total, fingerprints(each, seed), np.uint64(zlib.crc32(name.encode(), seed) * 2 + 1))
        return total
    if isinstance(column, Text):
        return column.hashes(seed)
    if isinstance(column, Nested):
        return _chain(column.starts, fingerprints(column.items, seed))
    return (column + 0.0 if column.dtype.kind == "f" else column.astype(np.int64)).view(np.uint64)


def fingerprint(column: Any, seed: int) -> int:
    """One hash of all the rows, in their order."""
    return int(_chain(starts_of(np.array([len(column)])), fingerprints(column, seed))[0])


@kernel
def _add_mixed(total: Array, values: Array, salt: np.uint64) -> None:
    for row, value in enumerate(values):
        total[row] += mix(mix(value) * salt)


@kernel
def _chain(starts: Array, values: Array) -> Array:
    chained = np.empty(len(starts) - 1, np.uint64)
    for row in range(len(chained)):
        value = np.uint64(0)
        for at in range(starts[row], starts[row + 1]):
            value = mix(value + values[at] + np.uint64(1))
        chained[row] = value
    return chained
