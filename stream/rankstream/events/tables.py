"""Checked events as columns. The same tables are a batch on its way to a board and the log that stores it."""

from enum import IntEnum
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rankstream.columns.table import Nested, Table, nested, numbers, text
from rankstream.columns.text import Text
from rankstream.compiled import Array, Bools, Floats, Ints


class Parts(Table):
    """Those whom an event names."""

    name: Text = text()  # in a batch
    entry: Ints = numbers(np.int32)  # in a log, in place of the name: its number on the board
    side: Array = numbers(np.uint16)  # a player's team, counted from 0
    place: Floats = numbers(np.float64)  # that team's place, in a race of three or more; an item's place on a ballot
    missed: Floats = numbers(np.float64)  # the share of the match that a player did not play
    protected: Bools = numbers(bool)


class Values(Table):
    """The items of a JSON object, by sorted key, or of a list."""

    key: Text = text()
    number: Floats = numbers(np.float64)
    text: Text = text()


class Events(Table):
    kind: ClassVar[str]

    source: Ints = numbers(np.int64)  # in a batch: where the event came from, such as an offset or a line
    board_name: Text = text()  # in a batch
    board: Ints = numbers(np.int32)  # in a log, in place of the name
    id: Text = text()
    time: Ints = numbers(np.int64)  # microseconds since 1970
    undated: Bools = numbers(bool)  # the time is a default and not the event's own
    sequence: Ints = numbers(np.int64)
    revision: Ints = numbers(np.int64)
    parts: Nested[Parts] = nested(Parts)
    voter_name: Text = text()  # in a batch
    voter: Ints = numbers(np.int32)  # in a log: the voter's number on the board plus one, or 0 for none
    weight: Floats = numbers(np.float64)  # 0 stands for the usual 1
    values: Nested[Values] = nested(Values)  # a match's features, a score's values, or a command's tags or state


class Matches(Events):
    """The parts are the players, team by team."""

    kind = "matches"

    result: Floats = numbers(np.float64)  # side 0's share, when there are two sides
    scored: Bools = numbers(bool)
    score_a: Floats = numbers(np.float64)
    score_b: Floats = numbers(np.float64)
    home: Bools = numbers(bool)
    context: Text = text()


class Reviews(Events):
    """The parts are an item and its reviewer, and in a pair a second item and reviewer. A review is side a alone."""

    kind = "reviews"

    score_a: Floats = numbers(np.float64)
    score_b: Floats = numbers(np.float64)
    unscored_a: Bools = numbers(bool)
    unscored_b: Bools = numbers(bool)


class Ballots(Events):
    """The parts are the items, best first."""

    kind = "ballots"


class Scores(Events):
    """The one part is the entry."""

    kind = "scores"

    value: Floats = numbers(np.float64)
    unvalued: Bools = numbers(bool)


class Action(IntEnum):
    """Stored by number."""

    VOID = 0
    RESTORE = 1
    BAN = 2
    UNBAN = 3
    ERASE = 4
    FOLD = 5
    START = 6
    DESCRIBE = 7
    HIDE = 8
    SHOW = 9
    ADJUST = 10
    SEASON = 11
    FREEZE = 12


class Commands(Events):
    """The one part, if any, is the entry."""

    kind = "commands"

    action: Array = numbers(np.uint8)
    event: Text = text()
    moment: Ints = numbers(np.int64)  # a ban's `since`, or a fold's `before`
    label: Text = text()  # its `name`, or a start's `method`
    tagged: Bools = numbers(bool)  # it gives `tags`, though perhaps none
    rating: Floats = numbers(np.float64)  # a start's `rating`, or an adjustment's `by`
    dormant: Bools = numbers(bool)
    count: Ints = numbers(np.int64)
    wins: Ints = numbers(np.int64)
    draws: Ints = numbers(np.int64)
    losses: Ints = numbers(np.int64)
    events: Ints = numbers(np.int64)

    @property
    def unplaced(self) -> Bools:
        """The seasons and adjustments that have no time, which alone says where they fall among the events."""
        return self.undated & np.isin(self.action, [Action.SEASON, Action.ADJUST])

    def subjects(self) -> Ints:
        """One number for each command's board and entry together, in a log. A board alone has one too."""
        entries = np.full(len(self), -2)  # an unknown name is -1
        entries[self.parts.lengths > 0] = self.parts.items.entry
        return subject(self.board.astype(np.int64), entries)


def subject(board: Any, entry: Any) -> Any:
    return (board << 32) + entry + 2


TABLES: dict[str, type[Events]] = {table.kind: table for table in (Matches, Reviews, Ballots, Scores, Commands)}


class Refusal(NamedTuple):
    source: int
    cause: str
