import sys

from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_CONNECTION_FLAGS, Connection


def export(boards: list[str], /, *, connection: Connection = NO_CONNECTION_FLAGS) -> None:
    """Print a running system's stored events as JSON Lines, which rate and send read.

    Args:
        boards: The boards' names.
    """
    announce_compiling()
    import asyncio

    from rankstream.events.encoding import encode
    from rankstream.kafka.reading import stored_engine

    settings = connection.settings()
    for board in boards:
        for events in asyncio.run(stored_engine(settings, board)).export(board):
            sys.stdout.write(b"".join(record + b"\n" for _, record in encode(events)).decode())
