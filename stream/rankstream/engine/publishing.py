"""Rating the boards that have changed, and saying what to publish."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankstream.boards.board import Board
from rankstream.boards.kinds import board_class
from rankstream.boards.mirror import Mirror
from rankstream.boards.snapshots import Snapshot
from rankstream.boards.standings import Ratings
from rankstream.compiled import Bools
from rankstream.engine.directory import KINDS
from rankstream.engine.state import State
from rankstream.outputs import Changes, Leaderboard, Rating, Verdict

_LARGE_FIT = 5000  # events; a fit of more runs beside the engine, so that it holds up no other board
_MOST_AT_ONCE = 1000  # boards, those that have waited longest, so that a turn and its transaction stay short
_LOOK_EVERY = 0.02  # seconds, for fits that have ended


@dataclass
class Outputs:
    leaderboards: list[Leaderboard] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    ratings: list[Rating] = field(default_factory=list)
    changes: list[Changes] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Publisher:
    """One counter gives every board its `version`, so that only the counter has to be stored."""

    def __init__(self, state: State, fitter: Executor | None) -> None:
        self._state, self._directory, self._fitter = state, state.directory, fitter
        self._boards: dict[int, Board[Any]] = {}
        self._mirrors: dict[int, Mirror] = {}
        self._fits: dict[int, tuple[Future[Ratings], float]] = {}  # each with the time at which it began
        self._snapshots: dict[int, Snapshot] = {}  # for boards that are yet to be rated from nothing
        self._outputs = Outputs()
        self._unsaved: set[int] = set()  # published since their last snapshot
        self._last_look = 0.0
        self.version = 0

    def restore(self, version: int, stale: Bools, snapshots: dict[int, Snapshot]) -> None:
        self._directory.status.stale[:], self._snapshots = stale, snapshots
        # A query may have seen the passes of one turn that was never committed: at most three for each board.
        self.version = version + 3 * len(stale)
        for number in np.flatnonzero(self._directory.facts.kind).tolist():
            board = self._revive(number)
            if self._directory.facts.mirrored[number] and board.settings.publishing.publish_ratings:
                self._mirrors[number] = Mirror(board.display.standings, known=not stale[number])

    @property
    def unpublished(self) -> Bools:
        stale = self._directory.status.stale.copy()
        stale[list(self._fits)] = True
        return stale

    def board(self, number: int) -> Any:
        """A board as of its last pass."""
        return self._boards.get(number) or self.rate(number)

    def rate(self, number: int) -> Any:
        """Bring a board up to date here and now."""
        self._collect(number)
        board = self._board(number)
        job = self._begin(board)
        self._finish(board, job and job())
        return board

    @contextmanager
    def rewriting(self) -> Iterator[None]:
        """Around writing the logs anew, after which every board starts from nothing; a large one, from a snapshot."""
        self.announce()
        for number, board in self._boards.items():
            if len(board.timeline.rows) > _LARGE_FIT and number not in self._fits:
                self._snapshots[number] = board.snapshot()
        yield
        self._directory.status.stale[list(self._fits)] = True
        self._fits.clear()
        self._boards.clear()
        self._state.ledger.rewind()
        for number in np.flatnonzero(self._directory.status.announces & (self._directory.facts.kind != 0)).tolist():
            self._revive(number)

    def withdraw(self, boards: list[int], names: list[str]) -> None:
        """Have erased names deleted from the `ratings` topic, where a board has ever published there."""
        names_of, mirrored = self._directory.names, self._directory.facts.mirrored
        self._outputs.ratings += [
            Rating(names_of[board], name, None) for board, name in zip(boards, names, strict=True) if mirrored[board]
        ]

    def announce(self) -> None:
        """Rate the boards that publish changes. They wait for nothing, so a stored event always has its record."""
        status = self._directory.status
        for number in np.flatnonzero(status.unrated & status.announces & (self._directory.facts.kind != 0)).tolist():
            if self._directory.settings[number].is_sequential(KINDS[self._directory.facts.kind[number]]):
                self.rate(number)

    def due(self) -> float | None:
        times = self._directory.status.due[self._waiting()]
        times = np.append(times, self._last_look + _LOOK_EVERY) if self._fits else times
        return float(times.min()) if len(times) else None

    def publish(self, now: float | None) -> None:
        status = self._directory.status
        for number, (fit, began) in list(self._fits.items()):
            if now is None or fit.done():
                self._collect(number)
                # A board rests for as long as its fit took, so that fits take at most half a core each.
                status.due[number] = 0 if now is None else now + max(now - began, status.pause[number])
        self._last_look = now or 0

        ready = np.flatnonzero(self._waiting() & (now is None or status.due <= now))
        if now is not None and len(ready) > _MOST_AT_ONCE:
            ready = ready[np.argsort(status.due[ready], kind="stable")[:_MOST_AT_ONCE]]
        status.stale[ready], status.due[ready] = False, 0 if now is None else now + status.pause[ready]
        for number in ready.tolist():
            board = self._board(number)
            job = self._begin(board)
            if job and self._fitter and now is not None and len(board.timeline.rows) > _LARGE_FIT:
                self._fits[number] = self._fitter.submit(job), now
            else:
                self._finish(board, job and job())
                self._emit(board)

    def take_outputs(self) -> Outputs:
        outputs, self._outputs = self._outputs, Outputs()
        return outputs

    def save_snapshots(self) -> None:
        for number in self._unsaved - self._fits.keys():
            if board := self._boards.get(number):
                self._state.keep_snapshot(number, board.snapshot())
        self._unsaved &= self._fits.keys()

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def _board(self, number: int) -> Board[Any]:
        if number not in self._boards:
            directory = self._directory
            kind = board_class(KINDS[directory.facts.kind[number]], directory.settings[number])
            self._boards[number] = kind(number, directory.names[number], directory.settings[number], self._state.ledger)
        return self._boards[number]

    def _revive(self, number: int) -> Board[Any]:
        """Rate a board whose events have all been announced before."""
        board = self._board(number)
        job = board.begin(self._snapshots.pop(number, None))
        self._finish(board, job and job())
        return board

    def _begin(self, board: Board[Any]) -> Any:
        self._directory.status.unrated[board.number] = False
        job = board.begin(self._snapshots.pop(board.number, None), announce=board.settings.publishing.publish_changes)
        self._outputs.verdicts += board.verdicts()
        return job

    def _finish(self, board: Board[Any], ratings: Ratings | None) -> None:
        self.version += 1
        board.finish(self.version, ratings)
        self._outputs.changes += board.announcements()

    def _collect(self, number: int) -> None:
        if fit := self._fits.pop(number, None):
            self._finish(self._boards[number], fit[0].result())
            self._emit(self._boards[number])

    def _emit(self, board: Board[Any]) -> None:
        standings, publishing = board.display.standings, board.settings.publishing
        self._outputs.leaderboards.append(
            standings.leaderboard(standings.entries(standings.ranking.page(0, publishing.top)))
        )
        if publishing.publish_ratings:
            self._directory.note(board.number, mirrored=True)
            self._outputs.ratings += self._mirrors.setdefault(board.number, Mirror()).update(standings)
        self._unsaved.add(board.number)

    def _waiting(self) -> Bools:
        waiting = self._directory.status.stale & (self._directory.facts.kind != 0)
        waiting[list(self._fits)] = False
        return waiting
