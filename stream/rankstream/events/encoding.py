"""Events back to JSON, in a form that decodes to the same events."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, cast

import msgspec

from rankstream.columns.table import Nested, Table
from rankstream.columns.text import Text
from rankstream.events.commands import FIELDS
from rankstream.events.schema import Type
from rankstream.events.tables import Action, Ballots, Commands, Events, Matches, Reviews, Scores
from rankstream.events.times import write_time, write_times

_RESULTS = {1.0: "a", 0.0: "b", 0.5: "draw"}

Plain = dict[str, Any]


def encode(events: Events) -> Iterator[tuple[Type, bytes]]:
    """Each event of a batch: its type and its JSON."""
    return ((event["type"], msgspec.json.encode(event)) for event in plain(events))


def json_lines(events: Events) -> bytes:
    return b"".join(record + b"\n" for _, record in encode(events))


def plain(events: Events) -> Iterator[Plain]:
    body_of = _BODIES[events.kind]
    for row, time in zip(_rows(events), write_times(events.time), strict=True):
        kind, body = body_of(row)
        head = {"type": kind, "board": row.board_name, "id": row.id or None, "time": time, "sequence": row.sequence}
        tail = {"revision": row.revision or None, "voter": row.voter_name or None, "weight": row.weight or None}
        yield {field: value for field, value in (head | body | tail).items() if value is not None}


@cache
def _row_type(table: Any, present: tuple[str, ...]) -> Any:
    """A struct for a row, in which the columns that are absent have their blank value."""
    absent = [name for name in table.columns() if name not in present]
    blanks = [(name, Any, _listed(getattr(table(1), name))[0]) for name in absent]
    return msgspec.defstruct(
        "Row", [*present, *((name, kind, () if blank == [] else blank) for name, kind, blank in blanks)]
    )


def _rows(table: Table) -> list[Any]:
    row, columns = _row_type(cast(Any, type(table)), tuple(vars(table))), list(map(_listed, vars(table).values()))
    return list(map(row, *columns)) if columns else [row()] * len(table)


def _listed(column: Any) -> list[Any]:
    if isinstance(column, Nested):
        items = _rows(column.items)
        return [items[start:end] for start, end in pairwise(column.starts.tolist())]
    return column.strings() if isinstance(column, Text) else column.tolist()


def _numbers(row: Any) -> Plain | None:
    return {each.key: each.number for each in row.values} or None


def _played(missed: float) -> float:
    """The share as it was most likely written: 1 - (1 - 0.2) is not 0.2."""
    short = round(1 - missed, 15)
    return short if 1 - short == missed else 1 - missed


def _match(row: Any) -> tuple[Type, Plain]:
    seats = [list(team) for _, team in groupby(row.parts, attrgetter("side"))]
    teams = [[seat.name for seat in team] for team in seats]
    if len(teams) == 2:
        a, b = (team[0] if len(row.parts) == 2 else team for team in teams)
        body = {"a": a, "b": b, "result": _RESULTS.get(row.result, row.result)}
    else:
        body = {"teams": teams, "places": [team[0].place for team in seats]}
    if row.scored:
        body |= {"score_a": row.score_a, "score_b": row.score_b}
    return "match", body | {
        "home": row.home or None,
        "context": row.context or None,
        "played": {seat.name: _played(seat.missed) for seat in row.parts if seat.missed} or None,
        "protected": [seat.name for seat in row.parts if seat.protected] or None,
        "features": _numbers(row),
    }


def _review(row: Any) -> tuple[Type, Plain]:
    names = [part.name for part in row.parts]
    if len(names) == 2:
        return "review", {"item": names[0], "reviewer": names[1], "score": row.score_a}
    a = {"item_a": names[0], "reviewer_a": names[1], "score_a": None if row.unscored_a else row.score_a}
    b = {"item_b": names[2], "reviewer_b": names[3], "score_b": None if row.unscored_b else row.score_b}
    return "pair", a | b


def _ballot(row: Any) -> tuple[Type, Plain]:
    groups = [[part.name for part in tied] for _, tied in groupby(row.parts, attrgetter("place"))]
    return "ballot", {"ranking": [tied[0] if len(tied) == 1 else tied for tied in groups]}


def _score(row: Any) -> tuple[Type, Plain]:
    value = None if row.unvalued else row.value
    return "score", {"entry": row.parts[0].name, "value": value, "values": _numbers(row)}


def _command(row: Any) -> tuple[Type, Plain]:
    action, entry, moment = Action(row.action), row.parts[0].name if row.parts else None, write_time(row.moment)
    fields = {
        "entry": entry,
        "since": moment,
        "before": moment,
        "name": row.label or None,
        "method": row.label or None,
        "tags": {each.key: each.text for each in row.values} if row.tagged else None,
        "state": [each.number for each in row.values] or None,
        "by": row.rating,
        "rating": row.rating if entry else None,
        "events": None if entry else row.events,
    } | {field: getattr(row, field) or None for field in ("event", "count", "wins", "draws", "losses", "dormant")}
    needed, optional = FIELDS[action]
    return "command", {"action": action.name.lower()} | {field: fields[field] for field in needed + optional}


_BODIES: dict[str, Callable[[Any], tuple[Type, Plain]]] = {
    Matches.kind: _match,
    Reviews.kind: _review,
    Ballots.kind: _ballot,
    Scores.kind: _score,
    Commands.kind: _command,
}
