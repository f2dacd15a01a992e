"""Waiting for a condition, with a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

PATIENCE = 120  # seconds; a worker's first start compiles its kernels

T = TypeVar("T")


def until(condition: Callable[[], T | None], what: str | Callable[[], str], patience: float = PATIENCE) -> T:
    """The condition's first true value. `what` names it in the error, and may be worked out only then."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {patience:g} s for {what() if callable(what) else what}")
        time.sleep(0.05)
    return value
