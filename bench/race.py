"""Race rankstream against its peers on a real Kafka, and print a Markdown table for each input.

The job is Elo in state that survives a crash, with the top 100 on a topic every 100 ms. The clock runs from the
process's start to the leaderboard that counts every match, less the same for 1,000 matches. A run whose last top 100
differs from a plain reference's does not count, and the exit status is then 1.
"""

import argparse
import itertools
import os
import sys

from bench import lap
from bench.contestants import CONTESTANTS, Contestant
from bench.course import LAYOUTS, Course
from bench.matches import SHAPES
from bench.results import START_UP_MATCHES, Result, table
from testbed.cluster import Cluster, missing


def main() -> int:
    options = _options()
    if reason := missing():
        sys.exit(f"cannot start Kafka: {reason}")
    failed = False
    # Each run's topics leave the disk at once, not a minute later in the middle of another run.
    with Cluster(properties={"log.segment.delete.delay.ms": 0}) as cluster:
        for layout, shape in itertools.product(options.layouts, options.shapes):
            results = race(cluster.brokers, layout, shape, options)
            print(f"### Layout {layout}, shape {shape}, on {os.cpu_count()} cores\n\n{table(results)}\n", flush=True)
            failed |= any(result.failure for result in results.values())
    return int(failed)


def race(brokers: str, layout: str, shape: str, options: argparse.Namespace) -> dict[str, Result]:
    contestants = {name: CONTESTANTS[name] for name in options.contestants}
    results = {name: Result(one.title, min(options.matches, one.most_matches)) for name, one in contestants.items()}
    _say(f"{layout}, {shape}: writing the input")
    counts = {START_UP_MATCHES, *(result.matches for result in results.values())}
    courses = {count: Course(brokers, layout, shape, count) for count in counts}
    # Interleaved, so that a slow spell of the machine does not fall on one contestant alone.
    for _, (name, result) in itertools.product(range(options.repeats), results.items()):
        if result.failure:
            continue
        try:
            _measure(contestants[name], result, courses[START_UP_MATCHES], courses[result.matches], options.timeout)
            _say(f"{layout}, {shape}: {name} rated {result.rates[-1]:,.0f} matches a second")
        except lap.DidNotFinish as failure:
            result.failure = str(failure).partition("\n")[0]
            _say(f"{layout}, {shape}: {name} failed: {failure}")
    for finished in courses.values():
        finished.remove()
    return results


def _measure(contestant: Contestant, result: Result, short: Course, full: Course, timeout: float) -> None:
    if not result.laps:
        # Thrown away: a first start fills caches of compiled code, and subtracting that time would inflate the rate.
        lap.run(contestant, short, timeout)
    result.start_ups.append(lap.run(contestant, short, timeout))
    result.laps.append(lap.run(contestant, full, timeout))
    if result.laps[-1].seconds <= result.start_ups[-1].seconds:
        raise lap.DidNotFinish("too few matches to tell the run from its start-up; raise --matches")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.race", description=__doc__)
    add = parser.add_argument
    add("--contestants", nargs="+", choices=CONTESTANTS, default=list(CONTESTANTS), help="default: all")
    add("--layouts", nargs="+", choices=LAYOUTS, default=["keyed", "scattered"], help="default: the first two")
    add("--shapes", nargs="+", choices=SHAPES, default=["plain"], help="default: plain")
    add("--matches", type=int, default=5_000_000, help="default: %(default)s; Quix and Faust get fewer")
    add("--repeats", type=int, default=1, help="default: %(default)s")
    add("--timeout", type=float, default=300, help="seconds for one run; default: %(default)s")
    options = parser.parse_args()
    if options.matches <= START_UP_MATCHES:
        parser.error(f"--matches is {options.matches}; expected more than {START_UP_MATCHES}")
    if options.repeats < 1:
        parser.error(f"--repeats is {options.repeats}; expected at least 1")
    return options


def _say(progress: str) -> None:
    print(progress, file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
