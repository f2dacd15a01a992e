"""Explaining the wait on a first run."""

import sys
from typing import Any

from rankstream.cli.terminal import say


def announce_compiling() -> None:
    """Tell a terminal, once, if a kernel turns out not to be in numba's cache."""
    if not sys.stderr.isatty():
        return
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                say("Compiling for this machine. It can take half a minute, and later runs start at once.")

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
