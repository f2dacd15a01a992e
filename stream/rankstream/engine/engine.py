"""The engine's three steps: apply a batch, publish the boards that have changed, and commit the state."""

import zlib
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from rankstream import __version__
from rankstream.boards.board import Board
from rankstream.boards.reviews import ReviewBoard
from rankstream.columns.text import Text
from rankstream.engine.applying import Applier, Receipt
from rankstream.engine.directory import Quota
from rankstream.engine.export import export
from rankstream.engine.publishing import Outputs, Publisher
from rankstream.engine.records import FORMAT, Changes, Manifest, Records
from rankstream.engine.state import State
from rankstream.errors import BadInput
from rankstream.events.form import quoted
from rankstream.events.tables import Events
from rankstream.outputs import Leaderboard, Rating, Reviewer
from rankstream.settings import Kafka, Settings


class Engine:
    """Use it from one thread at a time."""

    def __init__(
        self, settings: Settings, secret: bytes, stored: dict[bytes, bytes] | None = None, quota: Quota | None = None
    ) -> None:
        """Start from `stored`, which is emptied, or else afresh with `secret` as the key for coins and masks."""
        records = Records()
        manifest = records.open(stored) if stored else None
        self._state = State(settings, manifest.secret if manifest else secret, records)
        self._publisher = Publisher(self._state)
        self._checksum = zlib.crc32(
            msgspec.json.encode([__version__, msgspec.structs.replace(settings, kafka=Kafka())])
        )
        self.position = 0  # how far the shell has read its input; committed with the state
        if manifest:
            snapshots = self._state.load(stored or {})
            stale = np.unpackbits(np.frombuffer(manifest.stale, np.uint8), count=len(self)).view(bool)
            self._publisher.restore(manifest.version, stale | (manifest.settings != self._checksum), snapshots)
            self.position = manifest.position
        self._applier = Applier(self._state, self._publisher, quota or Quota(settings.max_boards - len(self)))

    def __len__(self) -> int:
        return len(self._state.directory.names)

    def apply(self, events: Events) -> Receipt:
        """Take in checked events that all have ids. They are rated when their boards next publish."""
        return self._applier.apply(events)

    def due(self) -> float | None:
        """When `publish` will next have something to do, on the clock that it is given; None if nothing has changed."""
        return self._publisher.due()

    def publish(self, now: float | None = None) -> Outputs:
        """Rate the boards that have changed: those whose `publish_every` has passed by `now`, or without it all."""
        return self._publisher.publish(now)

    def withdrawn(self) -> list[Rating]:
        """Tombstones for the names erased since the last call. Publish them with the commit that forgets the names."""
        return self._publisher.take_withdrawn()

    @property
    def has_unsaved_ratings(self) -> bool:
        return self._publisher.has_unsaved

    def commit(self, ratings: bool = False) -> Changes:
        """The records to write, together with everything published since the last commit.

        `ratings` adds a snapshot of each board that has changed, which spares a recovery from rating it again.
        """
        if ratings:
            self._publisher.save_snapshots()
        stale = np.packbits(self._state.directory.status.stale).tobytes()
        secret, version = self._state.ledger.secret, self._publisher.version
        return self._state.commit(Manifest(FORMAT, secret, version, self._checksum, stale, self.position))

    def boards(self) -> list[str]:
        directory = self._state.directory
        return sorted(directory.names[number] for number in np.flatnonzero(directory.facts.kind))

    def leaderboard(self, name: str, limit: int | None = None) -> Leaderboard:
        """A board as it was last published, with `limit` entries: its `top` if None, and all if 0."""
        board = self._board(name)
        version = int(self._state.directory.status.version[board.number])
        return board.leaderboard(version, board.settings.publishing.top if limit is None else limit)

    def reviewers(self, name: str) -> list[Reviewer]:
        board = self._board(name)
        return board.reviewers() if isinstance(board, ReviewBoard) else []

    def export(self, name: str) -> Iterator[Events]:
        return export(self._state.ledger, self._number(name), name)

    def _board(self, name: str) -> Board[Any]:
        return self._publisher.board(self._number(name))

    def _number(self, name: str) -> int:
        number = int(self._state.directory.find(Text.of([name]))[0])
        if number < 0 or not self._state.directory.facts.kind[number]:
            raise BadInput(f"there is no board {quoted(name)}")
        return number
