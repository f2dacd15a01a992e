import random
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from typing import Annotated, Any

from cyclopts import Parameter, validators

from rankstream.cli import league
from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_CONNECTION_FLAGS, Connection
from rankstream.cli.terminal import live, say

_STEP = 0.1  # seconds
_SECONDS = 20

Events = list[dict[str, Any]]


def demo(
    *,
    seconds: Annotated[float, Parameter(validator=validators.Number(gte=0))] | None = None,
    speed: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))] = 50,
    connection: Connection = NO_CONNECTION_FLAGS,
) -> None:
    """Rate a simulated live stream, and show the leaderboards move. With --brokers, feed it to Kafka instead.

    Args:
        seconds: How long to go on; 0 is until Ctrl-C. Without it, 20, or with --brokers 0.
        speed: Events a second.
    """
    announce_compiling()
    with suppress(KeyboardInterrupt):
        if connection.brokers:
            _feed(_steps(seconds or 0, speed), connection)
        else:
            _show(_steps(_SECONDS if seconds is None else seconds, speed), connection)


def _steps(seconds: float, speed: int) -> Iterator[Events]:
    """The events of each step, when it is due. Time that the caller takes, as for compiling, is not made up for."""
    events, sent = league.events(random.Random()), 0
    for step in range(max(1, round(seconds / _STEP))) if seconds else count():
        due, total = time.monotonic() + _STEP, max(1, round((step + 1) * _STEP * speed))
        yield list(islice(events, total - sent))
        sent = total
        time.sleep(max(0, due - time.monotonic()))


def _show(steps: Iterator[Events], connection: Connection) -> None:
    from rankstream.cli.formats import leaderboard_table
    from rankstream.embedded import Rater

    rater = Rater(connection.settings())

    def frame() -> str:
        sizes = {league.CHESS: 10, league.PAPERS: 5}
        return "\n\n".join(leaderboard_table(rater.leaderboard(board, sizes[board])) for board in rater.boards())

    steps_a_frame = 1 if sys.stdout.isatty() else 20
    with live() as show:
        step = 0
        for step, events in enumerate(steps):
            rater.add(events)
            if step % steps_a_frame == 0:
                show(frame())
        if step % steps_a_frame:
            show(frame())


def _feed(steps: Iterator[Events], connection: Connection) -> None:
    import asyncio

    import msgspec
    import numpy as np

    from rankstream.events.decoding import decode_mixed
    from rankstream.kafka.sending import sender

    kafka = connection.settings().kafka

    async def feed() -> None:
        async with sender(kafka) as send:
            say(f"feeding {league.CHESS} and {league.PAPERS}; to see one, run: rankstream top {league.CHESS} --watch")
            for events in steps:
                now = time.time_ns() // 1000
                for batch in decode_mixed(list(map(msgspec.json.encode, events)), np.arange(len(events)), now):
                    await send(batch.events, now)

    asyncio.run(feed())
