"""The one way in which this package compiles a function, and the array types that kernels take."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]

_F = TypeVar("_F", bound=Callable[..., Any])


def kernel(function: _F) -> _F:
    """Compile on first use, keep the machine code on disk, and run it without the GIL.

    Each new combination of dtypes and writability compiles again, so callers pass writable arrays of fixed dtypes.
    """
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


def inlined(function: _F) -> _F:
    """A step of a kernel, compiled into its callers, where its arrays need no reference counting."""
    return numba.njit(inline="always", error_model="numpy")(function)
