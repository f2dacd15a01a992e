from pathlib import Path

from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_LISTENING_FLAGS, Listening
from rankstream.cli.terminal import say


def serve(
    *, data: Path = Path("rankstream-data"), listening: Listening = NO_LISTENING_FLAGS, config: Path | None = None
) -> None:
    """Serve the HTTP API and the live page with no broker, stored in SQLite.

    Args:
        data: The folder that holds the boards. It is made if need be.
        config: The settings file. Without it, rankstream.toml if there is one.
    """
    announce_compiling()
    from rankstream.embedded import server
    from rankstream.settings import load

    server.serve(load(config, listening.overrides()), data, lambda url: say(f"serving {data} at {url}"), say)
