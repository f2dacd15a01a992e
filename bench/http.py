"""How fast rankstream answers, with default settings: python -m bench.http --help."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.answers import kafka, served, valkey
from testbed.cluster import Cluster
from testbed.server import Server
from testbed.worker import Worker, settled

Rows = Iterator[tuple[str, str]]


def _ranks(folder: Path, options: argparse.Namespace) -> Rows:
    for entries in options.entries:
        with Server(Path(tempfile.mkdtemp(dir=folder))) as server:
            api = server.ready().api
            served.fill(api, "ladder", entries)
            yield from served.ranks_under_load(api, "ladder", entries, options.seconds)
            if entries == options.entries[0]:
                for side in (1, 5):
                    yield f"1,000 line-ups, {side} a side", served.lineups(api, "ladder", entries, side)


def _valkey(folder: Path, options: argparse.Namespace) -> Rows:
    entries = options.entries[0]
    yield f"`Rater.rank` against ZREVRANK, {entries:,} entries", valkey.lookups(entries, folder)


def _posting(folder: Path, options: argparse.Namespace) -> Rows:
    with Server(folder) as server:
        for clients in (1, 4):
            rate = served.posting(server.ready().api, f"from-{clients}", clients, 500)
            yield f"`POST /events` to `serve`, 1,000 a request, {clients} at a time", rate


def _kafka(folder: Path, options: argparse.Namespace) -> Rows:
    with Cluster() as cluster, Worker(cluster.brokers, "bench-", folder) as worker:
        settled([worker])
        yield kafka.delay(cluster.brokers, "bench-", options.seconds)
        yield "`POST /events` to a worker, 1,000 a request, 4 at a time", served.posting(worker.api, "posted", 4, 300)


PARTS = {"ranks": _ranks, "valkey": _valkey, "posting": _posting, "kafka": _kafka}


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.http", description="Prints a Markdown table.")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--entries", nargs="+", type=int, default=[1_000_000, 10_000_000], help="even sizes of boards")
    parser.add_argument("--seconds", type=float, default=15, help="of each measurement under a steady load")
    options = parser.parse_args()
    print("| What | Result |\n|---|---|")
    for part in options.parts:
        with tempfile.TemporaryDirectory(prefix="bench-http-") as folder:
            for what, result in PARTS[part](Path(folder), options):
                print(f"| {what} | {result} |", flush=True)


if __name__ == "__main__":
    main()
