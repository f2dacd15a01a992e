"""One very large board on a real worker: its memory, the cost of corrections, and its recovery."""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from testbed.clients import Reader, Writer
from testbed.cluster import Cluster
from testbed.worker import Worker

RATE = 20_000  # matches in each second of event time, so a minute late is 1.2 million matches back
FIRST_TIME = 1_700_000_000_000_000
MATCH = b'{"board":"big","id":"%016x","time":%d,"a":"p%d","b":"p%d","result":"a"}'
REPEATS = 9
PATIENCE = 600


def time_of(number: int) -> int:
    return FIRST_TIME + number * 1_000_000 // RATE


def match(number: int, a: int, b: int, time: int) -> bytes:
    return MATCH % (number * 0x9E3779B97F4A7C15 % 2**64, time, a, b)


def fill(brokers: str, matches: int, players: int) -> None:
    writer, draw = Writer(brokers, {"linger.ms": 50, "delivery.report.only.error": True}), np.random.default_rng(0)
    for first in range(0, matches, 50_000):
        a = draw.integers(players, size=min(50_000, matches - first))
        b = (a + draw.integers(1, players, size=len(a))) % players
        for number, (one, other) in enumerate(zip(a.tolist(), b.tolist(), strict=True), first):
            writer.producer.produce("match-results", match(number, one, other, time_of(number)), b"big")
        writer.flush()


class Board:
    def __init__(self, brokers: str, worker: Worker) -> None:
        self.worker, self._writer, self._reader = (
            worker,
            Writer(brokers, {"linger.ms": 0}),
            Reader(brokers, "leaderboards"),
        )
        self.events = 0

    def reach(self, events: int) -> None:
        deadline = time.monotonic() + PATIENCE
        while self.events != events:
            if records := self._reader.poll():
                self.events = json.loads(records[-1].value())["events"]
            elif time.monotonic() > deadline or not self.worker.check():
                raise TimeoutError(f"the board has {self.events:,} events and not {events:,}")
            time.sleep(0.001)

    def milliseconds(self, topic: str, event: bytes | dict[str, str], more: int) -> float:
        """From producing an event to reading the leaderboard that shows it."""
        time.sleep(0.3)  # past `publish_every`, which would otherwise be most of what is measured
        start = time.monotonic()
        self._writer.send(topic, [event])
        self.reach(self.events + more)
        return 1000 * (time.monotonic() - start)


def resident(worker: Worker) -> int:
    return psutil.Process(worker.pid).memory_info().rss


def started(brokers: str, folder: Path) -> tuple[Worker, float]:
    start, worker = time.monotonic(), Worker(brokers, "", folder)
    while not worker.check().rebalances():
        time.sleep(0.02)
    return worker, time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=10_000_000)
    parser.add_argument("--players", type=int, default=1_000_000)
    matches, players = vars(parser.parse_args()).values()
    rows: dict[str, str] = {}

    with Cluster() as cluster, tempfile.TemporaryDirectory() as folder:
        started(cluster.brokers, Path(folder))[0].stop()  # compiles, and makes the topics
        worker, empty_start = started(cluster.brokers, Path(folder))
        idle, board = resident(worker), Board(cluster.brokers, worker)
        fill(cluster.brokers, matches, players)
        board.reach(matches)

        timings: dict[str, list[float]] = {}
        first = json.loads(match(0, 0, 0, 0))["id"]
        for repeat in range(REPEATS):
            number = matches + 2 * repeat
            for name, topic, event, more in [
                ("A punctual match", "match-results", match(number, 1, 2, time_of(number)), 1),
                ("A match a minute late", "match-results", match(number + 1, 3, 4, time_of(number - 60 * RATE)), 1),
                ("Voiding the first match", "board-commands", {"board": "big", "action": "void", "event": first}, -1),
                ("Restoring it", "board-commands", {"board": "big", "action": "restore", "event": first}, 1),
            ]:
                timings.setdefault(name, []).append(board.milliseconds(topic, event, more))
        for name, each in timings.items():
            rows[name] = f"{statistics.median(each):.0f} ms (at most {max(each):.0f})"

        rows["An idle worker's memory"] = f"{idle / 1e6:,.0f} MB"
        rows["The board's memory, above that"] = f"{(resident(worker) - idle) / 1e6:,.0f} MB"
        worker.stop()
        worker, start = started(cluster.brokers, Path(folder))
        rows["The same, after recovery"] = f"{(resident(worker) - idle) / 1e6:,.0f} MB"
        rows["100 bytes a match and 200 a player"] = f"{(100 * matches + 200 * players) / 1e6:,.0f} MB"
        rows["A new process, until it is ready"] = f"{start:.1f} s ({empty_start:.1f} s with no state)"
        worker.stop()

    print(f"| {matches:,} matches, {players:,} players | |\n|---|--:|")
    print(*(f"| {name} | {figure} |" for name, figure in rows.items()), sep="\n")


if __name__ == "__main__":
    main()
