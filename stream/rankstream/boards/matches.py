"""A board of matches."""

from bisect import bisect_left

import numpy as np

from rankstream.boards.board import Board, Snapshot
from rankstream.boards.ledger import Ledger
from rankstream.boards.replay import Checkpoint, Replay
from rankstream.boards.standings import Standings
from rankstream.boards.timeline import Change
from rankstream.columns.arrays import padded
from rankstream.columns.packing import pack, unpack
from rankstream.compiled import Array, Bools, Floats, Ints, kernel
from rankstream.events.tables import Action, Commands, Matches
from rankstream.events.times import NO_TIME
from rankstream.methods import matches as methods
from rankstream.settings import BoardSettings


class MatchBoard(Board[Matches]):
    kind = Matches.kind
    bannable = slice(0, None, 1)
    _method: methods.MatchMethod

    def __init__(self, number: int, name: str, settings: BoardSettings, ledger: Ledger) -> None:
        super().__init__(number, name, settings, ledger)
        self._tally = np.zeros((0, 4), np.int32)  # count, wins, draws and losses
        self._start_tally = self._tally
        self._folded = 0, NO_TIME
        self._replay = Replay(self._method, Checkpoint(0, np.empty(0)))

    def extent(self) -> tuple[int, int]:
        events, latest = super().extent()
        return self._folded[0] + events, latest if events or not self._folded[0] else self._folded[1]

    def before(self, time: int) -> tuple[Standings, int, int]:
        """The standings that the events before a time alone would give, with their number and latest time."""
        order, times, entries = self._timeline.rows, self._log.rows.time, len(self._tally)
        order = order[: bisect_left(order, time, key=times.__getitem__)]
        tally = padded(self._start_tally, entries)
        _count(tally, order, 1, *self._matches)
        self._replay.rewind(len(order))
        standings = _standings(self._replay.run(self._matches, order, entries).copy(), tally)
        return standings, self._folded[0] + len(order), int(times[order[-1]]) if len(order) else self._folded[1]

    @property
    def _matches(self) -> methods.Matches:
        log = self._log.rows
        seats = log.parts.items
        return methods.Matches(log.parts.starts, seats.entry, seats.side, seats.place, log.result, log.home)

    def _rate(self, entries: int, change: Change, actions: set[int], snapshot: Snapshot | None) -> Standings:
        matches = self._matches
        if entries > len(self._tally):
            self._tally = padded(self._tally, entries)
        _count(self._tally, change.added, 1, *matches)
        _count(self._tally, change.removed, -1, *matches)
        if Action.START in actions:
            self._start(self._ledger.commands.rows[self._corrections.given(Action.START)], entries)
        self._replay.rewind(change.position)
        if snapshot:
            self._replay.resume(Checkpoint(snapshot.events, unpack(Standings, snapshot.tables[0]).rating))
        return _standings(self._replay.run(matches, self._timeline.rows, entries), self._tally)

    def _start(self, starts: Commands, entries: int) -> None:
        """Begin again from starting ratings. Of several for one entry, the last counts."""
        named = starts.parts.lengths > 0
        own, whole = starts[named], starts[~named]
        ratings, tally = np.full(entries, float(self._method.initial)), np.zeros((entries, 4), np.int32)
        ratings[own.parts.items.entry] = own.rating
        tally[own.parts.items.entry] = np.stack([own.wins + own.draws + own.losses, own.wins, own.draws, own.losses], 1)
        self._tally += tally - padded(self._start_tally, entries)
        self._start_tally = tally
        self._folded = (int(whole.events[-1]), int(whole.time[-1])) if len(whole) else (0, NO_TIME)
        self._replay = Replay(self._method, Checkpoint(0, ratings))

    def _tables(self) -> list[bytes]:
        return [pack(Standings(len(self.standings), rating=self.standings.rating))]


def _standings(ratings: Floats, tally: Ints) -> Standings:
    count, wins, draws, losses = tally.T
    return Standings(len(ratings), rating=ratings, count=count.copy(), wins=wins, draws=draws, losses=losses)


@kernel
def _count(
    tally: Ints, rows: Ints, sign: int, starts: Ints, player: Ints, side: Array, place: Floats, result: Floats, _: Bools
) -> None:
    """In a race, first place alone is a win, a shared first place is a draw, and any other is a loss."""
    for match in rows:
        first, end = starts[match], starts[match + 1]
        race, best, winner = side[end - 1] > 1, np.inf, -1
        if race:
            for seat in range(first, end):
                if place[seat] < best:
                    best, winner = place[seat], side[seat]
                elif place[seat] == best and side[seat] != winner:
                    winner = -1
        for seat in range(first, end):
            if race:
                outcome = 3 if place[seat] > best else 2 if winner < 0 else 1
            else:
                outcome = 2 + (1 - 2 * np.int64(side[seat])) * ((result[match] < 0.5) - (result[match] > 0.5))
            tally[player[seat], 0] += sign
            tally[player[seat], outcome] += sign
