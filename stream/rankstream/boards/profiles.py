"""The display names and tags that `describe` gives to entries."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from rankstream.columns.table import concat
from rankstream.columns.text import Text
from rankstream.compiled import Bools, Ints
from rankstream.events.tables import Commands


class Profiles:
    """An entry's latest name and its latest tags, which may come from different commands."""

    def __init__(self, describes: Commands) -> None:
        self._describes = concat([describes, Commands(1)])  # the last row stands for none
        self._entries = describes.parts.items.entry
        self._named, self._tagged = self._latest(describes.label.lengths > 0), self._latest(describes.tagged)

    def __bool__(self) -> bool:
        return len(self._entries) > 0

    def names(self, entries: Ints) -> Text:
        return self._describes.label[self._row(self._named, entries)]

    def tags(self, entries: Ints) -> list[dict[str, str] | None]:
        tags = self._describes.values[self._row(self._tagged, entries)]
        pairs = list(zip(tags.items.key.strings(), tags.items.text.strings(), strict=True))
        return [dict(pairs[start:end]) or None for start, end in pairwise(tags.starts.tolist())]

    def having(self, tags: Iterable[tuple[str, str]]) -> Ints:
        """The entries that have all these tags."""
        values, having = self._describes.values, np.ones(len(self._describes), bool)
        for key, text in tags:
            having &= values.any((values.items.key.choose([key]) == 0) & (values.items.text.choose([text]) == 0))
        return np.flatnonzero(having[self._tagged])

    def marks(self, size: int) -> Ints:
        """For each entry, numbers that change when its profile does."""
        entries, ids = np.arange(size), self._describes.id.hashes(0) + self._describes.revision.view(np.uint64)
        return np.stack([ids[self._row(rows, entries)] for rows in (self._named, self._tagged)], 1)

    def _latest(self, giving: Bools) -> Ints:
        rows = np.full(self._entries.max(initial=-1) + 2, len(self._entries), np.int32)
        rows[self._entries[giving]] = np.flatnonzero(giving)
        return rows

    @staticmethod
    def _row(rows: Ints, entries: Ints) -> Ints:
        return rows.take(entries, mode="clip")


NO_PROFILES = Profiles(Commands(0))


def scrub(commands: Commands, rows: Ints) -> None:
    """Overwrite the names and tags in these rows. Their lengths stay, so that a repeat of one is still a duplicate."""
    tags = commands.values
    for row in rows.tolist():
        first, last = tags.starts[row : row + 2]
        for text, start, end in (
            (commands.label, row, row + 1),
            (tags.items.key, first, last),
            (tags.items.text, first, last),
        ):
            text.items[text.starts[start] : text.starts[end]] = 0
