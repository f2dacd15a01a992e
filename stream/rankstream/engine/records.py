"""An engine's state as key-value records, with a manifest that proves them complete. See docs/storage.md."""

from collections.abc import Iterator
from hashlib import blake2b

import msgspec

from rankstream.errors import BadState, LostState

FORMAT = 1
RECORD_BYTES = 900_000  # under the 1 MB that a broker takes by default
MANIFEST = b"manifest"

_SERIAL = 8

Changes = dict[bytes, bytes | None]


class Versioned(msgspec.Struct):
    format: int


class Manifest(Versioned):
    secret: bytes
    version: int  # of the latest leaderboard
    settings: int  # a checksum of the settings that the published leaderboards reflect
    stale: bytes  # a bit for each board that has changes to publish
    position: int  # how far the shell has read its input
    serial: int = 0  # of the latest commit
    records: int = 0
    digest: int = 0  # over the key and the serial of every other live record


class Records:
    """A value of any size is stored as parts, `name#0` and on. Each starts with the serial of its commit."""

    def __init__(self) -> None:
        self._live: dict[str, list[int]] = {}  # each part's term in the digest
        self._serial = self._count = self._digest = 0
        self._changes: Changes = {}

    def put(self, name: str, value: bytes) -> None:
        self.delete(name)
        head, view = (self._serial + 1).to_bytes(_SERIAL), memoryview(value)
        for part, start in enumerate(range(0, len(value), RECORD_BYTES)):
            self._changes[_key(name, part)] = head + view[start : start + RECORD_BYTES]
            self._add(name, _key(name, part), head)

    def delete(self, name: str) -> None:
        for part, term in enumerate(self._live.pop(name, [])):
            self._changes[_key(name, part)] = None
            self._count -= 1
            self._digest ^= term

    def commit(self, manifest: Manifest) -> Changes:
        """Everything since the last commit, to be written all together or not at all. None deletes a key."""
        self._serial += 1
        manifest = msgspec.structs.replace(manifest, serial=self._serial, records=self._count, digest=self._digest)
        changes, self._changes = self._changes, {}
        return changes | {MANIFEST: msgspec.json.encode(manifest)}

    def open(self, stored: dict[bytes, bytes]) -> Manifest:
        """Check that these are exactly the records of one commit."""
        if MANIFEST not in stored:
            raise LostState("the stored state has records missing: it has no manifest")
        check_format(stored[MANIFEST], "the stored state")
        manifest = msgspec.json.decode(stored.pop(MANIFEST), type=Manifest)
        for key, value in stored.items():
            self._add(key.decode(errors="replace").partition("#")[0], key, value[:_SERIAL])
        if (self._count, self._digest) != (manifest.records, manifest.digest):
            raise LostState(
                f"the stored state has records missing or out of date: its manifest lists {manifest.records}, "
                f"and these {self._count} are not the same"
            )
        self._serial = manifest.serial
        return manifest

    def take(self, stored: dict[bytes, bytes], table: str) -> Iterator[tuple[int, bytes]]:
        """The values named `table/number`, by number. They leave `stored` as they go, to free its memory."""
        for number in sorted(int(name.partition("/")[2]) for name in self._live if name.startswith(f"{table}/")):
            name = f"{table}/{number}"
            parts = (memoryview(stored.pop(_key(name, part)))[_SERIAL:] for part in range(len(self._live[name])))
            yield number, b"".join(parts)

    def _add(self, name: str, key: bytes, serial: bytes) -> None:
        term = int.from_bytes(blake2b(key + serial, digest_size=7).digest())
        self._live.setdefault(name, []).append(term)
        self._count += 1
        self._digest ^= term


def check_format(json: bytes, what: str) -> None:
    if (format := msgspec.json.decode(json, type=Versioned).format) > FORMAT:
        raise BadState(f"{what} has format {format}, and this release reads up to {FORMAT}; upgrade rankstream")


def _key(name: str, part: int) -> bytes:
    return f"{name}#{part}".encode()
