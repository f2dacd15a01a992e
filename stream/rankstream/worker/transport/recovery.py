"""Faust's table and its recovery, for state that is written in transactions and kept by the engine."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any, Protocol

import faust
from faust.stores import memory
from faust.tables import manager, recovery
from faust.types import TP

from rankstream.kafka.reading import restore
from rankstream.worker.process import fail

Stored = dict[int, dict[bytes, bytes]]


class Owner(Protocol):
    async def pause(self) -> None: ...
    async def claim(self, numbers: Collection[int], generation: int) -> dict[int, int]: ...
    async def load(self, stored: Stored, acked: Mapping[int, int]) -> dict[int, int]: ...
    def resume(self) -> None: ...


class RecoveredRecords(memory.Store):  # type: ignore[misc]
    """Holds each shard's records only until its engine takes them, so that there is no second copy."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.shards: Stored = defaultdict(dict)

    def apply_changelog_batch(self, batch: Iterable[Any], to_key: Any, to_value: Any) -> None:
        for event in batch:
            fetch = event.value
            for key, value in fetch.records().pairs():
                restore(self.shards[fetch.partition], key, value)
            fetch.ack()


class StateTable(faust.Table):  # type: ignore[misc]
    def _new_store(self) -> RecoveredRecords:
        return RecoveredRecords("memory://", self.app, self, loop=self.loop)


class FencedRecovery(recovery.Recovery):  # type: ignore[misc]
    _latest = _current = (0, 0)  # a rebalance's count and its generation

    async def on_rebalance(self, assigned: Any, revoked: Any, newly_assigned: Any, generation_id: int = 0) -> None:
        self._latest = self.app.rebalancing_count, generation_id
        await super().on_rebalance(assigned, revoked, newly_assigned, generation_id)

    async def _build_highwaters(self, consumer: Any, tps: set[TP], destination: Any, title: str) -> None:
        """Read each new shard up to its fence. Faust would wait for ever for the last offset, which is a marker."""
        self._current, partitions = self._latest, set(tps)
        self.app.stored.data.shards.clear()
        destination.clear()
        if self._is_current():
            fences = await self.app.owner.claim({tp.partition for tp in partitions}, self._current[1])
            destination.update({tp: fences[tp.partition] for tp in partitions if tp.partition in fences})

    async def _build_offsets(self, consumer: Any, tps: set[TP], destination: Any, title: str) -> None:
        for tp in tps:
            destination[tp] = -1

    async def _seek_offsets(self, consumer: Any, tps: set[TP], offsets: Any, title: str) -> None:
        if self.active_highwaters:
            consumer.read_next(self._current[0], await consumer.earliest_offsets(*self.active_highwaters))

    async def _wait(self, coro: Any, timeout: float | None = None) -> None:
        """With no timeout, on which Faust would go on as if the step were done. The watchdog has one."""
        await super()._wait(coro)

    async def on_recovery_completed(self, generation_id: int = 0) -> None:
        try:
            await self._open_streams()
        except Exception as error:
            fail(error)  # Faust would take some errors for another rebalance, and wait for it
        await super().on_recovery_completed(generation_id)

    async def _open_streams(self) -> None:
        app, consumer = self.app, self.app.consumer
        streams = [tp for tp in consumer.assignment() if tp.topic != app.layout.changelog]
        committed = await consumer.committed(streams)
        acked = {tp.partition: offset for tp, offset in committed.items() if tp.topic == app.layout.shards}
        unread = [tp for tp in streams if tp not in committed]
        starts = committed | (await consumer.earliest_offsets(*unread) if unread else {})
        if not self._is_current():
            return
        with app.loading():
            positions = await app.owner.load(app.stored.data.shards, acked)
        if self._is_current():
            app.owner.resume()
            starts |= {TP(app.layout.shards, number): position for number, position in positions.items()}
            consumer.read_next(self._current[0], starts)

    def _is_current(self) -> bool:
        return self._current[0] == self.app.rebalancing_count and not self.app.leaving


class StateTables(manager.TableManager):  # type: ignore[misc]
    @cached_property
    def recovery(self) -> FencedRecovery:
        self._recovery = FencedRecovery(self.app, self, beacon=self.beacon, loop=self.loop)
        return self._recovery

    async def on_start(self) -> None:
        """As Faust's, less a second of sleep, and with the fetcher running before recovery can wait for it."""
        await self._update_channels()
        await self.app._fetcher.maybe_start()
        await self.recovery.start()
