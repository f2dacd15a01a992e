"""Kafka as a user's program sees it, through confluent-kafka, which shares no code with the worker's client."""

import json
import logging
from collections.abc import Iterable
from typing import Any, Self

from confluent_kafka import OFFSET_BEGINNING, Consumer, IsolationLevel, KafkaError, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from testbed.waiting import PATIENCE, until

# Given a logger, a client keeps its refused connections off standard error.
_QUIET = {"logger": logging.getLogger(__name__)}
_QUIET["logger"].addHandler(logging.NullHandler())
_LARGE = {"message.max.bytes": 8 << 20}  # so that only the broker refuses a record


def admin(brokers: str) -> AdminClient:
    return AdminClient({"bootstrap.servers": brokers, **_QUIET})


class Writer:
    """An idempotent producer. `options` are librdkafka's."""

    def __init__(self, brokers: str, options: dict[str, Any] | None = None) -> None:
        self.producer = Producer(
            {"bootstrap.servers": brokers, "enable.idempotence": True, **_LARGE, **_QUIET, **(options or {})}
        )
        self._failures: list[KafkaError] = []

    def put(self, topic: str, value: dict[str, Any] | bytes | None, **record: Any) -> None:
        """Queue a record, a dict as JSON. `record` may give its `key`, `partition`, `timestamp` and `headers`."""
        encoded = json.dumps(value).encode() if isinstance(value, dict) else value
        self.producer.produce(topic, encoded, on_delivery=self._delivered, **record)

    def flush(self) -> None:
        """Wait until the broker has everything that was queued."""
        unsent = self.producer.flush(PATIENCE)
        failures, self._failures = self._failures, []
        if unsent or failures:
            raise RuntimeError(f"{unsent} records unsent and {len(failures)} refused: {failures[:1]}")

    def send(self, topic: str, values: Iterable[dict[str, Any] | bytes | None], **record: Any) -> None:
        for value in values:
            self.put(topic, value, **record)
        self.flush()

    def _delivered(self, error: KafkaError | None, _: Message) -> None:
        if error:
            self._failures.append(error)


class Reader:
    """The committed records of a topic that exists, from its beginning."""

    def __init__(self, brokers: str, topic: str) -> None:
        self.topic = topic
        self.records: list[Message] = []
        self._admin = admin(brokers)  # on the consumer's connection, each question would wait behind a fetch
        self._consumer = Consumer(
            {
                "bootstrap.servers": brokers,
                "group.id": "never-joined",
                "enable.auto.commit": False,
                "auto.offset.reset": "earliest",
                "isolation.level": "read_committed",
                "enable.partition.eof": True,
                "fetch.wait.max.ms": 100,
                **_QUIET,
            }
        )
        partitions = until(lambda: self._consumer.list_topics(topic, PATIENCE).topics[topic].partitions, topic)
        self._reached = dict.fromkeys(partitions, 0)
        self._consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in partitions])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._consumer.close()

    def poll(self) -> list[Message]:
        """The records that have come since the last call, which are also added to `records`. It does not wait."""
        known = len(self.records)
        while messages := self._consumer.consume(10_000, 0):
            for message in messages:
                if not (error := message.error()):
                    self.records.append(message)
                    self._reached[message.partition()] = message.offset() + 1
                elif error.code() == KafkaError._PARTITION_EOF:
                    self._reached[message.partition()] = message.offset()
        return self.records[known:]

    def read(self) -> list[Message]:
        """Every record, up to the topic's present end."""
        latest = {TopicPartition(self.topic, number): OffsetSpec.latest() for number in self._reached}
        asked = self._admin.list_offsets(latest, isolation_level=IsolationLevel.READ_COMMITTED)
        ends = {each.partition: end.result().offset for each, end in asked.items()}

        def reached() -> bool:
            self.poll()
            return all(self._reached[number] >= end for number, end in ends.items())

        until(reached, f"the end of {self.topic}")
        return self.records

    def latest(self) -> dict[bytes, Any]:
        """Each key's last value, decoded from JSON. A tombstone is None."""
        values = {record.key(): record.value() for record in self.read()}
        return {key: value and json.loads(value) for key, value in values.items()}
