import sys

from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_CONNECTION_FLAGS, Connection, Url


def export(boards: list[str], /, *, url: Url = None, connection: Connection = NO_CONNECTION_FLAGS) -> None:
    """Print a running system's stored events as JSON Lines, which rate and send read.

    Args:
        boards: The boards' names.
    """
    announce_compiling()
    import asyncio

    from rankstream.api.client import Client
    from rankstream.events.encoding import json_lines
    from rankstream.kafka.reading import stored_engine

    settings = connection.settings()

    async def write(board: str) -> None:
        if url:
            async for piece in Client(url, settings.http).export(board):
                sys.stdout.buffer.write(piece)
        else:
            for events in (await stored_engine(settings, board)).export(board):
                sys.stdout.buffer.write(json_lines(events))

    for board in boards:
        asyncio.run(write(board))
