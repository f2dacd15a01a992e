"""What every kind of board does: follow its log and its commands, and rank its entries."""

import zlib
from typing import ClassVar, Generic

import msgspec
import numpy as np

from rankstream import __version__
from rankstream.boards.corrections import Corrections
from rankstream.boards.ledger import Ledger
from rankstream.boards.log import E, Log
from rankstream.boards.standings import Standings
from rankstream.boards.timeline import Change, Timeline
from rankstream.columns.fingerprints import fingerprint
from rankstream.columns.table import concat
from rankstream.columns.text import Text
from rankstream.compiled import Ints
from rankstream.events.tables import Action, Events
from rankstream.events.times import NO_TIME, write_time
from rankstream.outputs import Leaderboard, Verdict
from rankstream.settings import BoardSettings

_AT_ONCE = 1 << 16


class Snapshot(msgspec.Struct):
    """A board's ratings after its first `events` events. `basis` names those events and the settings."""

    events: int
    basis: int
    tables: list[bytes]


class Board(Generic[E]):
    kind: ClassVar[str]
    bannable: ClassVar[slice]  # which of an event's parts a ban is about

    def __init__(self, number: int, name: str, settings: BoardSettings, ledger: Ledger) -> None:
        self.number, self.name, self.settings = number, name, settings
        self.method_name, self._method = settings.method(self.kind)
        self.standings = Standings(0)
        self._ledger = ledger
        self._log: Log[E] = ledger.logs[self.kind]
        self._timeline = Timeline(self._log)
        self._corrections = Corrections(number, ledger.commands, self._log, self.bannable)

    def rate(self, snapshot: Snapshot | None = None) -> None:
        """Bring the standings up to date with the ledger, taking from a snapshot whatever still fits."""
        actions = self._corrections.update()
        news = self._log.news(self.number)
        flipped = self._corrections.exclude(actions, news, self._timeline.rows)
        change = self._timeline.update(concat([news, flipped]))
        if snapshot and (snapshot.events > len(self._timeline.rows) or snapshot.basis != self._basis(snapshot.events)):
            snapshot = None
        self.standings = self._rate(len(self._ledger.names.members(self.number)), change, actions, snapshot)
        self.standings.count[self._ledger.names.erased(self.number)] = 0

    def decide(self) -> list[Verdict]:
        """Make the verdicts that the last `rate` has made possible."""
        return []

    def leaderboard(self, version: int, limit: int) -> Leaderboard:
        contenders = self.standings.contenders(limit)
        entries = self.standings[contenders].ranked(self.names(contenders), limit)
        events, latest = self.extent()
        size = int(np.count_nonzero(self.standings.count))
        return Leaderboard(self.name, self.kind, self.method_name, version, events, size, write_time(latest), entries)

    def names(self, entries: Ints) -> Text:
        return self._ledger.names.of(self.number, entries)

    def extent(self) -> tuple[int, int]:
        """How many events are in force, and the time of the latest."""
        rows = self._timeline.rows
        return len(rows), int(self._log.rows.time[rows[-1]]) if len(rows) else NO_TIME

    def snapshot(self) -> Snapshot:
        events = len(self._timeline.rows)
        return Snapshot(events, self._basis(events), self._tables())

    def _rate(self, entries: int, change: Change, actions: set[int], snapshot: Snapshot | None) -> Standings:
        raise NotImplementedError

    def _tables(self) -> list[bytes]:
        raise NotImplementedError

    def _basis(self, events: int) -> int:
        basis = zlib.crc32(msgspec.json.encode([__version__, self.settings.keys], order="sorted"))
        for log, rows in (
            (self._ledger.commands.rows, self._corrections.given(Action.START)),
            (self._log.rows, self._timeline.rows[:events]),
        ):
            # On one board an id and a revision stand for one content, for good.
            identities = Events(len(log), id=log.id, revision=log.revision)
            for first in range(0, len(rows), _AT_ONCE):
                basis = (31 * basis + fingerprint(identities[rows[first : first + _AT_ONCE]], 0)) % (1 << 63)
        return basis
