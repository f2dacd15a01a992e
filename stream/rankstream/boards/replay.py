"""Sequential ratings that can be wound back, so that a late event costs in proportion to its lateness."""

from typing import NamedTuple

from rankstream.columns.arrays import padded
from rankstream.compiled import Floats, Ints
from rankstream.methods.matches import Matches, MatchMethod

_LEAST_STRIDE = 4096
_THINNING = 4  # each checkpoint is about this many times as far back as the next


class Checkpoint(NamedTuple):
    position: int
    ratings: Floats


class Replay:
    """Copies of the ratings at positions that are dense near the end of the timeline and sparse far from it."""

    def __init__(self, method: MatchMethod, start: Checkpoint) -> None:
        self._method = method
        self._checkpoints = [start]
        self._head: Checkpoint | None = None

    def resume(self, checkpoint: Checkpoint) -> None:
        """Go on from ratings that are known to be right at a later position."""
        self._checkpoints.append(checkpoint)
        self._head = None

    def rewind(self, position: int) -> None:
        """Forget whatever rests on the matches from this position on."""
        self._checkpoints = [each for each in self._checkpoints if each.position <= position]
        if self._head and self._head.position > position:
            self._head = None

    def run(self, matches: Matches, order: Ints, entries: int) -> Floats:
        """The ratings after all of `order`, in an array that the next run may change."""
        position, ratings = self._head or self._checkpoints[-1]
        if not self._head or len(ratings) < entries:
            ratings = padded(ratings, entries, self._method.initial)
        end, stride = len(order), max(_LEAST_STRIDE, entries // 8)
        stops = [end]
        while (stop := end - stride * _THINNING ** (len(stops) - 1)) > position:
            stops.append(stop)
        for stop in reversed(stops):
            self._method.rate(ratings, matches, order[position:stop])
            position = stop
            if position - self._checkpoints[-1].position >= stride:
                self._keep(Checkpoint(position, ratings.copy()), end)
        self._head = Checkpoint(end, ratings)
        return ratings

    def _keep(self, checkpoint: Checkpoint, end: int) -> None:
        kept = [*self._checkpoints, checkpoint]
        for at in range(len(kept) - 2, 0, -1):
            if end - kept[at - 1].position <= _THINNING * (end - kept[at + 1].position):
                del kept[at]
        self._checkpoints = kept
