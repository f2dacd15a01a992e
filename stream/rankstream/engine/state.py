"""Everything that an engine stores, and its way to and from records."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np

from rankstream.boards.ledger import Ledger
from rankstream.boards.snapshots import Snapshot
from rankstream.columns.packing import unpack
from rankstream.columns.table import Table
from rankstream.engine.chunks import Chunks
from rankstream.engine.directory import Directory
from rankstream.engine.features import FeatureNames
from rankstream.engine.folding import FoldedIds
from rankstream.engine.records import Changes, Manifest, Records
from rankstream.settings import Settings

_SNAPSHOTS = "ratings"


class State:
    def __init__(self, settings: Settings, secret: bytes, records: Records) -> None:
        self.settings, self.ledger = settings, Ledger(secret)
        self.directory = Directory(settings, self.ledger.seed)
        self.folded = FoldedIds(self.ledger.seed)
        self.features = FeatureNames(self.ledger.seed)
        self._records = records
        self.chunks = {name: Chunks(name, records) for name, _, _ in self._tables()}

    def load(self, stored: dict[bytes, bytes]) -> dict[int, Snapshot]:
        """Fill the tables, and return each board's snapshot."""
        for name, table, add in self._tables():
            for number, packed in self._records.take(stored, name):
                rows = unpack(type(table), packed)
                add(rows)
                self.chunks[name].loaded(number, len(rows), len(packed))
        for log in self.ledger.logs.values():
            self.features.note(log.rows)
        snapshots = self._records.take(stored, _SNAPSHOTS)
        return {board: msgspec.msgpack.decode(packed, type=Snapshot) for board, packed in snapshots}

    def keep_snapshot(self, board: int, snapshot: Snapshot) -> None:
        self._records.put(f"{_SNAPSHOTS}/{board}", msgspec.msgpack.encode(snapshot))

    def commit(self, manifest: Manifest) -> Changes:
        if self.directory.touched:
            self.chunks["boards"].touch(np.array(list(self.directory.touched)))
            self.directory.touched.clear()
        for name, table, _ in self._tables():
            self.chunks[name].save(table)
        return self._records.commit(manifest)

    def _tables(self) -> Iterator[tuple[str, Table, Callable[[Any], Any]]]:
        """The name, the rows and the loader of each stored table."""
        ledger = self.ledger
        yield "boards", self.directory.facts, self.directory.load
        yield "names", ledger.names.rows, ledger.names.load
        for kind, log in ledger.logs.items():
            yield kind, log.rows, log.load
        yield "decisions", ledger.verdicts.decisions, ledger.verdicts.load_decisions
        yield "answers", ledger.verdicts.answers, ledger.verdicts.load_answers
        yield "frozen", ledger.freezer.rows, ledger.freezer.load
        yield "folded", self.folded.rows, self.folded.load
