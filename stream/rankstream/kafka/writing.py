"""Writing many records, a Kafka batch at a time."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.partitioner import murmur2

Headers = list[tuple[str, bytes | None]]
Record = tuple[bytes | None, bytes | None, Headers]  # key, value and headers
Sent = list[asyncio.Future[Any]]


def partition_of(key: bytes | None, partitions: int) -> int:
    """As Kafka's Java client chooses."""
    return (murmur2(key) & 0x7FFFFFFF) % partitions if key is not None and partitions > 1 else 0


async def write(
    producer: AIOKafkaProducer,
    topic: str,
    records: Iterable[Record],
    partition: int | None = None,
    timestamp: int | None = None,
) -> Sent:
    """Queue the records, by their keys unless a partition is given. They are stored once the futures are done."""
    shares: dict[int, Any] = defaultdict(list)
    if partition is None:
        count = len(await producer.partitions_for(topic))
        for record in records:
            shares[partition_of(record[0], count)].append(record)
    else:
        shares[partition] = records

    sent = []
    for number, share in shares.items():
        batch = producer.create_batch()
        for key, value, headers in share:
            while batch.append(key=key, value=value, timestamp=timestamp, headers=headers) is None:
                sent.append(await producer.send_batch(batch, topic, partition=number))
                batch = producer.create_batch()
        if batch.record_count():
            sent.append(await producer.send_batch(batch, topic, partition=number))
    return sent
