"""Who holds each shard, and whether this worker can be sure of that."""

import time
from typing import Any

import aiokafka.consumer.consumer
from aiokafka.consumer.group_coordinator import GroupCoordinator

from rankstream.worker.transport.application import BatchApp

_LEASE = 0.8  # of the session's timeout, which leaves room for clocks that run at different rates


class _Coordinator(GroupCoordinator):  # type: ignore[misc]
    """A broker gives a member's partitions to no one else until a session's timeout after it last heard from it.

    The lease runs from when a request was sent, not answered: the process may be paused between the two.
    """

    lease_ends = 0.0

    async def _do_heartbeat(self) -> bool:
        sent = time.monotonic()
        return self._renew(sent, await super()._do_heartbeat())

    async def _do_rejoin_group(self, subscription: Any) -> bool:
        sent = time.monotonic()
        return self._renew(sent, await super()._do_rejoin_group(subscription))

    def _renew(self, sent: float, answered: bool) -> bool:
        if answered and not self._rejoin_needed_fut.done():
            self.lease_ends = sent + _LEASE * self._session_timeout_ms / 1000
        return answered


aiokafka.consumer.consumer.GroupCoordinator = _Coordinator


class Membership:
    def __init__(self, app: BatchApp, url: str) -> None:
        app.conf.canonical_url = url
        self._app = app
        self._reading: object = None
        self._owners: dict[int, str] | None = None

    def owners(self) -> dict[int, str] | None:
        """The address of each shard's worker. None during a rebalance, or if there may have been one unseen."""
        app, reading = self._app, self._app.consumer.reading
        if not reading or app.leaving:
            return None
        if time.monotonic() > app.consumer._thread._ensure_consumer()._coordinator.lease_ends:
            return None
        if reading is not self._reading:
            changelog = app.layout.changelog
            held = app.assignor.table_metadata(changelog)
            owners = {shard: url.rstrip("/") for url, topics in held.items() for shard in topics.get(changelog, [])}
            recovering = any(partition.topic == changelog for partition in reading.expected)
            self._reading, self._owners = reading, None if recovering else owners
        return self._owners
