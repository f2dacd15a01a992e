import json

from pytest import approx


def mirror(system, board, due):
    """Wait until the `ratings` topic says this of the board's entries. None is a tombstone."""

    def said():
        latest = {tuple(json.loads(key)): entry for key, entry in system.reader("ratings").latest().items()}
        return {id: entry and entry["rating"] for (name, id), entry in latest.items() if name == board}

    system.until(lambda: said() == approx(due), f"the ratings {due}")


def test_the_ratings_topic_follows_corrections_with_real_tombstones(running):
    board = {"board": "mirrored-chess"}
    gain = 32 * (1 - 1 / (1 + 10 ** (-16 / 400)))
    both = {"a": 1516 + gain, "b": 1484, "c": 1500 - gain}
    first = board | {"id": "m1", "time": 1, "winner": "a", "loser": "b"}
    running.send("match-results", first, board | {"id": "m2", "time": 2, "winner": "a", "loser": "c"})
    mirror(running, board["board"], both)

    steps = [
        ({"action": "void", "event": "m1"}, {"a": 1516, "b": None, "c": 1484}),
        ({"action": "restore", "event": "m1"}, both),
        ({"action": "ban", "entry": "c"}, {"a": 1516, "b": 1484, "c": None}),
        ({"action": "unban", "entry": "c"}, both),
        ({"action": "erase", "entry": "a"}, both | {"a": None}),
    ]
    for time, (command, due) in enumerate(steps, 10):
        running.send("board-commands", board | command | {"time": time})
        mirror(running, board["board"], due)

    running.send("match-results", first | {"revision": 1, "loser": "d"})
    mirror(running, board["board"], both | {"a": None, "b": None, "d": 1484})
    # `latest` would also read the JSON text null as None, and compaction would not remove that.
    assert b"null" not in {record.value() for record in running.reader("ratings").read()}
