"""Majorities between items: the one that beats every other, or a cycle. Skiena, 4.6.

A ballot prefers each item that it lists to each that it does not.
"""

from functools import cached_property

import numpy as np

from rankstream.compiled import Floats, Ints, kernel
from rankstream.methods.ballots import Ballots

_FINALISTS = 500


class Majorities:
    def __init__(self, ballots: Ballots, cost: Floats) -> None:
        """Only the `finalists`, those of least `cost`, are all compared with each other."""
        self._ballots = ballots
        self._listed = np.bincount(ballots.item, minlength=ballots.entries).astype(np.float64)
        self.finalists = cost.argsort(kind="stable")[:_FINALISTS]

    @cached_property
    def margins(self) -> Floats:
        """For each two finalists: the voters who prefer the first, less those who prefer the second."""
        return self._margins(self.finalists, self.finalists)

    def report(self) -> dict[str, Ints]:
        """For a fit's `named`. Where majorities tie there may be neither a winner nor a cycle."""
        if (winner := self._winner()) is not None:
            return {"condorcet_winner": np.array(winner)}
        cycle = self._cycle()
        return {"cycle": self.finalists[cycle]} if cycle else {}

    def _winner(self) -> int | None:
        """Exact among all the items: the winner is among those that beat whichever item is tried."""
        everyone = np.arange(self._ballots.entries)
        # After the favourite, a shuffled order leaves half of the hopefuls at each try, on average.
        hopefuls = np.concatenate([self.finalists[:1], np.random.default_rng(0).permutation(everyone)])
        while len(hopefuls):
            (margin,) = self._margins(hopefuls[:1], everyone)
            if (margin > 0).sum() == len(everyone) - 1:
                return int(hopefuls[0])
            hopefuls = hopefuls[margin[hopefuls] < 0]
        return None

    def _cycle(self) -> list[int]:
        """Finalists of which each beats the next, and the last the first."""
        beats, left = self.margins > 0, np.ones(len(self.finalists), bool)
        losses = beats.sum(axis=0)
        while (unbeaten := left & (losses == 0)).any():
            left &= ~unbeaten
            losses -= beats[unbeaten].sum(axis=0)
        if not left.any():
            return []
        path = [int(left.argmax())]
        while (better := int((beats[:, path[-1]] & left).argmax())) not in path:
            path.append(better)
        return [better, *path[: path.index(better) : -1]]

    def _margins(self, these: Ints, those: Ints) -> Floats:
        entries, starts, item, place = self._ballots
        row, column = np.full((2, entries), -1)
        row[these], column[those] = np.arange(len(these)), np.arange(len(those))
        # Ballots that list both cancel here, which leaves those that list only one.
        margin = self._listed[these, None] - self._listed[those]
        _compare(starts, row[item], column[item], place, margin)
        return margin


@kernel
def _compare(starts: Ints, row: Ints, column: Ints, place: Floats, margin: Floats) -> None:
    for ballot in range(len(starts) - 1):
        for one in range(starts[ballot], starts[ballot + 1]):
            if row[one] >= 0:
                for other in range(starts[ballot], starts[ballot + 1]):
                    if column[other] >= 0:
                        margin[row[one], column[other]] += np.sign(place[other] - place[one])
