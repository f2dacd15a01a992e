"""What a method for matches takes."""

from typing import NamedTuple

from rankstream.columns.text import Text
from rankstream.compiled import Array, Bools, Floats, Ints
from rankstream.methods.families import Fields, Fitted, Points, Sequential


class Matches(NamedTuple):
    """Match m has the seats from `starts[m]` to `starts[m + 1]`, team by team. Two teams have a result, more a race.

    The arrays are for reading only: a column that no match has is a view of shared zeros.
    """

    entries: int
    starts: Ints  # int64
    # Of each seat:
    player: Ints  # int32
    side: Array  # uint16: its team, counted from 0
    place: Floats  # in a race: lower is better
    missed: Floats  # the share of the match that it did not play
    protected: Bools  # its rating does not fall
    # Of each match:
    result: Floats  # side 0's share; NaN asks a sequential method for its chance alone, and changes nothing
    time: Ints  # int64 microseconds; the least int64 for matches with no time, which come first
    home: Bools  # side 0 is at home
    scored: Bools
    score_a: Floats
    score_b: Floats
    weight: Floats  # how much it counts; 0 stands for the usual 1
    context: Text
    features: dict[str, Floats]  # side 0's lead in each, by sorted name; only for a fitted method


class SequentialMatches(Sequential, frozen=True, kw_only=True):
    initial: Points = 1500.0


class FittedMatches(Fitted, frozen=True, kw_only=True):
    """Gets its matches in order of time, with the players numbered from 0 without gaps."""

    def predict(self, fields: Fields, lineups: Matches) -> Fields:
        """For each two-sided line-up, such things as `chance`; nothing if the method does not predict.

        `fields` has a row for each of the line-ups' players: "rating" and the fit's own fields, as floats that are NaN
        for a newcomer.
        """
        return {}
