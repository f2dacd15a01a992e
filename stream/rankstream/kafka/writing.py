"""Writing many records, a Kafka batch at a time."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from aiokafka import AIOKafkaProducer

from rankstream.kafka.partitioning import partitions_of

Headers = list[tuple[str, bytes | None]]
Record = tuple[bytes | None, bytes | None, Headers]  # key, value and headers
Sent = list[asyncio.Future[Any]]


async def write(
    producer: AIOKafkaProducer,
    topic: str,
    records: Sequence[Record],
    partition: int | None = None,
    timestamp: int | None = None,
) -> Sent:
    """Queue the records, by their keys unless a partition is given. They are stored once the futures are done."""
    shares: dict[int, Any] = defaultdict(list)
    if partition is None:
        count = len(await producer.partitions_for(topic))
        for number, record in zip(partitions_of([key for key, _, _ in records], count).tolist(), records, strict=True):
            shares[number].append(record)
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
