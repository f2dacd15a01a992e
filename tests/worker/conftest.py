import json
import subprocess
import sys
import uuid
from contextlib import ExitStack

import pytest

from testbed.clients import Reader, Writer, admin
from testbed.cluster import Cluster
from testbed.waiting import PATIENCE, until
from testbed.worker import Worker


class System(ExitStack):
    """One installation, as its user sees it. Topics are named without the prefix."""

    def __init__(self, brokers, folder):
        super().__init__()
        self.brokers, self.folder, self.prefix = brokers, folder, f"test-{uuid.uuid4().hex[:12]}-"
        self.group = f"{self.prefix}rankstream"
        self.writer, self.admin = Writer(brokers), admin(brokers)
        self.workers, self._readers = [], {}
        self.configure()

    def configure(self, settings="", **kafka):
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in ({"shards": 2, "partitions": 2} | kafka).items())
        (self.folder / "rankstream.toml").write_text(f"{settings}\n[kafka]\n{''.join(lines)}")

    def start(self):
        self.workers.append(self.enter_context(Worker(self.brokers, self.prefix, self.folder)))
        return self.workers[-1]

    def run(self, *arguments):
        """A command's output. It is pointed at this installation unless it is `rate`."""
        flags = [] if arguments[0] == "rate" else ["--brokers", self.brokers, "--prefix", self.prefix]
        command = [sys.executable, "-m", "rankstream", *map(str, arguments), *flags]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def send(self, topic, *values, **record):
        self.writer.send(self.prefix + topic, values, **record)

    def reader(self, topic):
        if topic not in self._readers:
            self._readers[topic] = self.enter_context(Reader(self.brokers, self.prefix + topic))
        return self._readers[topic]

    def reconnect(self):
        """Clients remember a topic's offsets and id, so they are of no use once it has been deleted."""
        self.writer, self._readers = Writer(self.brokers), {}

    def until(self, condition, what):
        return until(condition, lambda: "\n".join([what, *(worker.tail(8) for worker in self.workers[-3:])]))

    def leaderboard(self, board, events=None, **fields):
        """Wait until the board's latest leaderboard has these fields."""
        fields |= {} if events is None else {"events": events}

        def latest():
            found = self.reader("leaderboards").latest().get(board.encode())
            return found if found and fields.items() <= found.items() else None

        return self.until(latest, f"{board} to have {fields}")

    def ratings(self, board, events=None, **fields):
        return {entry["id"]: entry["rating"] for entry in self.leaderboard(board, events, **fields)["entries"]}

    def verdicts(self, board, count):
        def enough():
            found = [json.loads(record.value()) for record in self.reader("pair-verdicts").read()]
            found = [verdict for verdict in found if verdict["board"] == board]
            return found if len(found) >= count else None

        return self.until(enough, f"{count} verdicts on {board}")

    def dead_letter(self, key):
        """The value and the headers of the dead letter whose key starts so."""
        letters = self.reader("dead-letters")
        found = self.until(lambda: [each for each in letters.read() if (each.key() or b"").startswith(key)], str(key))
        return found[0].value(), dict(found[0].headers())


@pytest.fixture
def system(brokers, tmp_path):
    """An installation of this test's own, with no worker yet."""
    with System(brokers, tmp_path) as system:
        yield system


@pytest.fixture(scope="package")
def running(brokers, tmp_path_factory):
    """An installation with one worker that nothing disturbs. Each test uses boards of its own."""
    with System(brokers, tmp_path_factory.mktemp("running")) as system:
        settings = """
            boards."speech-*" = { item_prior = 0.5, reviewer_prior = 5 }
            boards."pairs-*" = { method = "mean", seed = 1 }
            boards."mirrored-*" = { publish_ratings = true }
            boards.widest = { top = 1000 }
        """
        system.configure(settings, shards=8, partitions=8)
        worker = system.start().ready()
        yield system
        assert worker.stop() == 0, worker.tail()


@pytest.fixture
def cluster(can_start_kafka):
    """A broker that a test may kill, and whose files it may read."""
    with Cluster(properties={"log.cleaner.backoff.ms": 100, "log.segment.delete.delay.ms": 0}) as cluster:
        yield cluster


@pytest.fixture
def isolated(cluster, tmp_path):
    with System(cluster.brokers, tmp_path) as system:
        yield system
