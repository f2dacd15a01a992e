"""A partition's whole fetch as one value. Faust costs over 100 µs for an event, and the real work less than one."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from aiokafka.errors import CorruptRecordException
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord

from rankstream.worker.transport.headers import forgivingly


@dataclass
class Fetch:
    """The committed records from `start` up to `end`. There may be none: markers and compaction leave gaps."""

    topic: str
    partition: int
    start: int
    end: int
    size: int
    batches: list[Any]
    raw: bytes
    backlog: bool = False  # more is waiting in the topic
    ack: Callable[[], None] = lambda: None

    def records(self) -> list[Any]:
        """aiokafka's own records, with `offset`, `timestamp`, `key`, `value` and `headers`. Call it once."""
        try:
            records = list(chain.from_iterable(self.batches))
        except UnicodeDecodeError:
            records = list(forgivingly(self.raw, {batch.base_offset for batch in self.batches}))
        self.batches, self.raw = [], b""
        if records and records[0].offset < self.start:
            return [record for record in records if record.offset >= self.start]
        return records


def take(result: Any) -> Fetch | None:
    """What `FetchResult.getall` does, but batch by batch, with no `ConsumerRecord` built."""
    partition = result._topic_partition
    if not result.check_assignment(partition):
        return None
    unread = result._partition_records
    data, aborted, start = unread._records, unread._aborted_producers, unread.next_fetch_offset
    batches = []
    while (batch := data.next_batch()) is not None:
        if not batch.validate_crc():
            raise CorruptRecordException(f"invalid CRC in {partition}")
        unread.next_fetch_offset = batch.next_offset
        if batch.is_transactional:
            unread._consume_aborted_up_to(batch.base_offset)
            if batch.is_control_batch and _is_abort(batch):
                aborted.discard(batch.producer_id)
            if batch.producer_id in aborted:
                continue
        if not batch.is_control_batch:
            batches.append(batch)
    result._update_position()
    end = unread.next_fetch_offset
    return Fetch(partition.topic, partition.partition, start, end, len(data.raw), batches, data.raw)


def _is_abort(marker: Any) -> bool:
    # Compaction leaves a producer's last marker as a batch with no record, on which aiokafka would raise.
    record = next(iter(marker), None)
    return record is not None and ControlRecord.parse(record.key) == ABORT_MARKER
