"""What a game's client is promised about each 5v5 match that it produces."""

import json

import pytest

from testbed.clients import Reader, Writer
from testbed.waiting import until
from testbed.worker import Worker

SETTINGS = """
[kafka]
shards = 2
partitions = 2

[boards.ladder]
publish_changes = true
tiers = [{name = "Bronze"}, {name = "Silver", min = 1490}, {name = "Gold", min = 1510}]
"""


def match(number):
    """Among ten newcomers, so that its changes are the same whenever it is rated."""
    a, b = ([f"{side}{number}.{seat}" for seat in range(5)] for side in "ab")
    return {"board": "ladder", "id": f"m{number}", "a": a, "b": b, "result": "a"}


def changes(number):
    return [
        {"id": player, "before": 1500, "after": after, "tier_before": "Silver", "tier": tier}
        for side, after, tier in (("a", 1516, "Gold"), ("b", 1484, "Bronze"))
        for player in match(number)[side]
    ]


@pytest.fixture
def start(brokers, prefix, tmp_path):
    (tmp_path / "rankstream.toml").write_text(SETTINGS)
    return lambda: Worker(brokers, prefix, tmp_path)


def test_each_match_has_one_record_of_ten_changes_across_a_kill(start, brokers, prefix):
    writer, topic, sent = Writer(brokers), f"{prefix}match-results", 1

    with start() as worker:
        worker.ready()
        writer.send(topic, [match(0)])
        assert worker.api.get("boards", "ladder", "events", "m0", wait=60)["changes"] == changes(0)
        with Reader(brokers, f"{prefix}rating-changes") as reader:
            # Matches keep coming until some are announced, so that the kill lands with others under way.
            def under_way():
                nonlocal sent
                reader.poll()
                writer.send(topic, map(match, range(sent, sent := sent + 100)))
                return len(reader.records) > 1

            until(under_way, "the first changes")
            worker.kill()

    writer.send(topic, map(match, range(sent, sent := sent + 100)))
    with start() as worker, Reader(brokers, f"{prefix}rating-changes") as reader:
        until(lambda: worker.check() and len(reader.read()) >= sent, "every match's changes")
        records = [json.loads(record.value()) for record in reader.records]
        assert len(records) == sent
        assert {each["event"]: each["changes"] for each in records} == {f"m{n}": changes(n) for n in range(sent)}
        assert worker.ready().api.get("boards", "ladder", "events", "m1", wait=60)["changes"] == changes(1)
