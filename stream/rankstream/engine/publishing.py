"""Rating the boards that have changed, and saying what to publish."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankstream.boards.board import Board, Snapshot
from rankstream.boards.matches import MatchBoard
from rankstream.boards.mirror import Mirror
from rankstream.boards.reviews import ReviewBoard
from rankstream.boards.standings import Standings
from rankstream.compiled import Bools
from rankstream.engine.directory import KINDS
from rankstream.engine.state import State
from rankstream.outputs import Leaderboard, Rating, Verdict

_BOARDS: dict[str, type[Board[Any]]] = {board.kind: board for board in (MatchBoard, ReviewBoard)}


@dataclass
class Outputs:
    leaderboards: list[Leaderboard] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    ratings: list[Rating] = field(default_factory=list)


class Publisher:
    """One counter gives every board its `version`, so that only the counter has to be stored."""

    def __init__(self, state: State) -> None:
        self._state, self._directory = state, state.directory
        self._boards: dict[int, Board[Any]] = {}
        self._mirrors: dict[int, Mirror] = {}
        self._withdrawn: list[Rating] = []
        self._unsaved: set[int] = set()  # published since their last snapshot
        self.version = 0

    def restore(self, version: int, stale: Bools, snapshots: dict[int, Snapshot]) -> None:
        self.version = self._directory.status.version[:] = version
        self._directory.status.stale[:] = stale
        for number in np.flatnonzero(self._directory.facts.kind).tolist():
            board = self.rate(number, snapshots.pop(number, None))
            if self._directory.facts.mirrored[number] and board.settings.publishing.publish_ratings:
                self._mirrors[number] = Mirror(None if stale[number] else board.standings)

    def board(self, number: int) -> Any:
        """A board as of its last pass."""
        return self._boards.get(number) or self.rate(number)

    def rate(self, number: int, snapshot: Snapshot | None = None) -> Any:
        if number not in self._boards:
            kind, directory = _BOARDS[KINDS[self._directory.facts.kind[number]]], self._directory
            self._boards[number] = kind(number, directory.names[number], directory.settings[number], self._state.ledger)
        self._boards[number].rate(snapshot)
        return self._boards[number]

    def reset(self) -> None:
        """Forget every board's ratings, because the logs have been written anew."""
        self._boards.clear()
        self._state.ledger.rewind()

    def withdraw(self, boards: list[int], names: list[str]) -> None:
        """Have erased names deleted from the `ratings` topic, where a board has ever published there."""
        names_of, mirrored = self._directory.names, self._directory.facts.mirrored
        self._withdrawn += [
            Rating(names_of[board], name, None) for board, name in zip(boards, names, strict=True) if mirrored[board]
        ]

    def take_withdrawn(self) -> list[Rating]:
        withdrawn, self._withdrawn = self._withdrawn, []
        return withdrawn

    def due(self) -> float | None:
        waiting = self._directory.status.due[self._waiting()]
        return float(waiting.min()) if len(waiting) else None

    def publish(self, now: float | None) -> Outputs:
        status, outputs = self._directory.status, Outputs()
        ready = np.flatnonzero(self._waiting() & (now is None or status.due <= now))
        if len(ready):
            self.version += 1
            status.stale[ready], status.version[ready] = False, self.version
            status.due[ready] = 0 if now is None else now + status.pause[ready]
        for number in ready.tolist():
            board = self.rate(number)
            publishing = board.settings.publishing
            outputs.verdicts += board.decide()
            outputs.leaderboards.append(board.leaderboard(self.version, publishing.top))
            if publishing.publish_ratings:
                self._directory.note(number, mirrored=True)
                outputs.ratings += self._mirrors.setdefault(number, Mirror(Standings(0))).update(board)
            self._unsaved.add(number)
        return outputs

    def save_snapshots(self) -> None:
        while self._unsaved:
            number = self._unsaved.pop()
            self._state.keep_snapshot(number, self.board(number).snapshot())

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def _waiting(self) -> Bools:
        return self._directory.status.stale & (self._directory.facts.kind != 0)
