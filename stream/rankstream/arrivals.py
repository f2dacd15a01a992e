"""Events that are handed over directly, in a call or a request, and so have no record to take an id or a time from."""

import secrets
import threading
import time
from collections.abc import Sequence

import numpy as np

from rankstream.events.decoding import decode_mixed
from rankstream.events.defaults import lacks_ids, with_ids, with_times
from rankstream.events.tables import Events, Refusal


class Arrivals:
    def __init__(self) -> None:
        self._clock, self._lock = 0, threading.Lock()
        self._origin = secrets.randbits(32)

    def checked(self, records: Sequence[bytes], key: bytes | None = None) -> tuple[list[Events], list[Refusal]]:
        """The valid events, a batch for each type, and the rest by index.

        An event without a time happens now, in the order given. One without an id is new; or, with a `key` of 16
        bytes, is the same event as had its index under that key before.
        """
        with self._lock:
            now = max(time.time_ns() // 1000, self._clock)
            self._clock = now + len(records)
        batches, refused = [], []
        for batch, refusals in decode_mixed(records, np.arange(len(records)), now):
            moments = now + batch.source
            if lacks_ids(batch) and key:
                high, low = (int.from_bytes(half) >> 4 for half in (key[:8], key[8:]))
                batch = with_ids(batch, "k", (high, 15), (low, 15), (batch.source, 5))
            elif lacks_ids(batch):
                batch = with_ids(batch, "p", (moments, 14), (self._origin, 8))
            batches += [with_times(batch, moments)] if len(batch) else []
            refused += refusals
        return batches, refused
