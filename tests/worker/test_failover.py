"""Workers that are killed, stopped, joined by others, or cut off."""

import json
from itertools import count, islice, pairwise
from random import Random

from confluent_kafka import ConsumerGroupTopicPartitions
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource

from testbed.waiting import PATIENCE

MATCHES = "match-results"


class Stream:
    """Matches on several boards, many of them late, which keep coming while a test waits."""

    def __init__(self, system, name):
        self.system, self.boards, self.sent = system, [f"{name}-{number}" for number in range(6)], []
        self._matches = self._endless(Random(0))

    def _endless(self, random):
        for number in count():
            time = number + random.randrange(500)
            for board in self.boards:
                winner, loser = random.sample(range(100), 2)
                yield {"board": board, "id": number, "time": time, "winner": winner, "loser": loser}

    def put(self, each):
        for match in islice(self._matches, each * len(self.boards)):
            self.sent.append(match)
            self.system.writer.put(self.system.prefix + MATCHES, match)

    def until(self, condition, what):
        def flow():
            self.put(10)
            self.system.writer.flush()
            return condition()

        self.system.until(flow, what)

    def counted(self):
        return sum(board["events"] for board in self.system.reader("leaderboards").latest().values())

    def assert_ends_as_in(self, undisturbed):
        undisturbed.send(MATCHES, *self.sent, partition=0)
        events = len(self.sent) // len(self.boards)
        for board in self.boards:
            ours, calm = (each.leaderboard(board, events) for each in (self.system, undisturbed))
            assert ours | {"version": 0} == calm | {"version": 0}
            records = self.system.reader("leaderboards").read()
            versions = [json.loads(record.value())["version"] for record in records if record.key() == board.encode()]
            assert all(earlier < later for earlier, later in pairwise(versions))


def members(system):
    return system.admin.describe_consumer_groups([system.group])[system.group].result().members


def committed(system, topic):
    request = [ConsumerGroupTopicPartitions(system.group)]
    offsets = system.admin.list_consumer_group_offsets(request)[system.group].result().topic_partitions
    return {each.partition: each.offset for each in offsets if each.topic == system.prefix + topic}


def test_a_worker_killed_in_mid_stream_ends_with_the_ratings_of_an_undisturbed_run(system, running):
    stream, worker = Stream(system, "killed"), system.start().ready()
    stream.until(stream.counted, "the first leaderboards")
    stream.put(5000)
    worker.kill()
    assert stream.counted() < len(stream.sent)
    stream.until(system.start().rebalances, "the next worker")
    stream.assert_ends_as_in(running)


def test_a_second_worker_that_joins_and_leaves_ten_times_changes_nothing(system, running):
    stream, first = Stream(system, "joined"), system.start().ready()
    for _ in range(10):
        second = system.start()
        stream.until(lambda worker=second: "ready; " in worker.check().said(), "the second worker")
        assert "shards []" not in second.said()
        before = stream.counted()
        stream.until(lambda least=before + 300: stream.counted() > least, "both to work")
        second.terminate()
        stream.until(lambda worker=second: worker.poll() is not None, "the second worker to leave")
        assert second.returncode == 0, second.tail()
    stream.assert_ends_as_in(running)
    first.check()


def test_what_a_killed_worker_had_stored_but_not_published_still_appears(system):
    system.configure('publish_every = "1h"')
    worker = system.start().ready()
    pairs = [
        {"id": id, "item_a": f"a{id}", "reviewer_a": "r", "score_a": 2, "item_b": "b", "reviewer_b": "r", "score_b": 1}
        for id in range(3)
    ]
    system.send("reviewer-pairs", pairs[0])
    system.leaderboard("reviews", 1)
    system.send("reviewer-pairs", *pairs[1:])
    system.until(lambda: sum(committed(system, "reviewer-pairs").values()) == 3, "the pairs to be passed on")
    last = system.reader("rankstream-shards-2").read()[-1]
    system.until(lambda: committed(system, "rankstream-shards-2").get(last.partition(), 0) > last.offset(), "the ack")
    worker.kill()
    assert len(system.verdicts("reviews", 1)) == 1

    system.start()
    system.leaderboard("reviews", 3)
    assert sorted(verdict["winner"] for verdict in system.verdicts("reviews", 3)) == ["a0", "a1", "a2"]


def test_sigterm_leaves_the_group_at_once_and_exits_with_0(system):
    system.configure(shards=1)
    workers = [system.start().ready(), system.start().ready()]
    assert "shards []" in "".join(worker.said() for worker in workers)
    system.send(MATCHES, {"winner": "a", "loser": "b"})
    system.leaderboard("matches", 1)
    for left in (1, 0):
        assert workers.pop().stop() == 0
        assert len(members(system)) == left
    assert sum(committed(system, MATCHES).values()) == 1


def test_a_failed_write_stops_the_worker_and_loses_nothing(system):
    def limit_the_changelog(size):
        entry = ConfigEntry("max.message.bytes", str(size), incremental_operation=AlterConfigOpType.SET)
        topic = ConfigResource("topic", f"{system.group}-state-changelog", incremental_configs=[entry])
        system.admin.incremental_alter_configs([topic])[topic].result()
        describe = system.admin.describe_configs
        system.until(lambda: describe([topic])[topic].result()[entry.name].value == entry.value, "the new limit")

    worker = system.start().ready()
    limit_the_changelog(200)
    system.send(MATCHES, {"winner": "a", "loser": "b"})
    assert worker.wait(PATIENCE) == 1
    assert "MessageSizeTooLarge" in worker.tail(1)
    assert not system.reader("leaderboards").read()
    assert not members(system)

    limit_the_changelog(2 << 20)
    system.start()
    assert system.ratings("matches", 1) == {"a": 1516, "b": 1484}


def test_a_worker_that_cannot_make_progress_exits_with_1(cluster, isolated):
    isolated.configure(stall_timeout="8s")
    worker = isolated.start().ready()
    cluster.kill(1)
    assert worker.wait(PATIENCE) == 1
    assert "kafka.stall_timeout" in worker.tail(3)
    assert len(worker.said().splitlines()) < 30
