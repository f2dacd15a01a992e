"""What a method for scores takes."""

from typing import NamedTuple

from rankstream.compiled import Bools, Floats, Ints


class Scores(NamedTuple):
    """For a sequential method: each event has one seat."""

    entry: Ints  # int32
    value: Floats
    unvalued: Bools  # it has only named `values`, so it changes nothing


class Features(NamedTuple):
    """For a fitted method: each entry's latest value of each feature. A plain `value` is the feature "value"."""

    values: dict[str, Floats]  # by sorted name; NaN where an entry has none
    age: Floats  # of each entry: the seconds from its latest event to the board's latest; 0 if undated
