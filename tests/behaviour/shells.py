"""One face for the embedded engine, workers on Kafka, and either shell over HTTP. Each test has its own board."""

import asyncio
import json
import uuid
from itertools import count, cycle, takewhile

import msgspec

from rankstream import Rater
from rankstream.engine import Queries
from rankstream.kafka.reading import stored_engine
from rankstream.outputs import Reviewer
from rankstream.settings import load
from testbed.api import path
from testbed.waiting import until

SETTINGS = """
top = 1000
publish_every = 0
publish_ratings = true

[kafka]
shards = 1
partitions = 2

[boards."mean-*"]
method = "mean"

[boards."zscore-*"]
method = "zscore"

[boards."averaged-*"]
repeats = "mean"

[boards."ranged-*"]
range = [1, 10]
"""

INPUTS = {"match": "match-results", "review": "review-scores", "pair": "reviewer-pairs", "command": "board-commands"}
OUTPUTS = ["leaderboards", "pair-verdicts", "ratings", "dead-letters", "rankstream-state-changelog"]


class Shell:
    def __init__(self):
        self.use("default")

    def use(self, section):
        """Go on with a new board, which has the settings of this section."""
        self.board = f"{section}-{uuid.uuid4().hex}"

    def arrive(self, *events):
        """Each event reaches the board before the next is sent."""
        for event in events:
            self.send(event)

    def send(self, *events):
        """Events that may overtake each other."""
        self.send_records([(event["type"], msgspec.json.encode(event | {"board": self.board})) for event in events])

    def ratings(self):
        return {entry["id"]: entry["rating"] for entry in self.leaderboard()["entries"]}


class Embedded(Shell):
    def __init__(self, file):
        super().__init__()
        self._rater, self._refusals, self._verdicts = Rater(load(file)), [], []

    def send_records(self, records):
        self._refusals += self._rater.add([record for _, record in records], skip_bad=True).refusals
        self._verdicts += self._rater.verdicts()

    def leaderboard(self):
        return msgspec.to_builtins(self._rater.leaderboard(self.board))

    def reviewers(self):
        return self._rater.reviewers(self.board)

    def verdicts(self):
        return msgspec.to_builtins(self._verdicts)

    def refusals(self):
        return [cause for _, cause in self._refusals]

    def everything(self):
        return b"".join([msgspec.json.encode([self.leaderboard(), self.reviewers()]), *self._rater.export(self.board)])


class OnKafka(Shell):
    """Records go to the partitions in turn, each with another key."""

    def __init__(self, workers, settings, writer, readers):
        super().__init__()
        self._workers, self._settings, self._writer, self._readers = workers, settings, writer, readers
        self._earlier_letters, self._turns = len(readers["dead-letters"].records), count()

    def send_records(self, records):
        lanes = set()
        for kind, record in records:
            turn = next(self._turns)
            lanes.add((kind, turn % 2))
            self._put(kind, record, turn % 2, str(turn))
        self._await_markers(lanes)

    def leaderboard(self):
        return self._committed("leaderboards").latest()[self.board.encode()]

    def reviewers(self):
        return Queries(asyncio.run(stored_engine(self._settings, self.board))).reviewers(self.board)

    def verdicts(self):
        verdicts = (json.loads(record.value()) for record in self._committed("pair-verdicts").read())
        return [verdict for verdict in verdicts if verdict["board"] == self.board]

    def refusals(self):
        letters = self._committed("dead-letters").read()[self._earlier_letters :]
        causes = (dict(each.headers())["__connect.errors.exception.message"] for each in letters if each.value())
        return [cause.decode() for cause in causes]

    def everything(self):
        """What compaction leaves of the outputs and the state."""
        live = {}
        for topic in ("leaderboards", "ratings", "rankstream-state-changelog"):
            live |= {(topic, record.key()): record.value() for record in self._committed(topic).read()}
        return b"".join(key + value for (_, key), value in live.items() if value)

    def settle(self, kinds):
        """Wait for whatever anyone has written to these types' topics."""
        self._await_markers([(kind, partition) for kind in kinds for partition in (0, 1)])

    def _put(self, kind, record, partition, key):
        self._writer.put(self._settings.kafka.prefix + INPUTS[kind], record, partition=partition, key=key)

    def _committed(self, topic):
        """A transaction shows on its partitions one by one, but on all of them before the next shows on any."""
        self._await_markers([("match", 0)])
        return self._readers[topic]

    def _await_markers(self, lanes):
        """Follow the records in each partition with an event for a new board and a tombstone, and wait for both."""
        awaited = set()
        for kind, partition in lanes:
            marker = uuid.uuid4().hex
            awaited |= {(topic, marker.encode()) for topic in ("leaderboards", "dead-letters")}
            self._put(kind, _MARKERS[kind] | {"board": marker}, partition, marker)
            self._put(kind, None, partition, marker)
        self._writer.flush()

        def come():
            for worker in self._workers:
                worker.check()
            for topic in ("leaderboards", "dead-letters"):
                awaited.difference_update((topic, record.key()) for record in self._readers[topic].poll())
            return not awaited

        until(come, "the worker to catch up")


class OverHttp(Shell):
    """Requests go to the servers in turn. One that is refused is sent again without the events that it names."""

    def __init__(self, servers):
        super().__init__()
        self._apis, self._refusals = cycle([server.api for server in servers]), []

    def send_records(self, records):
        lines = [record for _, record in records]
        while (answer := next(self._apis).ask("/events", b"\n".join(lines))).status == 422:
            refused = {each["index"]: each["cause"] for each in answer.json()["refused"]}
            self._refusals += refused.values()
            lines = [line for index, line in enumerate(lines) if index not in refused]
        assert answer.ok()["stored"] == len(lines)

    def leaderboard(self):
        return self._get()

    def reviewers(self):
        return msgspec.convert(self._get("reviewers")["reviewers"], list[Reviewer])

    def verdicts(self):
        pages = (self._get("verdicts", offset=offset)["verdicts"] for offset in count(0, 1000))
        return [verdict for page in takewhile(bool, pages) for verdict in page]

    def refusals(self):
        return self._refusals

    def everything(self):
        parts = [[], ["reviewers"], ["export"]]
        return b"".join(next(self._apis).ask(path("boards", self.board, *part)).body for part in parts)

    def _get(self, *segments, **query):
        return next(self._apis).get("boards", self.board, *segments, **query)


class OnWorkers(OverHttp):
    def __init__(self, workers, *system):
        super().__init__(workers)
        self._kafka = OnKafka(workers, *system)

    def send_records(self, records):
        super().send_records(records)
        self._kafka.settle({kind for kind, _ in records})

    def refusals(self):
        return super().refusals() + self._kafka.refusals()


_MARKERS = {
    "match": {"winner": "a", "loser": "b"},
    "review": {"item": "p", "reviewer": "r", "score": 1},
    "pair": {"item_a": "p", "reviewer_a": "r", "item_b": "q", "reviewer_b": "s"},
    "command": {"action": "start", "entry": "a", "rating": 1},
}
