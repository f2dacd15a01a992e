"""Faust and aiokafka, changed so that a whole fetch is one event and a rebalance loses none.

Every use of their private names is in this package. Their versions are pinned, and tests check each name.
"""

from rankstream.worker.transport.application import BatchApp
from rankstream.worker.transport.batches import Unpacked
from rankstream.worker.transport.fetches import Fetch
from rankstream.worker.transport.transactions import commit, enlist

__all__ = ["BatchApp", "Fetch", "Unpacked", "commit", "enlist"]
