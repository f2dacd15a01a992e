"""An engine's records in SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rankstream.engine.records import Changes
from rankstream.errors import RankstreamError

_OPENING = """
    pragma locking_mode = exclusive;  -- held until the process ends, however it ends
    pragma page_size = 16384;
    pragma journal_mode = wal;
    pragma synchronous = full;
    pragma fullfsync = on;  -- on macOS a plain fsync leaves the data in the drive's cache
    pragma secure_delete = on;
    begin exclusive;
    create table if not exists records (key blob primary key, value blob not null);
    commit;
"""


class Database:
    """Use it from one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "rankstream.sqlite"
        with self._explained():
            folder.mkdir(0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._file, timeout=0, check_same_thread=False)
            self._connection.executescript(_OPENING)
        self.purge()  # the last process may have died between an erasure and its purge

    def read(self) -> dict[bytes, bytes]:
        with self._explained():
            return dict(self._connection.execute("select key, value from records"))

    def write(self, changes: Changes) -> None:
        """All or nothing, and on the disk when this returns."""
        with self._explained(), self._connection as connection:
            connection.executemany("delete from records where key = ?", [(key,) for key in changes])
            connection.executemany("insert into records values (?, ?)", [each for each in changes.items() if each[1]])

    def purge(self) -> None:
        """Leave no copy of a deleted record: the journal's zeroed pages overwrite the file's, and it is emptied."""
        with self._explained():
            self._connection.execute("pragma wal_checkpoint(truncate)")

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise RankstreamError(f"another process is using {self._file}; stop it, or give other --data") from None
            raise RankstreamError(f"{self._file}: {getattr(error, 'strerror', None) or error}") from None
