"""The least that a shell does around an engine: it keeps the records and the outputs, and can start again from them."""

import json
from itertools import groupby

import msgspec
import numpy as np
from pytest import approx

from rankstream.engine import Engine, Queries, Receipt
from rankstream.events.decoding import decode
from rankstream.events.encoding import encode
from rankstream.settings import parse
from tests import reference

NOW = 1_700_000_000_000_000


class Shell:
    def __init__(self, boards=None, secret=b"a secret for tests", store=None):
        self.boards, self.store = boards or {}, dict(store or {})
        self.engine = Engine(self._settings(), secret, dict(self.store))
        self.leaderboards, self.verdicts, self.ratings = [], [], {}

    def send(self, *events):
        receipt = Receipt()
        for kind, run in groupby(enumerate(events), lambda each: each[1]["type"]):
            at, records = zip(*((at, msgspec.json.encode(event)) for at, event in run), strict=True)
            batch, malformed = decode(kind, records, np.array(at), NOW)
            assert not malformed
            receipt += self.engine.apply(batch)
        return receipt

    def publish(self, now=None):
        outputs = self.engine.publish(now)
        self.leaderboards += outputs.leaderboards
        self.verdicts += outputs.verdicts
        self._mirror(outputs.ratings)

    def commit(self, snapshots=False):
        self._mirror(self.engine.urgent().ratings)
        changes = self.engine.commit(snapshots)
        self.store = {key: value for key, value in (self.store | changes).items() if value is not None}
        return changes

    def restart(self, snapshots=False, boards=None):
        self.commit(snapshots)
        self.boards = self.boards if boards is None else boards
        self.engine = Engine(self._settings(), b"not the stored secret", dict(self.store))

    @property
    def queries(self):
        return Queries(self.engine)

    def table(self, board):
        """The whole leaderboard and the reviewers, as JSON, which tells every two floats apart. It has no version."""
        self.publish()
        whole = msgspec.structs.replace(self.queries.leaderboard(board, 0), version=0)
        return msgspec.json.encode([whole, self.queries.reviewers(board)]).decode()

    def tables(self):
        self.publish()
        return {board: self.table(board) for board in self.queries.boards()}

    def entries(self, board):
        self.publish()
        return {entry.id: _figures(entry) for entry in self.queries.leaderboard(board, 0).entries}

    def export(self, board):
        return [json.loads(record) for batch in self.engine.export(board) for _, record in encode(batch)]

    def stored_bytes(self):
        self.commit(snapshots=True)
        return sum(map(len, self.store.values()))

    def assert_as_reference(self, history, board):
        expected = reference.entries(history, board, **self.boards[board])
        entries = self.entries(board)
        assert entries.keys() == expected.keys()
        for name, entry in expected.items():
            assert {field: entries[name][field] for field in entry} == approx(entry, abs=1e-8)
        assert self.queries.leaderboard(board).events == len(reference.in_force(history, board))

    def assert_outputs_agree(self):
        """The `ratings` topic and the last leaderboard records show the boards as they are."""
        self.publish()
        boards = self.queries.boards()
        assert {(board, name): each for board in boards for name, each in self.entries(board).items()} == self.ratings
        latest = {record.board: record for record in self.leaderboards}
        for board in boards:
            now = self.queries.leaderboard(board)
            assert msgspec.structs.replace(latest[board], version=now.version) == now

    def _settings(self):
        return parse({"publish_ratings": True, "top": 3, "boards": self.boards})

    def _mirror(self, ratings):
        for rating in ratings:
            self.ratings.pop((rating.board, rating.id), None)
            if rating.entry:
                self.ratings[rating.board, rating.id] = _figures(rating.entry)


def _figures(entry):
    return {field: value for field, value in msgspec.to_builtins(entry).items() if field not in ("rank", "id")}
