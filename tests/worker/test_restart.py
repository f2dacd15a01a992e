"""What a worker makes of the state that an earlier one left."""

import json
import re
from fnmatch import fnmatchcase
from random import Random

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import NewPartitions, OffsetSpec

from testbed.waiting import PATIENCE

MATCHES, CHANGELOG = "match-results", "rankstream-state-changelog"
ONE_WIN = {"a": 1516, "b": 1484}


@pytest.fixture
def stopped(system):
    """An installation whose worker has rated one match, on input partition 0, and stopped."""
    worker = system.start().ready()
    system.send(MATCHES, {"winner": "a", "loser": "b"}, partition=0)
    system.leaderboard("matches", 1)
    assert worker.stop() == 0
    return system


def refusal(system):
    worker = system.start()
    assert worker.wait(PATIENCE) == 1
    assert "Traceback" not in worker.said()
    return worker.tail(1)


def expire(system, topic, partition):
    """Delete the partition's records, as retention does."""
    (deleted,) = system.admin.delete_records([TopicPartition(system.prefix + topic, partition, -1)]).values()
    deleted.result()


def delete_as_told(system, cure):
    group, named = re.search(r"delete the group (\S+) and the topics (.*?), and start", cure).groups()
    patterns = re.split(", | and ", named)
    doomed = {topic for topic in system.admin.list_topics().topics if any(fnmatchcase(topic, at) for at in patterns)}
    for deleted in (system.admin.delete_consumer_groups([group]) | system.admin.delete_topics([*doomed])).values():
        deleted.result()
    system.until(lambda: doomed.isdisjoint(system.admin.list_topics().topics), "the topics to go")
    system.reconnect()


def move_as_told(system, cure, exported):
    """The input is gone by now, so only the export can bring the board back."""
    assert "`rankstream export`" in cure
    assert "`rankstream send`" in cure
    expire(system, MATCHES, 0)
    delete_as_told(system, cure)
    system.start().ready()
    (system.folder / "saved.jsonl").write_text(exported)
    system.run("send", "saved.jsonl")
    assert system.ratings("matches", 1) == ONE_WIN


def test_new_settings_rate_the_history_again(stopped):
    before = stopped.leaderboard("matches")["version"]
    stopped.configure("boards.matches = { k = 10, publish_ratings = true }")
    stopped.start()
    stopped.until(lambda: stopped.leaderboard("matches")["version"] > before, "a new leaderboard")
    assert stopped.ratings("matches", 1) == {"a": 1505, "b": 1495}
    mirror = stopped.reader("ratings")
    stopped.until(lambda: len(mirror.latest()) == 2, "both ratings")
    assert {entry["id"]: entry["rating"] for entry in mirror.latest().values()} == {"a": 1505, "b": 1495}


def test_another_number_of_shards_is_refused_with_a_cure(stopped):
    exported = stopped.run("export", "matches")
    stopped.configure(shards=3)
    cure = refusal(stopped)
    assert "stored in 2 shards, but kafka.shards is 3; set it to 2" in cure
    move_as_told(stopped, cure, exported)


def test_partitions_added_to_the_changelog_are_refused_with_a_cure(stopped):
    topic = stopped.prefix + CHANGELOG
    stopped.admin.create_partitions([NewPartitions(topic, 3)])[topic].result()
    cure = refusal(stopped)
    assert f"{topic} has 3 partitions and must have 2" in cure
    move_as_told(stopped, cure, stopped.run("export", "matches"))


@pytest.mark.parametrize("lost", ["one record", "every record"])
def test_a_changelog_with_records_missing_is_refused_with_a_cure(stopped, lost):
    records = [record for record in stopped.reader(CHANGELOG).read() if record.value()]
    for record in records if lost == "every record" else [each for each in records if b"matches/" in each.key()]:
        stopped.send(CHANGELOG, None, key=record.key(), partition=record.partition())
    cure = refusal(stopped)
    assert "records missing" in cure
    delete_as_told(stopped, cure)
    stopped.start().ready()
    assert stopped.ratings("matches", 1) == ONE_WIN


@pytest.mark.parametrize("partition", [0, 1], ids=["read before", "never yet read"])
def test_input_lost_to_retention_is_refused_with_a_cure(stopped, partition):
    stopped.send(MATCHES, {"winner": "lost", "loser": "a"}, partition=partition)
    expire(stopped, MATCHES, partition)
    cure = refusal(stopped)
    assert "deleted before they were read" in cure

    group, topic = re.search(r"--group (\S+) --topic (\S+) --reset-offsets --to-earliest", cure).groups()
    earliest = stopped.admin.list_offsets({TopicPartition(topic, number): OffsetSpec.earliest() for number in (0, 1)})
    offsets = [TopicPartition(topic, each.partition, found.result().offset) for each, found in earliest.items()]
    stopped.admin.alter_consumer_group_offsets([ConsumerGroupTopicPartitions(group, offsets)])[group].result()
    stopped.start()
    stopped.send(MATCHES, {"winner": "c", "loser": "d"}, partition=partition)
    assert stopped.ratings("matches", 2) == ONE_WIN | {"c": 1516, "d": 1484}


def test_a_board_far_larger_than_a_record_is_recovered(system):
    random, matches = Random(0), 60_000
    players = [random.randbytes(50).hex() for _ in range(50_000)]
    events = [
        {"id": random.randbytes(100).hex(), "time": time}
        | dict(zip(("winner", "loser"), random.sample(players, 2), strict=True))
        for time in range(matches + 1)
    ]
    worker = system.start().ready()
    system.send(MATCHES, *events[1:])
    system.leaderboard("matches", matches)
    assert worker.stop() == 0
    live = {
        (record.partition(), record.key()): len(record.value() or b"") for record in system.reader(CHANGELOG).read()
    }
    assert sum(live.values()) > 15 * max(live.values()) > 10_000_000

    system.start()
    system.send(MATCHES, events[1], events[0])  # a repeat, and a match that comes before all the rest
    (system.folder / "all.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    rated = json.loads(system.run("rate", "all.jsonl", "--format", "json", "--limit", 100))
    assert system.leaderboard("matches", matches + 1) | {"version": 0} == rated | {"version": 0}
