"""Each kind of fault, from its landing to its repair, and a seeded plan of them."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from random import Random
from typing import NamedTuple

from chaos.fleet import FENCED, Fleet
from testbed.clients import admin
from testbed.cluster import Cluster
from testbed.waiting import PATIENCE, until

WORKERS = 3
_SESSION_SECONDS = 10


class Scene(NamedTuple):
    cluster: Cluster
    fleet: Fleet
    landing: Callable[[], AbstractContextManager[None]]  # goes round the act itself, to note its moment


class Fault(NamedTuple):
    strike: Callable[[Scene, "Fault"], None]
    delay: float  # from the start of its round
    victim: float  # from 0 to 1
    length: float  # from 0 to 1

    @property
    def kind(self) -> str:
        return self.strike.__name__.replace("_", " ")


def kill_worker(scene: Scene, fault: Fault) -> None:
    worker = scene.fleet.take(fault.victim)
    with scene.landing():
        worker.send_signal(signal.SIGKILL)
    worker.kill()
    time.sleep(8 * fault.length)
    scene.fleet.add()


def freeze_worker(scene: Scene, fault: Fault) -> None:
    worker = scene.fleet.take(fault.victim)
    with scene.landing():
        worker.send_signal(signal.SIGSTOP)
    time.sleep(_SESSION_SECONDS + 1 + 5 * fault.length)
    before = worker.rebalances()
    scene.fleet.thaw(worker)
    until(lambda: worker.poll() is not None or worker.rebalances() > before, lambda: f"a thaw:\n{worker.tail()}")
    if worker.returncode is None:
        scene.fleet.add(worker)
        return
    if FENCED not in worker.tail(3):
        scene.fleet.blame(worker, "after SIGCONT")
    scene.fleet.add()


def kill_broker(scene: Scene, fault: Fault) -> None:
    cluster = scene.cluster
    node = cluster.nodes[int(fault.victim * len(cluster.nodes))]
    with scene.landing():
        cluster.kill(node)
    time.sleep(10 * fault.length)
    cluster.start(node)
    client = admin(cluster.brokers)

    def in_sync() -> bool:
        topics = client.list_topics(timeout=PATIENCE).topics.values()
        return all(node in partition.isrs for topic in topics for partition in topic.partitions.values())

    until(in_sync, f"broker {node} to catch up")


def scale_up(scene: Scene, _: Fault) -> None:
    with scene.landing():
        scene.fleet.add()


def scale_down(scene: Scene, fault: Fault) -> None:
    worker = scene.fleet.take(fault.victim)
    with scene.landing():
        worker.terminate()
    if worker.wait(PATIENCE):
        scene.fleet.blame(worker, "on SIGTERM")


def plan(random: Random, faults: int) -> Iterator[list[Fault]]:
    """Rounds of faults. A round's later ones land in the rebalances and recoveries that its earlier ones cause."""
    deck: list[Callable[[Scene, Fault], None]] = []
    workers = WORKERS
    while faults:
        strikes = []
        for _ in range(min(random.choice([1, 3, 4, 5]), faults)):
            deck = deck or random.sample([kill_worker, kill_worker, freeze_worker, kill_broker, scale_up, scale_up], 6)
            if deck[-1] is kill_broker and kill_broker in strikes:
                break  # with two of three brokers away, Kafka itself stops
            strike = deck.pop()
            if strike is scale_up:
                strike = scale_up if workers + random.choice([0, 1]) <= WORKERS else scale_down
                workers += 1 if strike is scale_up else -1
            strikes.append(strike)
        faults -= len(strikes)
        delays = [0, *sorted(random.uniform(0, _SESSION_SECONDS + 3) for _ in strikes[1:])]
        yield [Fault(*each, random.random(), random.random()) for each in zip(strikes, delays, strict=True)]
