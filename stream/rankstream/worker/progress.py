"""The line in the log that says what the worker is doing."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from rankstream.worker.process import log

_EVERY = 5.0
_IDLE_EVERY = 300.0


@dataclass
class Progress:
    """Counts since the last line."""

    read: int = 0
    rated: int = 0
    duplicates: int = 0
    dead_letters: int = 0
    leaderboards: int = 0
    verdicts: int = 0

    async def report(self, state: Callable[[], str]) -> None:
        last = time.monotonic()
        while True:
            await asyncio.sleep(_EVERY)
            now = time.monotonic()
            if any(vars(self).values()):
                counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in vars(self).items())
                log.info("last %g s: %s; %s", _EVERY, counts, state())
                vars(self).update(vars(Progress()))
            elif now - last >= _IDLE_EVERY:
                log.info("idle; %s", state())
            else:
                continue
            last = now
