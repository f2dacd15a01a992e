"""The server's process: the API over one engine, stored in SQLite."""

import asyncio
import signal
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from rankstream.api import Listener
from rankstream.api.warming import warm
from rankstream.arrivals import Arrivals
from rankstream.embedded.database import Database
from rankstream.embedded.keeper import Keeper
from rankstream.errors import BadInput
from rankstream.runtime import settle
from rankstream.settings import Settings

Feed = Iterable[Sequence[Mapping[str, Any]]]


def serve(
    settings: Settings,
    data: Path | None,
    ready: Callable[[str], None],
    say: Callable[[str], None],
    feed: Feed | None = None,
) -> None:
    """Serve until SIGTERM or SIGINT, from the folder `data` or else a temporary one. Call it from the main thread.

    `ready` is given the address once the boards are recovered, and `say` anything else worth a line.
    Each list of events from `feed` is stored as a request would be. It may block, and its end stops the server.
    """
    if data is None:
        with TemporaryDirectory(prefix="rankstream-") as folder:
            return serve(settings, Path(folder), ready, say, feed)
    with closing(Database(data)) as database:
        return asyncio.run(_serve(Keeper(settings, database), Listener(settings.http, say), ready, feed))


async def _serve(keeper: Keeper, listener: Listener, ready: Callable[[str], None], feed: Feed | None) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, keeper.stop)
    async with listener.serving(keeper):
        await asyncio.to_thread(warm)
        await keeper.recover()
        settle()
        ready(listener.url)
        feeding = asyncio.Future() if feed is None else asyncio.create_task(_feed(keeper, feed))
        feeding.add_done_callback(lambda _: keeper.stop())
        await keeper.run()
        if not feeding.cancel():
            feeding.result()


async def _feed(keeper: Keeper, feed: Feed) -> None:
    arrivals, steps = Arrivals(), iter(feed)
    while (events := await asyncio.to_thread(lambda: next(steps, None))) is not None:
        batches, refusals = arrivals.checked(list(map(msgspec.json.encode, events)))
        if refusals := refusals or await keeper.store(batches):
            raise BadInput(f"the feed's event {refusals[0].source}: {refusals[0].cause}")
