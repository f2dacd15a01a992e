"""What a method for ballots takes."""

from typing import NamedTuple

from rankstream.compiled import Floats, Ints


class Ballots(NamedTuple):
    """One for each voter. Ballot b lists the seats from `starts[b]` to `starts[b + 1]`, best first."""

    entries: int  # the items are numbered from 0 without gaps
    starts: Ints  # int64
    item: Ints  # of each seat, int32
    place: Floats  # of each seat: the same for tied items, and greater for each later group
