"""Why a board may refuse a well-formed event."""

from collections.abc import Callable, Iterator

import numpy as np

from rankstream.boards.ledger import Ledger
from rankstream.columns.index import Keys, distinct
from rankstream.compiled import Bools, Floats
from rankstream.engine.directory import KINDS, Directory
from rankstream.engine.folding import FoldedIds
from rankstream.events.form import quoted
from rankstream.events.tables import Action, Commands, Events, Matches, Reviews
from rankstream.events.times import NO_TIME, write_time

Objection = tuple[Bools, Callable[[int], str]]


class Admission:
    def __init__(self, directory: Directory, ledger: Ledger, folded: FoldedIds) -> None:
        self._directory, self._ledger, self._folded = directory, ledger, folded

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
            yield from self._of_kind(batch, Matches.kind, batch.action >= Action.FOLD)
            unborn = (batch.action == Action.FOLD) & (self._directory.facts.kind[batch.board] == 0)
            yield unborn, lambda row: f"{self._board(batch, row)} has no events to fold"
            if batch.revision.any():
                yield self._follows_erasure(batch), lambda _: "an erase is for good, and cannot be revised"
        else:
            yield from self._of_kind(batch, batch.kind, True)
        if isinstance(batch, Reviews):
            yield self._in_range(batch, batch.score_a, ~batch.unscored_a)
            yield self._in_range(batch, batch.score_b, ~batch.unscored_b & (batch.parts.lengths == 4))
        elif (self._directory.facts.horizon[batch.board] > NO_TIME).any():
            yield from self._past_fold(batch)

    def _board(self, batch: Events, row: int) -> str:
        return f"board {quoted(batch.board_name.at(row))}"

    def _of_kind(self, batch: Events, kind: str, where: Bools | bool) -> Iterator[Objection]:
        code, directory = KINDS.index(kind), self._directory
        held = directory.facts.kind[batch.board]
        yield (
            where & (held != 0) & (held != code),
            lambda row: f"{self._board(batch, row)} holds {KINDS[held[row]]}, and this is only for boards of {kind}",
        )
        yield (
            where & (directory.status.kinds[batch.board] & (1 << code) == 0),
            lambda row: (
                f"{self._board(batch, row)} has the method {directory.settings[batch.board[row]].keys['method']}, "
                f"which is not for {kind}"
            ),
        )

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

    def _past_fold(self, batch: Events) -> Iterator[Objection]:
        facts = self._directory.facts
        horizon, forgetful = facts.horizon[batch.board], facts.forgetful[batch.board]
        folded = horizon > NO_TIME

        def because(reason: str) -> Callable[[int], str]:
            return lambda row: f"{self._board(batch, row)} is folded up to {write_time(horizon[row])}, and {reason}"

        ids = batch.event if isinstance(batch, Commands) else batch.id
        corrects = batch.action <= Action.RESTORE if isinstance(batch, Commands) else batch.revision > 0
        gone, unsure = self._folded.holds(batch.board, ids), corrects & forgetful
        if (gone | unsure).any():
            absent = self._ledger.logs[Matches.kind].find(batch.board, ids) < 0
            yield gone & absent, because("the event with this id was folded")
            yield unsure & absent, because("has no event with this id since; if it is yet to come, send this after it")
        if not isinstance(batch, Commands):
            yield batch.time < horizon, because("this event is older")
            return

        commands = self._ledger.commands.rows
        subjects, stored = self._ledger.commands.numbered(batch, create=False).subjects(), commands.subjects()
        started = np.isin(subjects, stored[commands.action == Action.START])
        early = (commands.action == Action.BAN) & (commands.moment < facts.horizon[commands.board])
        was_banned = np.isin(subjects, stored[early])
        bans = (batch.action == Action.BAN) | ((batch.action == Action.UNBAN) & was_banned)
        yield (
            bans & started & (batch.moment < horizon),
            because("this entry played before; give a `since` from then on"),
        )
        yield folded & started & (batch.action == Action.START), because("its starting ratings are settled")
        yield folded & (batch.revision > 0), because("its commands cannot be revised; send a new one")
