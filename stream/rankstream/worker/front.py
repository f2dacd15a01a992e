"""The worker as the API sees it: its own shards' engines, the others' addresses, and the input topics."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from functools import lru_cache

import numpy as np
from aiokafka.errors import KafkaError

from rankstream.api import Elsewhere, Listener, Unavailable, Vitals
from rankstream.api.routes import slowly
from rankstream.columns.text import Text
from rankstream.engine import Engine
from rankstream.errors import RankstreamError
from rankstream.events.tables import Events, Refusal
from rankstream.events.times import NO_TIME
from rankstream.kafka.sending import sender
from rankstream.kafka.sharding import shard_of
from rankstream.worker.context import Context
from rankstream.worker.ownership import Ownership
from rankstream.worker.process import log
from rankstream.worker.transport import BatchApp
from rankstream.worker.transport.membership import Membership

Send = Callable[[Events, int], Awaitable[None]]


@asynccontextmanager
async def answering(listener: Listener, context: Context, app: BatchApp, owner: Ownership) -> AsyncIterator[None]:
    """Enter this before the app starts, so that it joins its group with its address."""
    async with sender(context.kafka) as send, listener.serving(Front(context, app, owner, listener.url, send)):
        log.info("answering at %s", listener.url)
        yield


class Front:
    """The API's `Shell`."""

    def __init__(self, context: Context, app: BatchApp, owner: Ownership, url: str, send: Send) -> None:
        self._context, self._app, self._owner, self._send = context, app, owner, send
        self._membership, self._url = Membership(app, url), url
        self._shards = shards = context.kafka.shards
        self._shard_of = lru_cache(4096)(lambda board: int(shard_of(Text.of([board]), shards)[0]))
        self.news = context.news

    def engine(self, board: str) -> Engine:
        owners, number = self._owners(), self._shard_of(board)
        if (shard := self._owner.shards.get(number)) and shard.pacer:
            return shard.pacer.engine
        raise Elsewhere(self._address(owners, number))

    def engines(self) -> Collection[Engine]:
        self._owners()
        return self._held().values()

    def peers(self, batches: Sequence[Events] | None = None) -> Collection[str]:
        owners = self._owners()
        shards = set(range(self._shards)) if batches is None else set().union(*map(self._shards_in, batches))
        return {self._address(owners, shard) for shard in shards - self._owner.shards.keys()}

    async def refusals(self, batches: Sequence[Events]) -> list[Refusal]:
        self._owners()
        return await slowly(self._refusals, self._held(), batches)

    async def store(self, batches: Sequence[Events]) -> list[Refusal]:
        if refusals := await self.refusals(batches):
            return refusals
        # Shielded: a client that hangs up must not leave a part of its request stored.
        if cause := await asyncio.shield(self._produce(batches)):
            raise Unavailable(f"{cause}; some events may be stored, so repeat them with the same ids or key")
        return []

    def vitals(self) -> Vitals:
        counts = self._context.progress
        return Vitals(
            accepted=counts.rated,
            duplicates=counts.duplicates,
            dead_letters=counts.dead_letters,
            leaderboards=counts.leaderboards,
            verdicts=counts.verdicts,
            lag=self._app.lag(),
            boards=sum(map(len, self._held().values())),
            recovery_seconds=self._owner.recovery_seconds,
        )

    def _owners(self) -> dict[int, str]:
        if (owners := self._membership.owners()) is None:
            raise Unavailable("this worker is starting, rebalancing, or out of touch with Kafka")
        return owners

    def _address(self, owners: dict[int, str], shard: int) -> str:
        """Of workers that give the same address, as those on different machines do by default, the group lists one."""
        if (url := owners.get(shard, self._url)) == self._url:
            raise Unavailable(
                "workers share an address; give each an http.host or http.advertise that others can reach"
            )
        return url

    def _held(self) -> dict[int, Engine]:
        return {number: shard.pacer.engine for number, shard in self._owner.shards.items() if shard.pacer}

    def _shards_in(self, batch: Events) -> list[int]:
        return np.unique(shard_of(batch.board_name, self._shards)).tolist()

    def _refusals(self, engines: dict[int, Engine], batches: Sequence[Events]) -> list[Refusal]:
        routed, refusals = [(batch, shard_of(batch.board_name, self._shards)) for batch in batches], []
        for number, engine in engines.items():
            if share := [batch[mine] for batch, shards in routed if (mine := shards == number).any()]:
                refusals += engine.refusals(share)
        return refusals

    async def _produce(self, batches: Sequence[Events]) -> str | None:
        """To the input topics, like any producer's, so that they can rebuild the boards. Gives a failure's cause."""
        moments = [int(batch.time[batch.undated].min()) for batch in batches if batch.undated.any()]
        now = min(moments) // 1000 * 1000 if moments else time.time_ns() // 1000
        try:
            for batch in batches:
                await self._send(_undated_again(batch, now), now)
        except (KafkaError, RankstreamError) as error:
            return str(error)
        return None


def _undated_again(batch: Events, now: int) -> Events:
    """A time in the record would make a retry a conflict. Its timestamp is in milliseconds; `sequence` is the rest."""
    if not batch.undated.any():
        return batch
    sequence = np.where(batch.undated, batch.time - now, batch.sequence)
    return batch.replace(time=np.where(batch.undated, NO_TIME, batch.time), sequence=sequence)
