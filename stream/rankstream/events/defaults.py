"""The id and the time of an event that came without them."""

from typing import TypeVar

import numpy as np

from rankstream.columns.arrays import count_off
from rankstream.columns.fingerprints import fingerprints
from rankstream.columns.growing import Growing
from rankstream.columns.index import Index, unscoped
from rankstream.columns.table import filled
from rankstream.columns.text import Text
from rankstream.compiled import Array, Bools, Bytes, Ints, kernel
from rankstream.events.tables import Events

E = TypeVar("E", bound=Events)

_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)


def with_times(events: E, times: Ints | int) -> E:
    return events.replace(time=np.where(events.undated, times, events.time)) if events.undated.any() else events


def lacks_ids(events: Events) -> bool:
    return not events.id.lengths.all()


def with_ids(events: E, mark: str, *numbers: tuple[Array | int, int], among: Bools | bool = True) -> E:
    """Give each event that has no id one made of `mark` and some numbers, each with its count of hex digits.

    The ids sort as the numbers do.
    """
    gaps = (events.id.lengths == 0) & among
    spelled = np.empty((len(events), len(mark) + sum(digits for _, digits in numbers)), np.uint8)
    spelled[:, : len(mark)], at = list(mark.encode()), len(mark)
    for number, digits in numbers:
        _spell(np.broadcast_to(number, len(events)).astype(np.uint64), spelled, at, digits)
        at += digits
    return events.replace(id=filled(events.id, gaps, Text.of_rows(spelled if gaps.all() else spelled[gaps])))


class ContentIds:
    """Ids for one file's rows, batch after batch. A dated row gets the same id in any file.

    An undated one says nothing about being the same event as another, so its id is its place in the file and
    `occasion`, which differs from one reading to the next.
    """

    def __init__(self, occasion: int) -> None:
        self._occasion = occasion
        self._index, self._seen = Index(0), Growing(Text.blank(0))
        self._counts: Growing[Array] = Growing(np.empty(0, np.int32))

    def fill(self, events: E) -> E:
        if not events.undated.all() and lacks_ids(events):
            events = self._fill_dated(events)
        return with_ids(events, f"u{self._occasion:x}", (events.source, 8)) if lacks_ids(events) else events

    def _fill_dated(self, events: E) -> E:
        """From each row's content, and the number of identical rows before it."""
        content = events.replace(source=None, sequence=None, undated=None)
        prints = np.stack([fingerprints(content, seed) for seed in (1, 2)], axis=1)
        prints[events.undated] = 0
        fresh, twins, _ = self._index.claim(unscoped(self._seen.rows), unscoped(keys := Text.of_rows(prints)))
        self._seen.extend(keys[fresh])
        earlier = count_off(twins, self._counts.lengthen(len(self._seen.rows))).astype(np.uint64)
        return with_ids(events, "f", (prints[:, 0], 15), (prints[:, 1] + earlier, 8), among=~events.undated)


@kernel
def _spell(numbers: Array, out: Bytes, at: int, digits: int) -> None:
    for row, number in enumerate(numbers):
        for digit in range(digits):
            out[row, at + digit] = _HEX[(number >> np.uint64(4 * (digits - 1 - digit))) & np.uint64(15)]
