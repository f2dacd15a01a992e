"""A rank look-up in process, against ZREVRANK on a local Valkey that holds the same ratings."""

import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median

import redis

from bench.answers.traffic import first_matches
from rankstream import Rater
from testbed.child import Child
from testbed.cluster import HOST, free_ports
from testbed.jars import CACHE
from testbed.waiting import until

_BOARD = "ladder"


def lookups(entries: int, folder: Path) -> str:
    rater = Rater()
    for batch in first_matches(_BOARD, entries):
        rater.add(batch)
    (port,) = free_ports(1)
    with Child([_server(), "--bind", HOST, "--port", str(port), "--save", ""], folder / "valkey.log", cwd=folder):
        valkey = redis.Redis(HOST, port)
        until(lambda: _answers(valkey), "Valkey to start")
        for offset in range(0, entries, 100_000):
            page = rater.leaderboard(_BOARD, 100_000, offset).entries
            valkey.zadd(_BOARD, {entry.id: entry.rating for entry in page})

        ids = [f"p{player}" for player in Random(4).choices(range(entries), k=3000)]
        for id in ids[:100]:
            assert rater.rank(_BOARD, id) == 1 + valkey.zcount(_BOARD, f"({valkey.zscore(_BOARD, id)!r}", "+inf")
        rounds = [(_each(rater.rank, ids), _each(valkey.zrevrank, ids)) for _ in range(5)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    return f"{ours * 1e6:.1f} µs against {theirs * 1e6:.1f} µs: {theirs / ours:.1f}× as fast"


def _each(look_up: Callable[[str, str], object], ids: list[str]) -> float:
    start = time.perf_counter()
    for id in ids:
        look_up(_BOARD, id)
    return (time.perf_counter() - start) / len(ids)


def _answers(valkey: redis.Redis) -> bool:
    with suppress(redis.ConnectionError):
        return bool(valkey.ping())
    return False


def _server() -> str:
    home = CACHE / "valkey"
    if not (found := shutil.which("valkey-server") or shutil.which("valkey-server", path=home / "bin")):
        if not shutil.which("micromamba"):
            raise SystemExit("this needs valkey-server on PATH, or micromamba to install it; or leave out `valkey`")
        subprocess.run(["micromamba", "create", "-qy", "-p", home, "-c", "conda-forge", "valkey-server"], check=True)
    return found or str(home / "bin" / "valkey-server")
