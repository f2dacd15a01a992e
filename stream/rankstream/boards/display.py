"""From a board's ratings to its standings: who is shown, who is ranked, and in what order."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rankstream.boards.ranking import UNRANKED, Ranking, Run, keys_of
from rankstream.boards.standings import Columns, Ratings, Standings, present, rating_of
from rankstream.columns.growing import Growing
from rankstream.compiled import Bools, Ints


class Eligibility(NamedTuple):
    hidden: Ints  # the entries that are hidden or erased
    active: Bools | None  # by entry, on a board that unranks the inactive


def displayed(frame: Standings, ratings: Ratings, eligibility: Eligibility) -> Standings:
    """`frame` with these ratings, ranked from nothing. It shares their arrays."""
    entries = np.arange(len(ratings.columns["count"]))
    columns = _judged(frame, ratings.columns, entries, eligibility)
    ranking = Ranking(Run.sorted(columns["_key"], entries, frame.ids))
    return replace(frame, ratings=replace(ratings, columns=columns), ranking=ranking)


class Display:
    """A board's current standings, with columns of their own, which follow changes to a few entries cheaply."""

    def __init__(self, frame: Standings, shown: dict[str, Standings]) -> None:
        """`shown` is where queries find them."""
        self.standings, self._shown = frame, shown
        self._columns: dict[str, Growing[np.ndarray]] = {}

    def show(self, frame: Standings, ratings: Ratings, eligibility: Eligibility, changed: Ints | None) -> None:
        """`changed` lists every entry that may differ from what is on display; None is all of them."""
        size = len(ratings.columns["count"])
        if changed is None or len(changed) > size // 4 or not self._columns:
            standings = displayed(frame, ratings, eligibility)
            self._columns = {name: Growing(column) for name, column in standings.columns.items()}
            standings.ratings.columns = {name: column.rows for name, column in self._columns.items()}
            self.standings = self._shown[frame.name] = standings
            return
        rows = _judged(frame, {name: each[changed] for name, each in ratings.columns.items()}, changed, eligibility)
        columns = {name: each.lengthen(size, UNRANKED if name == "_key" else 0) for name, each in self._columns.items()}
        old, new = (Run.sorted(keys, changed, frame.ids) for keys in (columns["_key"][changed], rows["_key"]))
        ranking = self.standings.ranking.moved(old, new, frame.ids)
        with frame.names.lock:
            for name, column in columns.items():
                column[changed] = rows[name]
            self.standings = replace(frame, ratings=replace(ratings, columns=columns), ranking=ranking)
            self._shown[frame.name] = self.standings


def _judged(frame: Standings, columns: Columns, entries: Ints, eligibility: Eligibility) -> Columns:
    hidden, active = eligibility
    shown = present(columns) & ~np.isin(entries, hidden) if len(hidden) else present(columns)
    ranked = shown & (columns["count"] >= frame.settings.ladder.min_count)
    if active is not None:
        ranked &= active[entries]
    keys = columns["_key"] if "_key" in columns else keys_of(rating_of(columns), frame.method.ascending)
    return columns | {"_shown": shown, "_key": np.where(ranked, keys, UNRANKED)}
