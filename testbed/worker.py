"""A real `rankstream worker` process."""

import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from testbed.child import Child
from testbed.waiting import PATIENCE, until


class Worker(Child):
    """Runs in `folder`, so it reads the rankstream.toml there, and logs to a new file there.

    Leaving its `with` block, or `kill`, sends SIGKILL. `send_signal` sends any other.
    """

    def __init__(
        self, brokers: str, prefix: str, folder: Path, *arguments: str, environment: Mapping[str, object] | None = None
    ) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("RANKSTREAM_")}
        with tempfile.NamedTemporaryFile(dir=folder, prefix="worker-", suffix=".log", delete=False) as log:
            super().__init__(
                [sys.executable, "-m", "rankstream", "worker", "--brokers", brokers, "--prefix", prefix, *arguments],
                Path(log.name),
                cwd=folder,
                env=inherited | {name: str(value) for name, value in (environment or {}).items()},
            )

    def said(self) -> str:
        """The log so far."""
        return self.log.read_text(errors="replace")

    def rebalances(self) -> int:
        """How many times it has become ready."""
        return self.said().count(": ready;")

    def ready(self, times: int = 1) -> Self:
        """Wait until it has become ready so many times, which it does after each rebalance."""
        until(lambda: self.check().rebalances() >= times, lambda: f"a worker to be ready:\n{self.tail()}")
        return self

    def check(self) -> Self:
        """Raise if it has exited."""
        if self.poll() is not None:
            raise RuntimeError(f"a worker exited with status {self.returncode}:\n{self.tail()}")
        return self

    def stop(self) -> int:
        """Send SIGTERM, and return the exit status."""
        self.terminate()
        return self.wait(PATIENCE)
