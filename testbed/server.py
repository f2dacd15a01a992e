"""A real `rankstream serve` process."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from testbed.service import Service
from testbed.waiting import until


class Server(Service):
    """Keeps its boards in `folder`/data."""

    def __init__(self, folder: Path, *arguments: str, environment: Mapping[str, object] | None = None) -> None:
        super().__init__("serve", folder, ["--data", "data", *arguments], environment)

    def ready(self) -> Self:
        until(lambda: re.search("^serving ", self.check().said(), re.M), lambda: f"a server:\n{self.tail()}")
        return self
