"""One timed run: from a process's start to the leaderboard that counts every match."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from bench.contestants import Contestant
from bench.course import Course
from testbed.child import Child

SHUTDOWN = 20  # seconds


class DidNotFinish(Exception):
    """A run that does not count. The first line says why, and the contestant's log follows."""


@dataclass(frozen=True)
class Lap:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    checked: bool


def run(contestant: Contestant, course: Course, timeout: float) -> Lap:
    try:
        command = contestant.command(course)
    except (OSError, subprocess.CalledProcessError) as error:
        raise DidNotFinish(f"could not be built\n{error}") from error
    course.reset()
    checked = contestant.orders_by_time or not course.scattered
    # An empty folder and no variables, so that rankstream has its default settings.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RANKSTREAM_")}
    with tempfile.TemporaryDirectory(prefix="lap-") as folder, contextlib.closing(_reader(course)) as reader:
        start = time.monotonic()
        with Child(command, Path(folder, "log"), cwd=folder, env=environment) as child:
            meter = _Meter(child.pid)
            leaderboard: dict[str, Any] = {"events": 0}

            def failure(reason: str) -> DidNotFinish:
                return DidNotFinish(f"{reason}\n{child.tail()}")

            while (events := leaderboard["events"]) < course.count:
                if child.poll() is not None:
                    raise failure(f"exited with status {child.returncode} after {events:,} matches")
                if time.monotonic() - start > timeout:
                    raise failure(f"timed out after {timeout:g} s and {events:,} matches")
                meter.sample()
                if (record := reader.poll(0.1)) is not None and not record.error():
                    leaderboard = json.loads(record.value())
            seconds = time.monotonic() - start
            meter.sample()
            _stop(child)
            if events > course.count:
                raise failure(f"counted {events:,} matches of {course.count:,}")
            if checked and (objection := course.reference.objection(leaderboard["entries"])):
                raise failure(f"wrong top 100\n{objection}")
    return Lap(seconds, meter.cpu_seconds, meter.peak_bytes, checked)


def _reader(course: Course) -> Consumer:
    reader = Consumer(
        {
            "bootstrap.servers": course.brokers,
            "group.id": "timekeeper",
            "enable.auto.commit": False,
            "isolation.level": "read_committed",
        }
    )
    reader.assign([TopicPartition(course.output, 0, OFFSET_BEGINNING)])
    return reader


def _stop(child: Child) -> None:
    # Asked before it is killed, so that it leaves its group and the next run need not wait for a timeout.
    child.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(SHUTDOWN)


class _Meter:
    """The CPU time and the highest resident memory seen, of a process and its descendants."""

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self.cpu_seconds = 0.0
        self.peak_bytes = 0

    def sample(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [self._root, *self._root.children(recursive=True)]
            times = [process.cpu_times() for process in family]
            self.cpu_seconds = sum(t.user + t.system + t.children_user + t.children_system for t in times)
            self.peak_bytes = max(self.peak_bytes, sum(process.memory_info().rss for process in family))
