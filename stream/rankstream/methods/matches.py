"""What a method for matches takes and gives."""

from typing import Annotated, NamedTuple

import msgspec

from rankstream.compiled import Array, Bools, Floats, Ints

Points = Annotated[float, msgspec.Meta(ge=-1e15, le=1e15)]


class Matches(NamedTuple):
    """Match m has the seats from `starts[m]` to `starts[m + 1]`, team by team. Two teams have a result, more a race."""

    starts: Ints
    player: Ints  # of each seat
    side: Array  # of each seat: its team, counted from 0
    place: Floats  # of each seat, in a race: lower is better
    result: Floats  # of each match: side 0's share
    home: Bools  # of each match: side 0 is at home


class MatchMethod(msgspec.Struct, frozen=True, kw_only=True):
    """A sequential method: it rates one match after another. Its fields are its settings."""

    initial: Points = 1500.0

    def rate(self, ratings: Floats, matches: Matches, order: Ints) -> None:
        """Move `ratings` through the matches that `order` lists."""
        raise NotImplementedError
