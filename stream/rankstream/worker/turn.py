"""One turn of a shard's engine, run off the event loop: what is waiting goes in, and what to write comes out."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import msgspec
import numpy as np

from rankstream.columns.table import concat
from rankstream.engine import Engine, Outputs, Receipt
from rankstream.events.tables import Events
from rankstream.kafka.topics import Topics
from rankstream.kafka.writing import Record
from rankstream.worker.routing import Envelope, opened
from rankstream.worker.transport import Fetch

_REST = 4  # while input is waiting, a pass that took t is followed by 4t without one
_SNAPSHOT_EVERY = 60.0
_JOINED_BYTES = 1 << 18  # smaller records are joined, since the engine has a fixed cost for each batch

_json = msgspec.json.Encoder().encode


class Refused(NamedTuple):
    offset: int
    cause: str
    events: Events
    row: int


@dataclass
class Turn:
    receipt: Receipt = field(default_factory=Receipt)
    refused: dict[tuple[str, int], list[Refused]] = field(default_factory=lambda: defaultdict(list))
    records: dict[str, list[Record]] = field(default_factory=dict)  # by topic


class Turns:
    def __init__(self, engine: Engine, topics: Topics) -> None:
        self.engine, self._topics = engine, topics
        self._rest_until = self._busy_until = 0.0
        self._snapshot_at = time.monotonic() + _SNAPSHOT_EVERY

    def next_at(self) -> float:
        """When a turn is needed even if no input comes."""
        return min(self._pass_at(), self._snapshot_at if self.engine.has_unsaved_ratings else np.inf)

    def take(self, fetches: list[Fetch]) -> Turn:
        turn, engine, topics = Turn(), self.engine, self._topics
        if fetches:
            self._apply(fetches, turn)

        outputs, now = Outputs(), time.monotonic()
        if now >= self._pass_at():
            outputs = engine.publish(now)
        turn.records = {
            topics.verdicts: [(_json((each.board, each.id)), _json(each), []) for each in outputs.verdicts],
            topics.ratings: [
                (_json((each.board, each.id)), each.entry and _json(each.entry), [])
                for each in engine.withdrawn() + outputs.ratings
            ],
            topics.leaderboards: [(each.board.encode(), _json(each), []) for each in outputs.leaderboards],
        }
        if outputs.leaderboards:
            self._rest_until = time.monotonic() + _REST * (time.monotonic() - now)

        if snapshots := engine.has_unsaved_ratings and now >= self._snapshot_at:
            self._snapshot_at = now + _SNAPSHOT_EVERY
        if fetches or outputs.leaderboards or snapshots:
            turn.records[topics.changelog] = [(key, value, []) for key, value in engine.commit(snapshots).items()]
        return turn

    def _pass_at(self) -> float:
        due = self.engine.due()
        return np.inf if due is None else max(due, min(self._rest_until, self._busy_until))

    def _apply(self, fetches: list[Fetch], turn: Turn) -> None:
        records = [record for fetch in fetches for record in fetch.records()]
        backlog = fetches[-1].backlog
        for small, run in groupby(records, lambda record: len(record.value) < _JOINED_BYTES):
            for _, alike in groupby(map(opened, run), lambda each: each[0].kind if small else object()):
                envelopes, batches = zip(*alike, strict=True)
                self._apply_joined(envelopes, batches, turn)
                backlog = fetches[-1].backlog or envelopes[-1].backlog
        self.engine.position = fetches[-1].end
        # A backlog elsewhere may hold nothing more for this shard, so the expectation of input lapses.
        self._busy_until = time.monotonic() + 1 if backlog else 0

    def _apply_joined(self, envelopes: tuple[Envelope, ...], batches: tuple[Events, ...], turn: Turn) -> None:
        events = concat(batches)
        receipt = self.engine.apply(events.replace(source=np.arange(len(events))))
        turn.receipt += receipt
        if receipt.refusals:
            origins = np.repeat(np.arange(len(batches)), [len(batch) for batch in batches])
            for row, cause in receipt.refusals:
                origin = envelopes[origins[row]]
                turn.refused[origin.topic, origin.partition].append(
                    Refused(int(events.source[row]), cause, events, row)
                )
