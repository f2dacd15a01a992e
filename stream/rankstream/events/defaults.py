"""The id and the time of an event that came without them."""

from typing import TypeVar

import numpy as np

from rankstream.columns.arrays import count_off
from rankstream.columns.fingerprints import fingerprints
from rankstream.columns.index import distinct, unscoped
from rankstream.columns.table import filled
from rankstream.columns.text import Text
from rankstream.compiled import Array, Bools, Bytes, Ints, kernel
from rankstream.events.tables import Events

E = TypeVar("E", bound=Events)

_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)


def with_times(events: E, times: Ints | int) -> E:
    return events.replace(time=np.where(events.undated, times, events.time)) if events.undated.any() else events


def lacks_ids(events: Events) -> bool:
    return bool((events.id.starts[1:] == events.id.starts[:-1]).any())


def with_ids(events: E, mark: str, *numbers: tuple[Array | int, int], among: Bools | bool = True) -> E:
    """Give each event that has no id one made of `mark` and some numbers, each with its count of hex digits.

    The ids sort as the numbers do.
    """
    gaps = (events.id.starts[1:] == events.id.starts[:-1]) & among
    spelled = np.empty((len(events), len(mark) + sum(digits for _, digits in numbers)), np.uint8)
    spelled[:, : len(mark)], at = list(mark.encode()), len(mark)
    for number, digits in numbers:
        _spell(np.broadcast_to(number, len(events)).astype(np.uint64), spelled, at, digits)
        at += digits
    return events.replace(id=filled(events.id, gaps, Text.of_rows(spelled if gaps.all() else spelled[gaps])))


def with_content_ids(events: E, occasion: int) -> E:
    """Ids for one file's rows. A dated row gets the same id in any file.

    An undated one says nothing about being the same event as another, so its id is its place in the file and
    `occasion`, which differs from one reading to the next.
    """
    if not events.undated.all() and lacks_ids(events):
        events = _with_dated_ids(events)
    return with_ids(events, f"u{occasion:x}", (events.source, 8)) if lacks_ids(events) else events


def _with_dated_ids(events: E) -> E:
    """From each row's content, and the number of identical rows before it."""
    content = events.replace(source=None, sequence=None, undated=None)
    prints = np.stack([fingerprints(content, seed) for seed in (1, 2)], axis=1)
    prints[events.undated] = 0
    twins = distinct(unscoped(Text.of_rows(prints)), 0).row
    earlier = count_off(twins, np.zeros(len(events), np.int32)).astype(np.uint64)
    return with_ids(events, "f", (prints[:, 0], 15), (prints[:, 1] + earlier, 8), among=~events.undated)


@kernel
def _spell(numbers: Array, out: Bytes, at: int, digits: int) -> None:
    for row, number in enumerate(numbers):
        for digit in range(digits):
            out[row, at + digit] = _HEX[(number >> np.uint64(4 * (digits - 1 - digit))) & np.uint64(15)]
