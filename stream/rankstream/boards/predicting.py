"""The chances in matches that have not been played."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from rankstream.boards.matches import as_matches
from rankstream.boards.names import is_mask
from rankstream.boards.standings import Standings
from rankstream.columns.text import Text
from rankstream.compiled import Ints
from rankstream.errors import BadInput
from rankstream.events.decoding import decode
from rankstream.events.form import quoted
from rankstream.events.schema import Match
from rankstream.events.tables import Matches
from rankstream.events.times import END_OF_TIME
from rankstream.methods.families import Fields, Sequential, State, Trace
from rankstream.methods.matches import FittedMatches

_UNPLAYED: dict[str, Any] = dict.fromkeys(["winner", "loser", "teams", "places", "protected"]) | {"result": "draw"}


def predict(standings: Standings, lineups: Sequence[Match | Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A race is predicted from each team's odds against the first, by Luce's choice rule."""
    if standings.kind != Matches.kind:
        raise BadInput(f"board {quoted(standings.name)} holds {standings.kind}; only matches can be predicted")
    try:
        given = msgspec.convert(lineups, list[Match])
    except msgspec.ValidationError as error:
        raise BadInput(f"line-ups: {error}") from None
    duels = [_duels(lineup) for lineup in given]
    source = np.repeat(np.arange(len(duels)), [len(each) for each in duels])
    events, refusals = decode(
        "match", [msgspec.json.encode(duel) for each in duels for duel in each], source, END_OF_TIME
    )
    if refusals:
        raise BadInput(f"line-up {refusals[0].source}: {refusals[0].cause}")
    if not given:
        return []
    assert isinstance(events, Matches)
    fields = {name: column.tolist() for name, column in _forecast(standings, events).items()}
    if not fields:
        raise BadInput(f"the method {standings.method_name} makes no predictions")
    rows = (dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True))
    return [next(rows) if len(each) == 1 else _race(list(islice(rows, len(each)))) for each in duels]


def _duels(lineup: Match) -> list[Match]:
    if not (lineup.teams and len(lineup.teams) > 1):
        return [msgspec.structs.replace(lineup, **_UNPLAYED)]
    first, *others = (team if isinstance(team, list) else [team] for team in lineup.teams)
    played = lineup.played or {}
    shares = ({id: played[id] for id in map(str, first + team) if id in played} for team in others)
    return [
        msgspec.structs.replace(lineup, a=first, b=team, played=share, **_UNPLAYED)
        for team, share in zip(others, shares, strict=True)
    ]


def _race(duels: list[dict[str, Any]]) -> dict[str, Any]:
    if "chance" not in duels[0]:
        raise BadInput("this method predicts only matches of two sides")
    odds = np.array([1, *(1 / max(duel["chance"], 1e-300) - 1 for duel in duels)])
    return {"chances": (odds / odds.sum()).tolist()}


def _forecast(standings: Standings, events: Matches) -> Fields:
    names, columns, method = events.parts.items.name, standings.columns, standings.method
    known, entries = _known(standings, names)
    events = events.replace(result=np.full(len(events), np.nan), time=np.maximum(events.time, standings.latest))
    lineups = as_matches(events, np.arange(len(names), dtype=np.int32), len(names), not isinstance(method, Sequential))
    if isinstance(method, FittedMatches):
        fields = {name: np.full((len(names), *each.shape[1:]), np.nan) for name, each in columns.items()}
        for name, rows in fields.items():
            rows[known] = columns[name][entries]
        return method.predict(fields, lineups)

    assert isinstance(method, Sequential)
    rows = np.repeat(method.fresh().entries, len(names), 0)
    rows[known] = columns["_state"][entries]
    eras: list[Any] = standings.settings.eras(Matches.kind)
    era = np.searchsorted([time for time, _ in eras[1:]], events.time, "right")
    chance = np.empty(len(events))
    for number in np.unique(era):
        order = np.flatnonzero(era == number).astype(np.int32)
        trace = Trace(np.empty(len(order)))
        eras[number][1].rate(State(rows, standings.ratings.shared.copy()), lineups, order, trace)
        chance[order] = trace.chance
    return {"chance": chance}


def _known(standings: Standings, names: Text) -> tuple[Ints, Ints]:
    """The seats whose players the board has rated, and their entries. One who is erased is a newcomer."""
    entries, columns = standings.names.find(np.full(len(names), standings.number, np.int32), names), standings.columns
    known = np.flatnonzero((entries >= 0) & (entries < len(columns["count"])))
    known = known[~is_mask(standings.names.of(standings.number, entries[known]))]
    if "_state" not in columns:
        known = known[columns["count"][entries[known]] > 0]
    return known, entries[known]
