"""Events back to JSON, in a form that decodes to the same events."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import msgspec

from rankstream.events.commands import FIELDS
from rankstream.events.schema import Type
from rankstream.events.tables import Action, Commands, Events, Matches, Reviews
from rankstream.events.times import write_times

_RESULTS = {1.0: "a", 0.0: "b", 0.5: "draw"}

Plain = dict[str, Any]


def encode(events: Events) -> Iterator[tuple[Type, bytes]]:
    """Each event of a batch: its type and its JSON."""
    names = events.parts.items.name.strings()
    parts = [names[start:end] for start, end in pairwise(events.parts.starts.tolist())]
    heads = zip(
        events.board_name.strings(),
        events.id.strings(),
        write_times(events.time),
        events.sequence.tolist(),
        events.revision.tolist(),
        strict=True,
    )
    for (board, id, time, sequence, revision), (kind, body) in zip(
        heads, _BODIES[events.kind](events, parts), strict=True
    ):
        head = {"board": board, "id": id, "time": time, "sequence": sequence, "revision": revision}
        yield (
            kind,
            msgspec.json.encode({"type": kind} | {field: value for field, value in head.items() if value} | body),
        )


def _rows(events: Events, *columns: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(getattr(events, column).tolist() for column in columns), strict=True)


def _matches(events: Matches, parts: list[list[str]]) -> Iterator[tuple[Type, Plain]]:
    sides, places = events.parts.items.side.tolist(), events.parts.items.place.tolist()
    rows = _rows(events, "result", "scored", "score_a", "score_b", "home")
    for names, first, context, row in zip(
        parts, events.parts.starts.tolist(), events.context.strings(), rows, strict=False
    ):
        result, scored, score_a, score_b, home = row
        body: Plain
        if len(names) == 2:
            body = {"a": names[0], "b": names[1], "result": _RESULTS.get(result, result)}
        else:
            seats = [list(team) for _, team in groupby(range(first, first + len(names)), sides.__getitem__)]
            teams = [[names[seat - first] for seat in team] for team in seats]
            if len(teams) == 2:
                body = {"a": teams[0], "b": teams[1], "result": _RESULTS.get(result, result)}
            else:
                body = {"teams": teams, "places": [places[team[0]] for team in seats]}
        if scored:
            body |= {"score_a": score_a, "score_b": score_b}
        if home:
            body["home"] = True
        if context:
            body["context"] = context
        yield "match", body


def _reviews(events: Reviews, parts: list[list[str]]) -> Iterator[tuple[Type, Plain]]:
    rows = _rows(events, "score_a", "score_b", "unscored_a", "unscored_b")
    for names, (score_a, score_b, unscored_a, unscored_b) in zip(parts, rows, strict=True):
        if len(names) == 2:
            yield "review", {"item": names[0], "reviewer": names[1], "score": score_a}
        else:
            a = {"item_a": names[0], "reviewer_a": names[1]} | ({} if unscored_a else {"score_a": score_a})
            b = {"item_b": names[2], "reviewer_b": names[3]} | ({} if unscored_b else {"score_b": score_b})
            yield "pair", a | b


def _commands(events: Commands, parts: list[list[str]]) -> Iterator[tuple[Type, Plain]]:
    rows = _rows(events, "action", "rating", "wins", "draws", "losses", "events")
    for names, event, moment, row in zip(parts, events.event.strings(), write_times(events.moment), rows, strict=True):
        action, rating, wins, draws, losses, count = row
        values: Plain = {"event": event, "since": moment, "before": moment, "events": count if not names else None}
        if names:
            values |= {"entry": names[0], "rating": rating, "wins": wins, "draws": draws, "losses": losses}
        body = {field: value for field, value in values.items() if action in FIELDS[field] and value is not None}
        yield "command", {"action": Action(action).name.lower()} | body


_BODIES: dict[str, Any] = {Matches.kind: _matches, Reviews.kind: _reviews, Commands.kind: _commands}
