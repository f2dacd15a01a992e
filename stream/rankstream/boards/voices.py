"""From a board's events to one score for each item and reviewer."""

import numpy as np

from rankstream.columns.index import Index, unscoped
from rankstream.columns.text import Text
from rankstream.compiled import Floats, Ints
from rankstream.events.tables import Reviews
from rankstream.methods import reviews as methods


class Voices:
    """Everything is numbered by its first appearance in time, so that a fit's rounding owes nothing to arrival."""

    def __init__(self, log: Reviews, order: Ints, repeats: str, seed: int) -> None:
        firsts = log.parts.starts[order]
        given = np.stack(
            [~log.unscored_a[order], (log.parts.starts[order + 1] - firsts == 4) & ~log.unscored_b[order]], 1
        )
        parts = np.stack([firsts, firsts + 2], 1)[given]
        scores = np.stack([log.score_a[order], log.score_b[order]], 1)[given]
        entry = log.parts.items.entry
        named = np.stack([entry[parts], entry[parts + 1]], 1)

        self._index = Index(seed)
        first, voice, _ = self._index.claim(unscoped(Text.blank(0)), unscoped(Text.of_rows(named)))
        self._named = named[first]
        if repeats == "mean":
            self._score = np.bincount(voice, scores) / np.bincount(voice)
        else:
            self._score = np.empty(len(first))
            self._score[voice] = scores

    def __len__(self) -> int:
        return len(self._score)

    def dense(self) -> tuple[methods.Reviews, Ints, Ints]:
        """The reviews as a method takes them, with the entry of each of its items and of each of its reviewers."""
        (item, items), (reviewer, reviewers) = _renumbered(self._named[:, 0]), _renumbered(self._named[:, 1])
        return methods.Reviews(item, reviewer, self._score, len(items), len(reviewers)), items, reviewers

    def scores(self, named: Ints) -> Floats:
        """The score of each row of item and reviewer, or NaN."""
        voice = self._index.find(unscoped(Text.of_rows(self._named)), unscoped(Text.of_rows(named)))
        return np.append(self._score, np.nan)[voice]


def _renumbered(entries: Ints) -> tuple[Ints, Ints]:
    first = np.full(entries.max() + 1, len(entries))
    np.minimum.at(first, entries, np.arange(len(entries)))
    present = entries[np.sort(first[first < len(entries)])]
    number = np.empty(len(first), np.int32)
    number[present] = np.arange(len(present))
    return number[entries], present
