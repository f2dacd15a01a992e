"""The one way in which this package compiles a function, and the array types that kernels take."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]

_F = TypeVar("_F", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's disk cache, with two changes. They use its private names, so its version is pinned."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import everything that it can compile, and scipy: half a second that loading does not need.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba watches only the kernel's own file, and would keep a stale copy of a step from another.
        return super()._index_key(signature, codegen), frozenset(_sources(self._py_func))


def _sources(function: Any) -> set[int]:
    """A checksum of the file of a compiled function, and of each one that it calls, as `step` or as `module.step`."""
    names, own = function.__code__.co_names, function.__globals__
    scopes = [own, *(vars(own[name]) for name in names if isinstance(own.get(name), ModuleType))]
    callees = (getattr(scope.get(name), "py_func", None) for scope in scopes for name in names)
    others = (_sources(callee) for callee in callees if callee not in (None, function))
    return {_checksum(function.__code__.co_filename), _checksum(__file__)}.union(*others)


@cache
def _checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes())


def kernel(function: _F) -> _F:
    """Compile on first use, keep the machine code on disk, and run it without the GIL.

    Each new combination of dtypes and writability compiles again, so callers pass writable arrays of fixed dtypes.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    compiled._cache = _Cache(function)
    return compiled


def inlined(function: _F) -> _F:
    """A step of a kernel. It may not make arrays; in return it does not count references to those it is given."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(forceinline=True, error_model="numpy", **options)(function)
