"""Ending the process. A worker that is in doubt stops before it acks, and its successor starts from what is stored."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, TypeVar

from aiokafka.errors import InvalidProducerEpoch, KafkaError, ProducerFenced

from rankstream.errors import RankstreamError

# Not "rankstream": Faust names its loggers after our subclasses, and they would inherit this one's level.
log = logging.getLogger("worker")

T = TypeVar("T")

_tasks: set[asyncio.Task[Any]] = set()
_farewells: list[Callable[[], None]] = []


def leave(status: int) -> NoReturn:
    # At once: with the broker away, an orderly close of its clients would wait for ever.
    logging.shutdown()
    os._exit(status)


def on_failure(farewell: Callable[[], None]) -> None:
    """Try this just before a failure ends the process. It may be called from any thread, and must be brief."""
    _farewells.append(farewell)


def fail(error: BaseException) -> NoReturn:
    if isinstance(error, ProducerFenced | InvalidProducerEpoch):
        log.error("stopping: another worker has taken over a shard, because this one was silent for too long")
    else:
        log.error("stopping: %s", error, exc_info=None if isinstance(error, RankstreamError | KafkaError) else error)
    for farewell in _farewells:
        with suppress(Exception):
            farewell()
    leave(1)


def essential(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Run in the background, and end the process on any failure."""

    async def guarded() -> T:
        with fatal():
            return await work

    task = asyncio.create_task(guarded())
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)
    return task


@contextmanager
def fatal() -> Iterator[None]:
    """Faust would log an error, go on to the next event, and so lose this one. Even a failed send can be a cancel."""
    try:
        yield
    except BaseException as error:
        fail(error)


class Watchdog:
    """Ends a worker that is alive but stuck. It has a thread of its own, so a blocked event loop cannot stop it."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._waits: dict[object, tuple[str, Callable[[], float]]] = {}
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    @contextmanager
    def waiting(self, what: str, since: Callable[[], float] | None = None) -> Iterator[None]:
        """`since` gives the monotonic time of the last progress. Without it, the whole wait must be short enough."""
        key, start = object(), time.monotonic()
        self._waits[key] = what, since or (lambda: start)
        try:
            yield
        finally:
            del self._waits[key]

    def _watch(self) -> None:
        with fatal():
            while True:
                time.sleep(0.25)
                for what, since in list(self._waits.values()):
                    if time.monotonic() - since() > self._patience:
                        raise RankstreamError(f"waited {self._patience:g} s (kafka.stall_timeout) for {what}")
