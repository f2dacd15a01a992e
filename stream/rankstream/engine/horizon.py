"""Why a folded board may refuse an event: it would reach back past the fold."""

from collections.abc import Iterator

import numpy as np

from rankstream.boards.corrections import VOIDABLE
from rankstream.boards.ledger import Ledger
from rankstream.columns.index import Keys, distinct
from rankstream.compiled import Bools
from rankstream.engine.directory import Directory
from rankstream.engine.folding import FoldedIds
from rankstream.events.tables import Action, Commands, Events
from rankstream.events.times import NO_TIME

Reason = tuple[Bools, str]


class Horizons:
    def __init__(self, directory: Directory, ledger: Ledger, folded: FoldedIds) -> None:
        self._directory, self._ledger, self._folded = directory, ledger, folded

    def crossings(self, batch: Events) -> Iterator[Reason]:
        horizon = self._directory.facts.horizon[batch.board]
        if not (horizon > NO_TIME).any():
            return
        log, timely = self._ledger.logs[batch.kind], batch.time >= horizon
        if not isinstance(batch, Commands):
            revises = batch.revision > 0
            if revises.any():
                ids = distinct(Keys(batch.board, batch.id), self._ledger.seed).row
                revises &= ~np.isin(ids, ids[timely & ~revises])  # its original comes with it
            absent = log.find(batch.board, batch.id) < 0
            yield from self._of_ids(batch, absent & self._folded.holds(batch.board, batch.id), absent & revises)
            yield ~timely, "this event is older"
            return

        yield from self._of_commands(log.numbered(batch, create=False))
        if batch.revision.any():
            # To revise a command is to take the old one back, which reaches as far as giving it did.
            held = log.find(batch.board, batch.id)
            old, reaches = log.rows[held[held >= 0]], np.zeros(len(batch), bool)
            reasons = [rows for rows, _ in self._of_commands(old)]
            reaches[held >= 0] = np.any([old.action == Action.FOLD, *reasons], axis=0)
            yield reaches, "the command that this revises is settled; send a new one"

    def _of_ids(self, batch: Events, folded: Bools, unknown: Bools) -> Iterator[Reason]:
        yield folded, "the event with this id was folded"
        yield (
            unknown & self._directory.facts.forgetful[batch.board],
            "has no event with this id since; if it is yet to come, send this after it",
        )

    def _of_commands(self, given: Commands) -> Iterator[Reason]:
        """They are in the log's form."""
        log, horizons = self._ledger.commands, self._directory.facts.horizon
        stored, horizon, action = log.rows, horizons[given.board], given.action
        yield np.isin(action, [*VOIDABLE, Action.FREEZE]) & (given.time < horizon), "this command is older"

        target = log.find(given.board, given.event)
        voidable = np.append(np.isin(stored.action, list(VOIDABLE)), False)[target]
        yield voidable & (np.append(stored.time, 0)[target] < horizon), "the command with this id is older"
        events = (each for each in self._ledger.logs.values() if each is not log)
        absent = np.all([each.find(given.board, given.event) < 0 for each in events], axis=0)
        absent &= np.isin(action, [Action.VOID, Action.RESTORE])
        yield from self._of_ids(given, absent & self._folded.holds(given.board, given.event), absent & ~voidable)

        subjects, known = given.subjects(), stored.subjects()
        started = np.isin(subjects, known[stored.action == Action.START]) & (horizon > NO_TIME)
        was_banned = np.isin(subjects, known[(stored.action == Action.BAN) & (stored.moment < horizons[stored.board])])
        bans = (action == Action.BAN) | ((action == Action.UNBAN) & was_banned)
        yield bans & started & (given.moment < horizon), "this entry played before; give a `since` from then on"
        yield started & (action == Action.START), "its starting ratings are settled"
        if len(starts := np.flatnonzero((action == Action.START) & (horizon > NO_TIME))):
            seasonal = np.isin(given.board, stored.board[stored.action == Action.SEASON])
            seasonal[starts] |= [bool(self._directory.settings[board].calendar) for board in given.board[starts]]
            yield seasonal & np.isin(np.arange(len(given)), starts), "a start would come before its folded seasons"
