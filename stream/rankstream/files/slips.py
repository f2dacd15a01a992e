"""Names that are probably slips. Ids are exact, so they are rated as they are, but the user is told."""

import unicodedata
from collections.abc import Iterator

from rankstream.columns.table import concat
from rankstream.columns.text import Text
from rankstream.events.form import quoted
from rankstream.events.tables import Events

_COMPARED = 100_000  # such slips come from typing, and no typed file is longer
_SUMMARIES = {"total", "totals", "grand total", "sum", "average", "mean"}


class Slips:
    """It keeps the first of a file's events of each kind, and the last."""

    def __init__(self) -> None:
        self._first: dict[str, Events] = {}
        self._last: dict[str, Events] = {}

    def watch(self, events: Events) -> None:
        if len(events):
            self._last[events.kind], first = events[-1:], self._first.get(events.kind, events[:0])
            if len(first) < _COMPARED:
                self._first[events.kind] = concat([first, events])

    def notes(self) -> Iterator[str]:
        for kind, first in self._first.items():
            yield from _lookalikes(first.parts.items.name) + _lookalikes(first.voter_name) + _summary(self._last[kind])


def _summary(last: Events) -> list[str]:
    """A spreadsheet's last row. Where an event has several names, it lacks the others and is refused."""
    names = last.parts.items.name.strings()
    if len(names) == 1 and names[0].casefold().removesuffix(":") in _SUMMARIES:
        return [f"the last row, {quoted(names[0])}, looks like a summary of the others, but counts as an entry"]
    return []


def _lookalikes(names: Text) -> list[str]:
    """One name typed in two ways."""
    spellings: dict[str, list[str]] = {}
    for name in map(bytes.decode, dict.fromkeys(names[:_COMPARED].raw())):
        plain = "".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")
        spellings.setdefault(plain, []).append(name)
    groups = [alike for alike in spellings.values() if len(alike) > 1]
    if not groups:
        return []
    more = f" (one of {len(groups):,} such pairs)" if len(groups) > 1 else ""
    return [f"{quoted(groups[0][0])} and {quoted(groups[0][1])} look like one name, but count as two{more}"]
