"""The workers. As a supervisor would, it replaces one that exits; but it notes each exit that no fault explains."""

import math
import signal
import threading
import time
from pathlib import Path
from typing import Self

from testbed.waiting import until
from testbed.worker import Worker

FENCED = "another worker has taken over"
_FENCE_SECONDS = 5


class Fleet:
    def __init__(self, brokers: str, prefix: str, folder: Path) -> None:
        self._place = brokers, prefix, folder
        self._started: list[Worker] = []
        self._at_work: list[Worker] = []
        self._lock = threading.RLock()
        self.findings: list[str] = []
        self._thawed_at = -math.inf
        self.shut_out = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._started:
            worker.kill()

    def add(self, worker: Worker | None = None) -> Worker:
        """Start a worker, or take back one that a fault has finished with."""
        with self._lock:
            if worker is None:
                self._started.append(worker := Worker(*self._place))
            self._at_work.append(worker)
            return worker

    def take(self, choice: float) -> Worker:
        """A worker that has joined the group, which is then the caller's to look after."""

        def chosen() -> Worker | None:
            with self._lock:
                joined = [worker for worker in self._at_work if worker.rebalances()]
                return self._at_work.pop(self._at_work.index(joined[int(choice * len(joined))])) if joined else None

        return until(chosen, "a worker to be ready")

    def tend(self) -> bool:
        """Replace the workers that have exited, and say whether all have joined the group."""
        with self._lock:
            for worker in [worker for worker in self._at_work if worker.poll() is not None]:
                self._at_work.remove(worker)
                if time.monotonic() < self._thawed_at + _FENCE_SECONDS and FENCED in worker.tail(3):
                    self.shut_out += 1
                else:
                    self.blame(worker, "for no fault of its own")
                self.add()
            return all(worker.rebalances() for worker in self._at_work)

    def thaw(self, worker: Worker) -> None:
        """One that was frozen as it claimed a shard goes on to fence it, and so shuts out the shard's next owner."""
        self._thawed_at = time.monotonic()
        worker.send_signal(signal.SIGCONT)

    def blame(self, worker: Worker, when: str) -> None:
        self.findings.append(f"{worker.log.name} exited with status {worker.returncode} {when}:\n{worker.tail(3)}")
