"""Ratings that are the scores themselves: an entry's best, its latest, or their sum."""

from typing import ClassVar, Literal

import numpy as np

from rankstream.compiled import Bools, Floats, Ints, kernel
from rankstream.methods.families import Sequential, State, Trace
from rankstream.methods.scores import Scores

_BEST, _LATEST, _SUM = range(3)


class Running(Sequential, frozen=True, kw_only=True):
    """A row is the rating, and then 1 once the entry has a score: zero is a score like any other."""

    rule: ClassVar[int]
    order: Literal["descending", "ascending"] = "descending"

    @property
    def ascending(self) -> bool:
        return self.order == "ascending"

    def fresh(self) -> State:
        return State(np.zeros((1, 2)), np.empty(0))

    def seeded(self, rating: Floats, count: Ints) -> Floats:
        return np.stack([rating, np.ones(len(rating))], 1)

    def rate(self, state: State, events: Scores, order: Ints, trace: Trace) -> None:
        _rate(state.entries, order, self.rule, self.ascending, *events, trace.before, trace.after)


class Best(Running, frozen=True, kw_only=True):
    rule = _BEST


class Latest(Running, frozen=True, kw_only=True):
    rule = _LATEST


class Sum(Running, frozen=True, kw_only=True):
    rule = _SUM


@kernel
def _rate(
    rows: Floats,
    order: Ints,
    rule: int,
    ascending: bool,
    entry: Ints,
    value: Floats,
    unvalued: Bools,
    before: Floats,
    after: Floats,
) -> None:
    for at, event in enumerate(order):
        row, score = entry[event], value[event]
        old = rows[row, 0]
        if not unvalued[event]:
            if rule == _SUM:
                rows[row, 0] += score
            elif rule == _LATEST or not rows[row, 1] or (score < old if ascending else score > old):
                rows[row, 0] = score
            rows[row, 1] = 1
        if len(before):
            before[at], after[at] = old, rows[row, 0]
