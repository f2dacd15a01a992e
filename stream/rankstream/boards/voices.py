"""From a board's events to one score for each item and reviewer."""

import numpy as np

from rankstream.columns.index import Index, unscoped
from rankstream.columns.text import Text
from rankstream.compiled import Floats, Ints
from rankstream.events.tables import Reviews


class Voices:
    """In order of first appearance. `named` has the item and the reviewer of each."""

    def __init__(self, events: Reviews, repeats: str, seed: int) -> None:
        firsts = events.parts.starts[:-1]
        given = np.stack([~events.unscored_a, (events.parts.lengths == 4) & ~events.unscored_b], 1)
        parts = np.stack([firsts, firsts + 2], 1)[given]
        scores = np.stack([events.score_a, events.score_b], 1)[given]
        entry = events.parts.items.entry
        named = np.stack([entry[parts], entry[parts + 1]], 1)

        self._index = Index(seed)
        first, voice, _ = self._index.claim(unscoped(Text.blank(0)), unscoped(Text.of_rows(named)))

        def one(values: Floats) -> Floats:
            if repeats == "mean":
                return np.bincount(voice, values) / np.bincount(voice)
            latest = np.empty(len(first))
            latest[voice] = values
            return latest

        self.named, self.score = named[first], one(scores)
        self.weight: Floats | None = None
        if events.weight.any():
            self.weight = one(np.repeat(np.where(events.weight == 0, 1, events.weight), given.sum(axis=1)))

    def scores(self, named: Ints) -> Floats:
        """The score of each row of item and reviewer, or NaN."""
        voice = self._index.find(unscoped(Text.of_rows(self.named)), unscoped(Text.of_rows(named)))
        return np.append(self.score, np.nan)[voice]
