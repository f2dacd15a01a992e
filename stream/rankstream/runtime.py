"""Tuning the interpreter for a process that serves for a long time."""

import ctypes
import gc
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def settle() -> None:
    """Call it once everything is imported and built."""
    gc.freeze()
    # Few objects are made for each batch, and those in cycles hold its buffers, so they must be looked for often.
    gc.set_threshold(700, 10, 10)
    if platform.libc_ver()[0] == "glibc":
        # A batch's buffers are reused, which spares a page fault for each 4 kB; a board's columns go back when freed.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 6 << 20)
        mallopt(_TRIM_THRESHOLD, 32 << 20)
        mallopt(_ARENA_MAX, 2)
