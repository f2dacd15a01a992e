"""An input topic that is written once and raced over many times."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from confluent_kafka import KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient, NewTopic

from bench.matches import SHAPES, matches
from bench.reference import Reference

PATIENCE = 90  # seconds


@dataclass(frozen=True)
class Layout:
    partitions: int
    key: str
    staggered: bool = False  # each partition holds its own stretch of time, so that nearly every batch is late


LAYOUTS = {
    "keyed": Layout(partitions=1, key="board"),
    "scattered": Layout(partitions=8, key="a"),
    "staggered": Layout(partitions=8, key="a", staggered=True),
}


class Course:
    """`count` matches on `<prefix>match-results`, and the ratings that they should give."""

    def __init__(self, brokers: str, layout: str, shape: str, count: int) -> None:
        self.brokers, self.layout, self.shape, self.count = brokers, layout, shape, count
        self.prefix = f"{layout}-{shape}-{count}-"
        self.input = f"{self.prefix}match-results"
        self.output = f"{self.prefix}leaderboards"
        self.scattered = LAYOUTS[layout].partitions > 1
        self.reference = Reference()
        self._admin = AdminClient({"bootstrap.servers": brokers})
        self._create(NewTopic(self.input, LAYOUTS[layout].partitions))
        self._write()

    def reset(self) -> None:
        """Remove what the last run left, so that the next one starts from the first match with no state."""
        # Only rankstream's group has a fixed name; a peer takes a new one for each run.
        group = f"{self.prefix}rankstream"
        _insist(lambda: self._admin.delete_consumer_groups([group])[group].result(), KafkaError.GROUP_ID_NOT_FOUND)
        self._delete(self._topics() - {self.input})
        self._create(NewTopic(self.output, 1, config={"cleanup.policy": "compact"}))

    def remove(self) -> None:
        self._delete(self._topics())

    def _write(self) -> None:
        shape, layout = SHAPES[self.shape], LAYOUTS[self.layout]
        failures = []
        producer = Producer(
            {
                "bootstrap.servers": self.brokers,
                # A retry must neither repeat nor reorder a match.
                "enable.idempotence": True,
                # Errors only: a new broker makes its first producer retry, which is logged as a warning.
                "log_level": 3,
                "batch.size": 16_384,
                "linger.ms": 100,
                "delivery.report.only.error": True,
                "on_delivery": lambda error, _: failures.append(error),
                **shape.producer,
            }
        )
        for number, match in enumerate(matches(self.count, shape), 1):
            partition = (number - 1) * layout.partitions // self.count if layout.staggered else -1
            producer.produce(self.input, msgspec.json.encode(match), match[layout.key], partition)
            self.reference.rate(match)
            # The producer refuses records once it holds 100,000.
            if number % 90_000 == 0:
                producer.flush()
        producer.flush()
        if failures:
            raise KafkaException(failures[0])

    def _topics(self) -> set[str]:
        # Faust and Quix put words of their own before a topic's name.
        return {topic for topic in self._admin.list_topics(timeout=PATIENCE).topics if self.prefix in topic}

    def _create(self, topic: NewTopic) -> None:
        _insist(lambda: self._admin.create_topics([topic])[topic.topic].result())

    def _delete(self, topics: set[str]) -> None:
        if topics:
            for deletion in self._admin.delete_topics(list(topics)).values():
                deletion.result()


def _insist(request: Callable[[], object], harmless: int | None = None) -> None:
    """Repeat a request until Kafka accepts it: a dead member holds its group until its session times out."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            request()
            return
        except KafkaException as refusal:
            if refusal.args[0].code() == harmless:
                return
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
