"""What each new or voided event did to those who took part in it."""

from itertools import pairwise
from typing import Any

import numpy as np

from rankstream.boards.log import REPLACED, Log
from rankstream.boards.standings import Standings, present, rating_of
from rankstream.boards.timeline import Change, Timeline
from rankstream.boards.witnesses import Seats, SeatWitness
from rankstream.columns.arrays import starts_of
from rankstream.columns.text import Text
from rankstream.compiled import Floats, Ints
from rankstream.methods.families import Sequential
from rankstream.outputs import Change as Line
from rankstream.outputs import Changes


class Announcer:
    """Watches one pass. For a voided event it gives its players' ratings on the board before and after that pass."""

    def __init__(self, log: Log[Any], timeline: Timeline, change: Change, old: Standings) -> None:
        self._log, self._added = log, change.added
        positions = change.position + np.flatnonzero(np.isin(timeline.rows[change.position :], change.added))
        self.witness = SeatWitness(log, timeline, positions)
        # A revision speaks for the row that it replaces, unless it is itself out of force.
        removed = change.removed
        successors = log.find(log.rows.board[removed], log.rows.id[removed])
        self._voided = removed[(log.marks[removed] & REPLACED == 0) | ~np.isin(successors, change.added)]
        self._entries, counts = log.seats(self._voided)
        self._positions = np.repeat(np.arange(len(self._voided)), counts)
        self._before = _ratings(old, self._entries) if len(self._voided) else np.empty(0)

    def changes(self, new: Standings) -> list[Changes]:
        ids = self._log.rows.id
        voided = Seats(self._positions, self._entries, self._before, _ratings(new, self._entries))
        return records(new, ids[self._voided], voided, voided=True) + records(
            new, ids[self._added], self.witness.seats()
        )


def records(standings: Standings, events: Text, seats: Seats, voided: bool = False) -> list[Changes]:
    """One for each event, from their seats in order."""
    shown = standings.public(seats.entry)
    ids = standings.names.of(standings.number, seats.entry[shown]).strings()
    lines: list[Any] = [ids, seats.before[shown].tolist(), seats.after[shown].tolist()]
    if standings.settings.ladder.tiers:
        ranked = standings.columns["count"][seats.entry[shown]] >= standings.settings.ladder.min_count
        for ratings in (seats.before[shown], seats.after[shown]):
            lines.append([tier if has else None for tier, has in zip(standings.tiers(ratings), ranked, strict=True)])
    changes = list(map(Line, *lines))
    firsts = np.flatnonzero(np.diff(seats.position, prepend=-1))
    bounds = pairwise(starts_of(shown)[np.append(firsts, len(shown))].tolist())
    return [
        Changes(standings.name, event, standings.version, changes[start:end], voided)
        for event, (start, end) in zip(events.strings(), bounds, strict=True)
    ]


def _ratings(standings: Standings, entries: Ints) -> Floats:
    assert isinstance(standings.method, Sequential)
    played = present(standings.columns)[entries]
    return np.where(played, rating_of(standings.columns)[entries], standings.method.fresh().entries[0, 0])
