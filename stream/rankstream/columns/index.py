"""An exact hash index over a table's keys. It holds only row numbers: the table keeps the one copy of each key."""

from typing import Any, NamedTuple

import numpy as np

from rankstream.columns.arrays import blank
from rankstream.columns.machine import prefetch
from rankstream.columns.text import Text, equal, mix
from rankstream.compiled import Array, Bytes, Ints, inlined, kernel

_AHEAD = 8  # keys between asking for something from memory and needing it
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)


class Keys(NamedTuple):
    """A key is some text within a scope (int32), such as an id on a board. Its highest revision holds it."""

    scope: Ints
    text: Text
    revision: Ints | None = None

    def flat(self) -> "_Flat":
        revision = blank(len(self.scope), np.int64) if self.revision is None else self.revision
        return self.scope, self.text.starts, self.text.items, revision


class Claims(NamedTuple):
    fresh: Ints  # the keys that the table must append now, in this order
    row: Ints  # for each key: the row that it gets, or else the row that holds it already
    displaced: Ints  # rows that lost their key to a higher revision


_Flat = tuple[Ints, Ints, Bytes, Ints]


class Index:
    """Open addressing. A slot is 32 bits of a key's hash and then its row plus one."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._slots = np.zeros(16, np.uint64)

    def find(self, held: Keys, keys: Keys) -> Ints:
        """The row of each key in `held`, or -1."""
        return self._probe(held, keys, claim=False).row

    def find_one(self, held: Keys, scope: int, text: bytes) -> int:
        key = Text(np.array([0, len(text)]), np.frombuffer(bytearray(text), np.uint8))
        return int(self.find(held, Keys(np.array([scope], np.int32), key))[0])

    def claim(self, held: Keys, keys: Keys) -> Claims:
        self.reserve(len(held.scope) + len(keys.scope))
        return self._probe(held, keys, claim=True)

    def reserve(self, size: int) -> None:
        """Make room for so many keys. Other threads may go on finding keys meanwhile."""
        if size > 0.7 * len(self._slots):
            slots = np.zeros(1 << int(size / 0.7).bit_length(), np.uint64)
            _rehash(self._slots, slots)
            self._slots = slots

    def _probe(self, held: Keys, keys: Keys, claim: bool) -> Claims:
        fresh, row, displaced = np.empty((3, len(keys.scope)), np.int32)
        hashes = keys.text.hashes(self._seed)
        added, lost = _probe(self._slots, held.flat(), keys.flat(), hashes, claim, fresh, row, displaced)
        return Claims(fresh[:added], row, displaced[:lost])


def unscoped(text: Text) -> Keys:
    return Keys(blank(len(text), np.int32), text)


def distinct(keys: Keys, seed: int) -> Claims:
    """Where each different key first appears, and for every key its number among those."""
    return Index(seed).claim(unscoped(Text.blank(0)), keys)


@inlined
def _home(tag: np.uint64, size: int) -> Any:
    # By the high bits, so that growing the table reads and writes it in order.
    return np.int64((tag * np.uint64(size)) >> _HALF)


@inlined
def _likely(slots: Array, tag: np.uint64) -> Any:
    """The row in the tag's own slot or the next, or -1."""
    at = _home(tag, len(slots))
    slot = slots[(at + (slots[at] >> _HALF != tag)) & (len(slots) - 1)]
    return np.int64(slot & _LOW) - 1 if slot >> _HALF == tag else -1


@kernel
def _probe(
    slots: Array, held: _Flat, keys: _Flat, tags: Array, claim: bool, fresh: Ints, rows: Ints, displaced: Ints
) -> tuple[int, int]:
    held_scope, held_starts, held_text, held_revision = held
    scope, starts, text, revision = keys
    size, count, added, lost = len(slots), len(held_scope), 0, 0
    for key in range(len(tags)):
        tags[key] = mix(tags[key] + np.uint64(scope[key])) >> _HALF
    for key, tag in enumerate(tags):
        # A look-up is three reads, each of which needs the last: the slot, the row, and the row's text.
        prefetch(slots, _home(tags[min(key + 3 * _AHEAD, len(tags) - 1)], size))
        likely = _likely(slots, tags[min(key + 2 * _AHEAD, len(tags) - 1)])
        if likely >= 0 and likely < count:
            prefetch(held_starts, likely)
            prefetch(held_scope, likely)
        likely = _likely(slots, tags[min(key + _AHEAD, len(tags) - 1)])
        if likely >= 0 and likely < count:
            prefetch(held_text, held_starts[likely])
        start, end = starts[key], starts[key + 1]
        at, row, higher = _home(tag, size), -1, True
        while slots[at] and row < 0:
            other: Any = np.int64(slots[at] & _LOW) - 1
            if slots[at] >> _HALF != tag:
                pass
            elif other < count:
                if held_scope[other] == scope[key] and equal(
                    text, start, end, held_text, held_starts[other], held_starts[other + 1]
                ):
                    row, higher = other, claim and revision[key] > held_revision[other]
            else:
                twin = fresh[other - count]
                if scope[twin] == scope[key] and equal(text, start, end, text, starts[twin], starts[twin + 1]):
                    row, higher = other, revision[key] > revision[twin]
            if row < 0:
                at = (at + 1) & (size - 1)
        if claim and higher:
            if row >= 0:
                displaced[lost] = row
                lost += 1
            row = count + added
            fresh[added] = key
            added += 1
            slots[at] = (tag << _HALF) | np.uint64(row + 1)
        rows[key] = row
    return added, lost


@kernel
def _rehash(old: Array, slots: Array) -> None:
    for slot in old:
        if slot:
            at = _home(slot >> _HALF, len(slots))
            while slots[at]:
                at = (at + 1) & (len(slots) - 1)
            slots[at] = slot
