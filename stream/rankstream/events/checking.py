"""Cells to checked events: the one place that says whether an event is valid, wherever it came from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rankstream.columns.table import filled
from rankstream.columns.text import Text
from rankstream.compiled import Ints
from rankstream.events.ballots import read_ballots
from rankstream.events.cells import Fields
from rankstream.events.commands import read_commands
from rankstream.events.form import Form
from rankstream.events.matches import read_matches
from rankstream.events.reviews import read_pairs, read_reviews
from rankstream.events.schema import Type
from rankstream.events.scores import read_scores
from rankstream.events.tables import Events, Matches, Refusal

_READERS: dict[Type, Callable[[Form], Events]] = {
    "match": read_matches,
    "review": read_reviews,
    "pair": read_pairs,
    "ballot": read_ballots,
    "score": read_scores,
    "command": read_commands,
}


class Checked(NamedTuple):
    """The valid events, of which some may still lack an id or a time, and why the rest were refused."""

    events: Events
    refusals: list[Refusal]


def check(kind: Type, fields: Fields, source: Ints, now: int, faults: dict[int, str] | None = None) -> Checked:
    """`source` says where each row came from; `faults`, by row, what the caller has found wrong already."""
    form = Form(fields, len(source), now, faults or {})
    events = _READERS[kind](form)
    boards, unnamed, undated = form.name("board"), ~form["board"].given, ~form["time"].given
    if unnamed.any():
        default = Matches.kind if kind == "command" else events.kind
        boards = filled(form["board"].text, unnamed, Text.of([default])[np.zeros(unnamed.sum(), np.int32)])
    events = events.replace(
        source=source,
        board_name=boards,
        id=form.name("id"),
        time=form.time("time"),
        undated=undated if undated.any() else None,
        sequence=form.integer("sequence"),
        revision=form.integer("revision", 0),
    )
    if "revision" in fields:
        form.refuse((events.revision > 0) & ~form["id"].given, "revision needs the id of the event that it replaces")
    valid = np.ones(len(source), bool)
    valid[list(form.faults)] = False
    return Checked(events[valid], [Refusal(int(source[row]), cause) for row, cause in sorted(form.faults.items())])
