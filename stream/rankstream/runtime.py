"""Tuning the interpreter for a process that serves for a long time, or that does one job and ends."""

import ctypes
import gc
import os
import platform
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -3, -4, -8  # from glibc's malloc.h


def settle() -> None:
    """Call it once everything is imported and built."""
    gc.freeze()
    # Few objects are made for each batch, and those in cycles hold its buffers, so they must be looked for often.
    gc.set_threshold(700, 10, 10)
    # A batch's buffers are reused, which spares a page fault for each 4 kB; a board's columns go back when freed.
    _tune_malloc({_MMAP_THRESHOLD: 6 << 20, _TRIM_THRESHOLD: 32 << 20, _ARENA_MAX: 2})


def return_freed_memory() -> None:
    """A recovery, a backlog and a long replay leave holes in the heap that nothing else will fill."""
    if _is_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def keep_freed_memory() -> None:
    """Each step of a job then works in the pages that the last one left, and need not fault in fresh ones."""
    _tune_malloc({_MMAP_MAX: 0, _TRIM_THRESHOLD: -1})
    # Read by the allocator of polars as it is imported. A fault then brings in 2 MB, as it does for numpy's arrays.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "thp:always")


def _tune_malloc(values: dict[int, int]) -> None:
    if _is_glibc():
        for parameter, value in values.items():
            ctypes.CDLL(None).mallopt(parameter, value)


@cache
def _is_glibc() -> bool:
    return platform.libc_ver()[0] == "glibc"
