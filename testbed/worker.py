"""A real `rankstream worker` process."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from testbed.service import Service
from testbed.waiting import until


class Worker(Service):
    def __init__(
        self, brokers: str, prefix: str, folder: Path, *arguments: str, environment: Mapping[str, object] | None = None
    ) -> None:
        super().__init__("worker", folder, ["--brokers", brokers, "--prefix", prefix, *arguments], environment)

    def rebalances(self) -> int:
        """How many times it has become ready."""
        return self.said().count(": ready;")

    def ready(self, times: int = 1) -> Self:
        """Wait until it has become ready so many times, which it does after each rebalance."""
        until(lambda: self.check().rebalances() >= times, lambda: f"a worker to be ready:\n{self.tail()}")
        return self


def settled(workers: Sequence[Worker]) -> None:
    """Wait until these have all joined their group and answer. One that is ready alone stops once another joins."""

    def all_answer() -> bool:
        return all(worker.ready().api.ask("/boards").status == 200 for worker in workers)

    until(all_answer, lambda: f"the workers to settle:\n{workers[0].tail()}")
