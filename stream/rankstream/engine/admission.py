"""Why a board may refuse a well-formed event."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from rankstream.columns.index import Keys, distinct
from rankstream.compiled import Bools, Floats
from rankstream.engine.directory import KINDS
from rankstream.engine.horizon import Horizons
from rankstream.engine.state import State
from rankstream.events.form import quoted
from rankstream.events.schema import MAX_KEYS
from rankstream.events.tables import Action, Commands, Events, Reviews, Scores
from rankstream.events.times import write_time
from rankstream.methods import METHODS
from rankstream.settings import BoardSettings

Objection = tuple[Bools, Callable[[int], str]]


def started_kind(settings: BoardSettings, method: str) -> str:
    """The kind of a board whose first word is a `start` command that names this method, or none."""
    return next((kind for kind in settings.kinds if method in METHODS[kind]), settings.kinds[0])


class Admission:
    def __init__(self, state: State) -> None:
        self._directory, self._ledger, self._features = state.directory, state.ledger, state.features
        self._horizons = Horizons(state.directory, state.ledger, state.folded)

    def refused(self, batch: Events) -> dict[int, str]:
        """The cause for each row that its board will not take."""
        causes: dict[int, str] = {}
        for objection, cause in self._objections(batch):
            if objection.any():
                rows = np.flatnonzero(objection)
                # What the log holds already is a duplicate or a conflict, whatever has changed since it came.
                log = self._ledger.logs[batch.kind]
                held = log.find(batch.board[rows], batch.id[rows])
                again = held >= 0
                again[again] = log.rows.revision[held[again]] >= batch.revision[rows[again]]
                for row in rows[~again].tolist():
                    causes.setdefault(row, cause(row))
        return causes

    def _objections(self, batch: Events) -> Iterator[Objection]:
        if isinstance(batch, Commands):
            yield from self._of_command(batch)
            if batch.revision.any():
                yield self._follows_erasure(batch), lambda _: "an erase is for good, and cannot be revised"
        else:
            yield from self._of_kind(batch, batch.kind)
        if isinstance(batch, Scores) and batch.unvalued.any():
            needed = batch.unvalued & self._directory.sequential(batch.board, Scores.kind)
            yield needed, lambda _: "value is missing; values is only for a board whose method is composite"
        if isinstance(batch, Reviews):
            yield self._in_range(batch, batch.score_a, ~batch.unscored_a)
            yield self._in_range(batch, batch.score_b, ~batch.unscored_b & (batch.parts.lengths == 4))
        yield (
            self._features.beyond(batch),
            lambda row: f"{self._board(batch, row)} would pass the limit of {MAX_KEYS:,} names of features or values",
        )
        for crossing, reason in self._horizons.crossings(batch):
            yield crossing, partial(self._folded, batch, reason)

    def _folded(self, batch: Events, reason: str, row: int) -> str:
        horizon = self._directory.facts.horizon[batch.board[row]]
        return f"{self._board(batch, row)} is folded up to {write_time(horizon)}, and {reason}"

    def _board(self, batch: Events, row: int) -> str:
        return f"board {quoted(batch.board_name.at(row))}"

    def _of_kind(self, batch: Events, kind: str) -> Iterator[Objection]:
        code, directory = KINDS.index(kind), self._directory
        held = directory.facts.kind[batch.board]
        yield (
            (held != 0) & (held != code),
            lambda row: f"{self._board(batch, row)} holds {KINDS[held[row]]}, not {kind}",
        )
        yield (
            directory.status.kinds[batch.board] & (1 << code) == 0,
            lambda row: (
                f"{self._board(batch, row)} has the method {directory.settings[batch.board[row]].keys['method']}, "
                f"which is not for {kind}"
            ),
        )

    def _of_command(self, batch: Commands) -> Iterator[Objection]:
        directory, action = self._directory, batch.action
        if not np.isin(action, [Action.FOLD, Action.FREEZE, Action.START]).any():
            return
        unborn = directory.facts.kind[batch.board] == 0
        for each in (Action.FOLD, Action.FREEZE):
            yield (
                unborn & (action == each),
                lambda row: f"{self._board(batch, row)} has no events to {Action(action[row]).name.lower()}",
            )
        sequential = directory.sequential(batch.board)
        for row in np.flatnonzero(unborn & (action == Action.START)).tolist():
            settings = directory.settings[batch.board[row]]
            sequential[row] = settings.is_sequential(started_kind(settings, batch.label.at(row).decode()))
        yield (
            ~sequential & np.isin(action, [Action.FOLD, Action.START]),
            lambda row: f"{Action(action[row]).name.lower()} is only for a board whose method rates event by event",
        )
        taken = np.zeros(len(batch), bool)
        for row in np.flatnonzero(action == Action.FREEZE).tolist():
            taken[row] = batch.label.at(row).decode() in self._ledger.freezer.names(int(batch.board[row]))
        yield taken, lambda row: f"{self._board(batch, row)} already has a frozen table {quoted(batch.label.at(row))}"

    def _follows_erasure(self, batch: Commands) -> Bools:
        """The revisions of an erase that is stored, or earlier in the batch."""
        log, rows = self._ledger.commands, np.arange(len(batch))
        held = log.find(batch.board, batch.id)
        stored = held >= 0
        stored[stored] = log.rows.action[held[stored]] == Action.ERASE
        ids, erases = distinct(Keys(batch.board, batch.id), self._ledger.seed).row, batch.action == Action.ERASE
        first = np.full(len(batch), len(batch) - 1)
        np.minimum.at(first, ids[erases], rows[erases])
        return stored | ((rows > first[ids]) & (batch.revision > batch.revision[first[ids]]))

    def _in_range(self, batch: Reviews, score: Floats, given: Bools) -> Objection:
        low, high = self._directory.status.low[batch.board], self._directory.status.high[batch.board]
        return (
            given & ((score < low) | (score > high)),
            lambda row: f"the score {score[row]:g} is outside the board's range of {low[row]:g} to {high[row]:g}",
        )
