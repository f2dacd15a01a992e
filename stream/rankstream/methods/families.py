"""The two families of method. A method is a frozen struct whose fields are its settings."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from rankstream.compiled import Array, Floats, Ints

Points = Annotated[float, msgspec.Meta(ge=-1e15, le=1e15)]

# By entry. Each is shown on a leaderboard under its name: "shares.exam" nests, and "_offset" stays hidden.
Fields = Mapping[str, Array]


class State(NamedTuple):
    """All that a sequential method remembers. It is finite, and means the same however the entries are numbered."""

    entries: Floats  # a row for each entry, of which column 0 is its rating as shown
    shared: Floats  # what belongs to no one entry, such as a learned home advantage


class Trace(NamedTuple):
    """What a sequential method writes down as it goes, in the order of rating. An empty array is not wanted."""

    chance: Floats = np.empty(0)  # for each match: the chance, before it is rated, that side 0 beats side 1
    before: Floats = np.empty(0)  # for each seat: column 0 as the event found it
    after: Floats = np.empty(0)  # and as it left it


class Method(msgspec.Struct, frozen=True, kw_only=True):
    @property
    def ascending(self) -> bool:
        """Whether a lower rating ranks higher."""
        return False


class Sequential(Method, frozen=True, kw_only=True):
    """Rates one event after another. Rating a run in two calls gives the same bits as rating it in one."""

    def fresh(self) -> State:
        """The state before any event, with one row: that of an entry which has had none."""
        raise NotImplementedError

    def seeded(self, rating: Floats, count: Ints) -> Floats:
        """Rows for entries of which only a rating and a number of events are known, as from another system."""
        rows = np.repeat(self.fresh().entries, len(rating), axis=0)
        rows[:, 0] = rating
        return rows

    def rate(self, state: State, events: Any, order: Ints, trace: Trace) -> None:
        """Move `state` through the events that `order` (int32) lists, changing only the rows of those who take part."""
        raise NotImplementedError

    def revert(self, state: State, keep: float) -> None:
        """A new season: each rating keeps this share of its distance from where newcomers start."""
        start = self.fresh().entries[0, 0]
        state.entries[:, 0] = start + keep * (state.entries[:, 0] - start)

    def fields(self, rows: Floats) -> Fields:
        """What else to show of these rows of the state."""
        return {}


class Fit(NamedTuple):
    rating: Floats
    fields: Fields = {}
    facts: Mapping[str, Any] = {}  # about the whole board, for its leaderboard, as plain JSON values
    named: Mapping[str, Ints] = {}  # facts that are entries, in an array of any shape; shown as their ids
    key: Ints | None = None  # where ratings alone do not give the order: int64, lowest first, equal for a tie


class Fitted(Method, frozen=True, kw_only=True):
    """Rates all the events at once. The same arrays give the same bits, and there is at least one event."""

    def fit(self, events: Any) -> Fit:
        raise NotImplementedError
