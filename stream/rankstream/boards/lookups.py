"""Finding things on a board: neighbours, friends, names, events and past tables."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from rankstream.boards.announcing import records
from rankstream.boards.board import Board
from rankstream.boards.log import EXCLUDED, LISTED
from rankstream.boards.ranking import UNRANKED, Run
from rankstream.boards.sequential import SequentialBoard
from rankstream.boards.standings import Standings
from rankstream.columns.text import Text
from rankstream.compiled import Ints
from rankstream.errors import BadInput, NotFound
from rankstream.events.form import quoted
from rankstream.events.times import END_OF_TIME, NO_TIME, write_time
from rankstream.outputs import Changes, Leaderboard, Season
from rankstream.settings.calendar import moment


def tag(text: str) -> tuple[str, str]:
    if not (found := re.fullmatch(r"(.+?)[:=](.*)", text, re.DOTALL)):
        raise BadInput(f"the tag is {quoted(text)}; expected a key and a value, such as country:NO")
    return found[1], found[2]


def around(standings: Standings, entry: int, n: int) -> Ints:
    key, ranking = standings.columns["_key"][entry], standings.ranking
    if key == UNRANKED:
        return np.array([entry])
    start = max(min(ranking.position(key, entry, standings.ids) - n, ranking.size - 2 * n - 1), 0)
    return ranking.page(start, start + 2 * n + 1)


def among(standings: Standings, ids: Iterable[str]) -> Leaderboard:
    entries = np.array([entry for id in sorted(set(map(str, ids))) if (entry := standings.find(id)) >= 0], np.int64)
    part = standings.within(entries)
    listed = np.append(part.ranking.page(0, len(entries)), entries[standings.columns["_key"][entries] == UNRANKED])
    return part.leaderboard(standings.entries(listed, part.ranking))


def search(standings: Standings, text: str, limit: int) -> Ints:
    shown, sought = np.flatnonzero(standings.columns["_shown"]), text.encode(errors="replace").lower()
    found = _holding(standings.names.of(standings.number, shown), sought)
    if standings.profiles:
        found = np.union1d(found, _holding(standings.profiles.names(shown), sought))
    keys = np.minimum(standings.columns["_key"][shown[found]], UNRANKED - 1)  # so that the provisional come last
    keys[shown[found] == standings.find(text)] = np.iinfo(np.int64).min
    return Run.sorted(keys, shown[found], standings.ids).entries[:limit]


def _holding(names: Text, sought: bytes) -> Ints:
    data = np.frombuffer(names.items.tobytes().lower(), np.uint8)
    at = np.flatnonzero(data[: max(len(data) - len(sought) + 1, 0)] == sought[0]) if sought else names.starts[:-1]
    for step, byte in enumerate(sought[1:], 1):
        at = at[data[at + step] == byte]
    rows = np.searchsorted(names.starts[:-1], at, "right") - 1
    return np.unique(rows[at + len(sought) <= names.starts[rows + 1]])


def changes(board: Board[Any], event: str) -> Changes:
    standings, ids = board.display.standings, Text.of([event])
    row = int(board.log.find(np.array([board.number], np.int32), ids)[0])
    marks = board.log.marks[row] if row >= 0 else 0
    if not marks & (LISTED | EXCLUDED):
        raise NotFound(f"board {quoted(board.name)} has rated no event {quoted(event)}")
    if marks & EXCLUDED or not isinstance(board, SequentialBoard):
        return Changes(board.name, event, standings.version, [], voided=bool(marks & EXCLUDED))
    position = board.log.order.position(board.timeline.rows, row)
    return records(standings, ids, board.watch(np.array([position]), -1, position, position + 1).seats())[0]


def seasons(board: Board[Any]) -> list[Season]:
    starts = [write_time(season.start) for season in board.seasons.all]
    return list(map(Season, (season.name for season in board.seasons.all), starts, [*starts[1:], None]))


def past(board: Board[Any], season: str | None, at: object, snapshot: str | None) -> Callable[[], Standings] | None:
    """A job for the board at the end of a season, at a time, or as it was frozen; None if that is as it stands."""
    if snapshot is not None:
        if snapshot not in board.ledger.freezer.names(board.number):
            raise NotFound(f"board {quoted(board.name)} has no frozen table {quoted(snapshot)}")
        return partial(board.ledger.freezer.thaw, snapshot, board.display.standings)
    time = _end_of(board, season) if season is not None else END_OF_TIME if at is None else _time(at)
    if time < board.folded[1]:
        raise NotFound(f"board {quoted(board.name)} is folded up to {write_time(board.folded[1])}")
    return None if time == END_OF_TIME else board.at(time)


def _end_of(board: Board[Any], season: str) -> int:
    every = board.seasons.all
    within = next((each.start for each in reversed(every) if each.name == season), NO_TIME)
    if within == NO_TIME:
        try:
            within = _time(season) if every else NO_TIME
        except BadInput:
            within = NO_TIME
    if within == NO_TIME:
        raise NotFound(f"board {quoted(board.name)} has no season {quoted(season)}")
    return next((each.start - 1 for each in every if each.start > within), END_OF_TIME)


def _time(value: object) -> int:
    numeric = isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,19}(\.[0-9]+)?", value)
    try:
        return min(moment(float(numeric[0]) if numeric else value), END_OF_TIME)
    except ValueError as error:
        raise BadInput(str(error)) from None
