"""The fields of each type of event, as users write them in JSON. `null` is the same as leaving a field out."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_EVENT_BYTES = 1 << 20
MAX_NAME_BYTES = 256
MAX_PLAYERS = 1000
MAX_BALLOT = 10_000
MAX_KEYS = 1000
MAX_NUMBER = 1e15

Type = Literal["match", "review", "pair", "ballot", "score", "command"]
Id = str | int
Team = Id | list[Id]
Time = str | float


class Event(Struct, gc=False, omit_defaults=True):
    board: Id | None = None
    id: Id | None = None
    time: Time | None = None
    sequence: int | None = None
    revision: int | None = None


class Match(Event):
    a: Team | None = None
    b: Team | None = None
    result: str | float | None = None
    winner: Team | None = None
    loser: Team | None = None
    score_a: float | None = None
    score_b: float | None = None
    home: bool | Annotated[int, Meta(ge=0, le=1)] | None = None
    context: Id | None = None
    teams: list[Team] | None = None
    places: list[float] | None = None
    played: dict[str, float] | None = None
    protected: list[Id] | None = None
    voter: Id | None = None
    weight: float | None = None
    features: dict[str, float] | None = None


class Review(Event):
    item: Id | None = None
    reviewer: Id | None = None
    score: float | None = None
    weight: float | None = None


class Pair(Event):
    item_a: Id | None = None
    reviewer_a: Id | None = None
    score_a: float | None = None
    item_b: Id | None = None
    reviewer_b: Id | None = None
    score_b: float | None = None


class Ballot(Event):
    voter: Id | None = None
    ranking: list[Team] | None = None


class Score(Event):
    entry: Id | None = None
    value: float | None = None
    values: dict[str, float] | None = None


class Command(Event):
    action: str | None = None
    event: Id | None = None
    entry: Id | None = None
    since: Time | None = None
    before: Time | None = None
    name: Id | None = None
    tags: dict[str, Id] | None = None
    by: float | None = None
    rating: float | None = None
    count: int | None = None
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    events: int | None = None
    method: str | None = None
    state: list[float] | None = None
    dormant: bool | None = None


SCHEMAS: dict[Type, type[Event]] = {
    "match": Match,
    "review": Review,
    "pair": Pair,
    "ballot": Ballot,
    "score": Score,
    "command": Command,
}

# An int in one of these fields is the text of its digits.
ID_FIELDS = frozenset(
    {"board", "id", "a", "b", "winner", "loser", "context", "teams", "item", "reviewer", "event", "entry"}
    | {"item_a", "reviewer_a", "item_b", "reviewer_b", "protected", "voter", "ranking", "name", "tags"}
)

# Where no topic and no `type` field says what an event is, the first of these fields that it has does.
TELLTALES: dict[str, Type] = {
    "a": "match",
    "loser": "match",
    "teams": "match",
    "item_a": "pair",
    "item": "review",
    "action": "command",
    "ranking": "ballot",
    "entry": "score",
    "winner": "match",
    "b": "match",
    "item_b": "pair",
    "reviewer": "review",
    "voter": "ballot",
    "value": "score",
    "values": "score",
}
