"""The race's input: random matches on one board, in several shapes so that no speed is an accident of one."""

import random
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

Match = dict[str, Any]

PLAYERS = [f"p{number}" for number in range(100_000)]
RESULTS = ["a", "b"] * 4 + ["draw"]
EPOCH = datetime.fromtimestamp(0, UTC)
FIRST_TIME = 1_700_000_000_000


@dataclass(frozen=True)
class Shape:
    rewrite: Callable[[Match], Match] = lambda match: match
    # Who plays: a player who is listed more often plays more often.
    pool: list[str] = field(default_factory=lambda: PLAYERS)
    producer: Mapping[str, object] = field(default_factory=dict)


def _with_uuid(match: Match) -> Match:
    return match | {"id": str(uuid.uuid5(uuid.NAMESPACE_OID, match["id"]))}


def _with_rfc3339(match: Match) -> Match:
    time = EPOCH + timedelta(milliseconds=match["time"])
    return match | {"time": time.isoformat(timespec="milliseconds").replace("+00:00", "Z")}


def _with_unknown_fields(match: Match) -> Match:
    return {"region": "eu-west", **match, "client": {"build": 412, "flags": ["rated", "blitz"]}}


def _reordered(match: Match) -> Match:
    # The order differs from one record to the next, as it does between producers.
    fields = list(match.items())
    turn = match["time"] % len(fields)
    return dict(fields[turn:] + fields[:turn])


SHAPES = {
    "plain": Shape(),
    "uuid": Shape(_with_uuid),
    "rfc3339": Shape(_with_rfc3339),
    "unknown-fields": Shape(_with_unknown_fields),
    "reordered": Shape(_reordered),
    "hot-players": Shape(pool=PLAYERS + PLAYERS[:10] * (len(PLAYERS) // 10)),
    "lz4": Shape(producer={"compression.type": "lz4"}),
    "unbatched": Shape(producer={"batch.num.messages": 1}),
}


def matches(count: int, shape: Shape) -> Iterator[Match]:
    """The same matches on every call. Times strictly increase, so this is also the order to rate them in."""
    draw = random.Random(0)
    for time in range(FIRST_TIME, FIRST_TIME + count):
        a = b = draw.choice(shape.pool)
        while b == a:
            b = draw.choice(shape.pool)
        match_id, result = draw.randbytes(8).hex(), draw.choice(RESULTS)
        yield shape.rewrite({"board": "chess", "id": match_id, "time": time, "a": a, "b": b, "result": result})
