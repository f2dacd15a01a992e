"""Events into a running system."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from rankstream.errors import RankstreamError
from rankstream.events.encoding import encode
from rankstream.events.schema import Type
from rankstream.events.tables import Events
from rankstream.kafka.clients import connected, producer
from rankstream.kafka.reaching import reach
from rankstream.kafka.rights import Right, require
from rankstream.kafka.topics import Topics
from rankstream.kafka.writing import Record, write
from rankstream.settings import Kafka, seconds

_AT_ONCE = 1 << 14


@asynccontextmanager
async def sender(kafka: Kafka) -> AsyncIterator[Callable[[Events, int], Awaitable[None]]]:
    """Gives `send(events, now)`, which returns once they are stored. Undated events get `now`, in microseconds."""
    topics = Topics(kafka)
    writable: set[Type] = set()
    await reach(kafka)

    async def prepare(kinds: set[Type]) -> None:
        """Only for the kinds that come, so that a sender of matches needs no right to the other topics."""
        if kinds and await require(kafka, [Right("topic", topics.inputs[kind], ("Write",)) for kind in sorted(kinds)]):
            await topics.create()
        writable.update(kinds)

    async with connected(kafka, producer(kafka)) as client:

        async def send(events: Events, now: int) -> None:
            for first in range(0, len(events), _AT_ONCE):
                batch = events[first : first + _AT_ONCE]
                records: dict[Type, list[Record]] = defaultdict(list)
                # Keyed by board, so that a board's commands arrive in the order in which they are given.
                for board, (kind, value) in zip(batch.board_name.raw(), encode(batch), strict=True):
                    records[kind].append((board, value, []))
                await prepare(records.keys() - writable)
                try:
                    async with asyncio.timeout(seconds(kafka.stall_timeout)):
                        for kind, each in records.items():
                            await asyncio.gather(*await write(client, topics.inputs[kind], each, timestamp=now // 1000))
                except TimeoutError:
                    raise RankstreamError(f"Kafka at {kafka.brokers} has stopped taking records") from None

        yield send
