"""Faust's application, with the batched transport and only the services that a worker needs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import faust

from rankstream.errors import RankstreamError
from rankstream.kafka.topics import Topics
from rankstream.worker.transport.consumer import BatchTransport
from rankstream.worker.transport.recovery import Owner, StateTable, StateTables

_QUEUE = 1 << 30  # never reached: a `Reading` bounds what waits, in bytes


class _AsItIs(faust.Schema):  # type: ignore[misc]
    def loads_key(self, app: Any, message: Any, **_: Any) -> None:
        return None

    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class BatchApp(faust.App):  # type: ignore[misc]
    class BootStrategy(faust.App.BootStrategy):  # type: ignore[misc]
        # Faust's producer is not idempotent, and only logs a failed write.
        enable_kafka_producer = False
        enable_sensors = False

    def __init__(self, layout: Topics, owner: Owner) -> None:
        super().__init__(
            layout.group,
            web_enabled=False,
            topic_allow_declare=False,
            topic_disable_leader=True,
            table_standby_replicas=0,
            broker_commit_interval=1,
            stream_recovery_delay=0,
            stream_buffer_maxsize=_QUEUE,
            stream_wait_empty=False,
            Table=StateTable,
            TableManager=StateTables,
        )
        self.layout, self.owner = layout, owner
        self.leaving = False
        self._loads = 0
        self.stored = self.Table("state", changelog_topic=self.batches(layout.changelog), recovery_buffer_size=1)
        self.on_partitions_revoked.connect(self._hand_over, weak=False)
        self.consumer.note_progress()

    def batches(self, topic: str) -> Any:
        """A topic whose events are `Fetch`es."""
        return self.topic(topic, schema=_AsItIs(), acks=False)

    async def run(self) -> None:
        """Raises when any of Faust's services crashes."""
        await self.start()
        await self.wait_for_stopped()
        raise self.crash_reason or RankstreamError("Faust has stopped")

    async def leave(self) -> None:
        """Finish what is under way, commit it and leave the group, so that the others take over at once."""
        self.leaving = True
        self.flow_control.suspend()
        self.flow_control.clear()
        if self.rebalancing_count:
            await self._hand_over()
            await self.consumer.leave()

    def lag(self) -> int:
        return self.consumer.lag()

    def last_progress(self) -> float:
        return time.monotonic() if self._loads else self.consumer.progress_at

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Rating a large state again takes as long as it takes, and is not a stall."""
        self._loads += 1
        try:
            yield
        finally:
            self.consumer.note_progress()
            self._loads -= 1

    async def _hand_over(self, *_: Any, **__: Any) -> None:
        await self.owner.pause()
        await self.consumer.force_commit()

    def _new_transport(self) -> BatchTransport:
        return BatchTransport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """Nothing is kept on disk."""
