"""The first hop: decode and check what producers wrote, and pass each event to the shard of its board."""

import asyncio
import time

import msgspec

from rankstream.events.checking import Checked
from rankstream.events.decoding import decode
from rankstream.events.defaults import lacks_ids, with_ids, with_times
from rankstream.events.schema import Type
from rankstream.events.tables import Refusal
from rankstream.events.times import DAY
from rankstream.kafka.clients import producer
from rankstream.kafka.writing import Sent, write
from rankstream.worker.context import Context
from rankstream.worker.dead_letters import letter
from rankstream.worker.process import essential
from rankstream.worker.routing import Envelope, routed
from rankstream.worker.transport import Fetch, Unpacked


class Intake:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._producer = producer(context.kafka)
        self._unacked: asyncio.Queue[tuple[Fetch, asyncio.Future[Sent]]] = asyncio.Queue()

    async def start(self) -> None:
        await self._producer.start()
        essential(self._ack_in_order())

    async def take(self, kind: Type, fetch: Fetch) -> None:
        """Returns once everything is queued, so that the next fetch is decoded while this one is written."""
        sending: asyncio.Future[Sent] = asyncio.Future()
        self._unacked.put_nowait((fetch, sending))
        sending.set_result(await self._send(kind, fetch))

    async def drain(self) -> None:
        await self._unacked.join()

    async def _send(self, kind: Type, fetch: Fetch) -> Sent:
        context, records = self._context, fetch.records()
        if not len(records.offsets):
            return []
        events, refusals = checked(kind, fetch.partition, records)
        context.progress.read += len(records.offsets)
        context.progress.dead_letters += len(refusals)
        key = msgspec.json.encode(Envelope(events.kind, fetch.topic, fetch.partition, fetch.backlog))
        sent = [
            await self._producer.send(context.topics.shards, value, key, shard)
            for shard, value in routed(events, context.kafka.shards)
        ]
        if refusals:
            letters = [
                letter(
                    records.whole(int(records.offsets.searchsorted(offset))),
                    fetch.topic,
                    fetch.partition,
                    offset,
                    cause,
                )
                for offset, cause in refusals
            ]
            sent += await write(self._producer, context.topics.dead_letters, letters)
        return sent

    async def _ack_in_order(self) -> None:
        while True:
            fetch, sending = await self._unacked.get()
            with self._context.watchdog.waiting("Kafka to store checked events"):
                await asyncio.gather(*await sending)
            fetch.ack()
            self._unacked.task_done()


def checked(kind: Type, partition: int, records: Unpacked) -> Checked:
    """The records' events, with the ids and times that their place in Kafka gives to those that have none."""
    now = time.time_ns() // 1000
    events, refusals = decode(kind, records.values, records.offsets, now)
    if events.undated.any() or lacks_ids(events):
        stamps = records.timestamps[records.offsets.searchsorted(events.source)].clip(0, 1 << 52)
        if lacks_ids(events):
            events = with_ids(events, kind[0], (partition, 4), (events.source, 12), (stamps, 11))
        events = with_times(events, stamps * 1000)
        ahead = events.time > now + DAY
        cause = "there is no time, and the record's timestamp is more than one day ahead of the clock"
        refusals += [Refusal(offset, cause) for offset in events.source[ahead].tolist()]
        events = events[~ahead]
    return Checked(events, refusals)
