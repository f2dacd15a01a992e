"""What the workers have committed, read as it comes, so that compaction hides nothing."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple, Self

from confluent_kafka import Message

from testbed.clients import Reader


class Edition(NamedTuple):
    time: float  # when its worker wrote it, which is before its commit
    version: int
    events: int


class Outputs:
    def __init__(self, brokers: str, prefix: str) -> None:
        self._open = ExitStack()
        self._readers = {
            topic: self._open.enter_context(Reader(brokers, prefix + topic))
            for topic in ("leaderboards", "ratings", "pair-verdicts", "dead-letters")
        }
        self.editions: dict[str, list[Edition]] = defaultdict(list)
        self.leaderboards: dict[str, dict[str, Any]] = {}
        self.ratings: dict[str, dict[str, float]] = defaultdict(dict)
        self.verdicts: list[dict[str, Any]] = []
        self.dead_letters: set[bytes] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def poll(self) -> None:
        for record in self._new("leaderboards"):
            board = json.loads(record.value())
            self.leaderboards[board["board"]] = board
            self.editions[board["board"]].append(
                Edition(record.timestamp()[1] / 1000, board["version"], board["events"])
            )
        for record in self._new("ratings"):
            name, entry = json.loads(record.key())
            if record.value() is None:
                self.ratings[name].pop(entry, None)
            else:
                self.ratings[name][entry] = json.loads(record.value())["rating"]
        self.verdicts += [json.loads(record.value()) for record in self._new("pair-verdicts")]
        self.dead_letters |= {record.value() for record in self._new("dead-letters")}

    def read_to_the_end(self) -> None:
        for reader in self._readers.values():
            reader.read()
        self.poll()

    def _new(self, topic: str) -> Iterator[Message]:
        reader = self._readers[topic]
        reader.poll()
        yield from reader.records
        reader.records.clear()
