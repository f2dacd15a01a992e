"""A child process that logs to a file and never outlives its parent."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

# However the parent ends, the system closes its end of the pipe. A watcher then kills the child's process group.
# `exec` gives the command the shell's process id, so signals and measurements reach the command itself.
_TETHER = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -s KILL 0) & exec "$@" 3<&-'


class Child(subprocess.Popen[bytes]):
    """A running command. Leaving its `with` block kills it and whatever it started. `options` are Popen's."""

    def __init__(self, command: Sequence[str | Path], log: Path, **options: Any) -> None:
        self.log = log
        with log.open("ab") as output:
            super().__init__(
                ["sh", "-c", _TETHER, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def kill(self) -> None:
        """Send SIGKILL to the command and whatever it started, and wait for it to end."""
        assert self.stdin
        # The watcher keeps the group's id from being reused for as long as the pipe is open.
        if not self.stdin.closed:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.stdin.close()
        self.wait()

    def tail(self, lines: int = 40) -> str:
        """The end of the log."""
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-lines:])
