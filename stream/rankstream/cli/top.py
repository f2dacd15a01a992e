import sys
from contextlib import nullcontext, suppress
from functools import partial

from rankstream.cli.flags import NO_CONNECTION_FLAGS, Connection, Count, Format, Url
from rankstream.cli.terminal import live, say


def top(
    board: str,
    /,
    *,
    watch: bool = False,
    format: Format = "table",
    limit: Count = 0,
    url: Url = None,
    connection: Connection = NO_CONNECTION_FLAGS,
) -> None:
    """Show a running system's leaderboard.

    Args:
        board: The board's name.
        watch: Show each new leaderboard, until Ctrl-C.
        format: json is one record to a line.
        limit: How many entries to show; 0 is all that are published.
    """
    import asyncio

    from rankstream.api.client import Client
    from rankstream.cli import formats
    from rankstream.kafka.reading import leaderboards

    settings = connection.settings()
    source = Client(url, settings.http).leaderboards if url else partial(leaderboards, settings.kafka)

    async def follow() -> None:
        with live() if watch and format == "table" else nullcontext(print) as show:
            async for leaderboard in source(board, watch):
                leaderboard.entries = leaderboard.entries[: limit or None]
                if format == "table":
                    show(formats.leaderboard_table(leaderboard))
                elif format == "json":
                    formats.write_json([leaderboard])
                else:
                    formats.write_csv(formats.rows_of(leaderboard.entries, board=board))
                sys.stdout.flush()

    if watch:
        say(f"watching {board} at {url or settings.kafka.brokers}; Ctrl-C stops")
    with suppress(KeyboardInterrupt) if watch else nullcontext():
        asyncio.run(follow())
