"""What rankstream answers and publishes. `msgspec.json.encode` gives each as it appears on its topic."""

from msgspec import Struct


class Entry(Struct, omit_defaults=True, gc=False):
    """Equal ratings share a rank. On the `ratings` topic there is none."""

    rank: int | None = None
    id: str = ""
    rating: float = float("nan")
    count: int = 0
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None


class Leaderboard(Struct):
    board: str
    kind: str
    method: str
    version: int
    events: int
    size: int
    as_of: str | None
    entries: list[Entry]


class Reviewer(Struct, gc=False):
    id: str
    count: int
    mean: float
    spread: float
    offset: float


class Verdict(Struct, gc=False):
    board: str
    id: str
    winner: str
    loser: str
    probability: float
    rule: str


class Rating(Struct, gc=False):
    """An entry that has changed, or with None has left its board."""

    board: str
    id: str
    entry: Entry | None
