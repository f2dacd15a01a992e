import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, count, islice
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, validators

from rankstream.cli import league
from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_CONNECTION_FLAGS, Connection
from rankstream.cli.terminal import live, say

if TYPE_CHECKING:
    from rankstream.embedded import Rater

_STEP = 0.1  # seconds
_SECONDS = 20
_ROWS = {league.CHESS: 10, league.PAPERS: 5}

Events = list[dict[str, Any]]


def demo(
    *,
    seconds: Annotated[float, Parameter(validator=validators.Number(gte=0))] | None = None,
    speed: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))] = 50,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] | None = None,
    connection: Connection = NO_CONNECTION_FLAGS,
) -> None:
    """Rate a simulated live stream, shown here and on the live page. With --brokers, feed it to Kafka instead.

    Args:
        seconds: How long to go on; 0 is until Ctrl-C. Without it 0, or 20 if the tables do not go to a terminal.
        speed: Events a second.
        port: The page's port on 127.0.0.1. Without it, 8080, or a free one if that is busy.
    """
    announce_compiling()
    if seconds is None:
        seconds = 0 if connection.brokers or sys.stdout.isatty() else _SECONDS
    with suppress(KeyboardInterrupt):
        if connection.brokers:
            _feed(_steps(seconds, speed), connection)
        else:
            _serve(_steps(seconds, speed), connection, port)


def _steps(seconds: float, speed: int) -> Iterator[Events]:
    """The events of each step, when it is due. Time that the caller takes, as for compiling, is not made up for."""
    events, sent = league.events(random.Random()), 0
    for step in range(max(1, round(seconds / _STEP))) if seconds else count():
        due, total = time.monotonic() + _STEP, max(1, round((step + 1) * _STEP * speed))
        yield [*islice(events, total - sent), *([] if step else league.introductions())]
        sent = total
        time.sleep(max(0, due - time.monotonic()))


def _serve(steps: Iterator[Events], connection: Connection, port: int | None) -> None:
    from msgspec.structs import replace

    from rankstream.embedded import Rater, server
    from rankstream.settings import Http

    given = connection.settings()
    # Loopback and no tokens, whatever the settings say of a real server.
    settings = replace(given, http=Http(port=port), boards=league.SETTINGS | given.boards)
    tell = partial(print, end="\n\n", flush=True)
    with live() as show:
        feed = _shown(steps, Rater(settings), show)
        server.serve(settings, None, lambda url: tell(f"The live page is at {url}/#board={league.CHESS}"), tell, feed)


def _shown(steps: Iterator[Events], rater: "Rater", show: Callable[[str], None]) -> Iterator[Events]:
    """Passes the steps on. The terminal rates them for itself, so that its last frame lacks none of them."""
    steps_a_frame, step = 1 if sys.stdout.isatty() else 20, 0
    for step, events in enumerate(steps):
        yield events
        rater.add(events)
        if step % steps_a_frame == 0:
            show(_frame(rater))
    if step % steps_a_frame:
        show(_frame(rater))


def _frame(rater: "Rater") -> str:
    from rankstream.cli.formats import leaderboard_table

    boards = [rater.leaderboard(board, _ROWS[board]) for board in rater.boards() if board in _ROWS]
    for entry in chain.from_iterable(board.entries for board in boards):
        entry.name = entry.tags = None  # they would not fit in 80 columns
    return "\n\n".join(map(leaderboard_table, boards))


def _feed(steps: Iterator[Events], connection: Connection) -> None:
    import asyncio

    import msgspec
    import numpy as np

    from rankstream.events.decoding import decode_mixed
    from rankstream.kafka.sending import sender

    kafka = connection.settings().kafka

    async def feed() -> None:
        async with sender(kafka) as send:
            say(f"feeding the demo's boards; to see one, run: rankstream top {league.CHESS} --watch")
            for events in steps:
                now = time.time_ns() // 1000
                for batch in decode_mixed(list(map(msgspec.json.encode, events)), np.arange(len(events)), now):
                    await send(batch.events, now)

    asyncio.run(feed())
