"""Events that take several rows: a race with a row for each runner, and a ballot with a row for each item."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from rankstream.columns.arrays import renumbered
from rankstream.compiled import Floats, Ints
from rankstream.events.cells import Cells
from rankstream.files.column import list_cells, number_cells
from rankstream.files.fields import Columns


class Draft(NamedTuple):
    """Events before they are checked."""

    fields: dict[str, Cells]
    rows: Ints  # the row of the sheet that stands for each
    faults: dict[int, str]  # by event

    def pieces(self, size: int) -> Iterator["Draft"]:
        faults: dict[int, dict[int, str]] = defaultdict(dict)
        for event, cause in self.faults.items():
            faults[event // size][event % size] = cause
        for first in range(0, len(self.rows), size):
            part = slice(first, first + size)
            yield Draft(
                {field: each[part] for field, each in self.fields.items()}, self.rows[part], faults[first // size]
            )


def gathered(draft: Draft, columns: Columns, notes: list[str]) -> Draft:
    """`draft` has an event for each row. A bad row spoils the whole event to which it belongs."""
    if "runner" in columns:
        return _races(draft, columns, notes)
    return _ballots(draft, columns, notes) if "item" in columns and "voter" in columns else draft


def _ballots(draft: Draft, columns: Columns, notes: list[str]) -> Draft:
    """A ballot has the time of its last row."""
    _require(draft, columns, "item", "voter")
    ballot, place = _groups(columns, ["board", "id", "revision", "voter"]), _places(draft, "rank")
    listed, by = np.flatnonzero(~np.isnan(place)), columns.get("rank") or columns["score"]
    by.refuse(np.isinf(place), "a finite number", draft.faults)
    if blanks := by.rows(by.words.is_null()).sum():
        notes.append(f"items whose {by.header} is empty are left off their ballots ({blanks:,} in all)")
    listed = listed[np.lexsort([place[listed], ballot[listed]])]
    tie = _numbered([ballot[listed], np.unique(place[listed], return_inverse=True)[1]])
    ranking = _nested(draft.fields["item"][listed], tie, ballot[listed], ballot.max() + 1)
    return _merged(draft, ballot, len(ballot) - 1 - _firsts(ballot[::-1]), ranking=ranking)


def _races(draft: Draft, columns: Columns, notes: list[str]) -> Draft:
    _require(draft, columns, "runner", "id" if "id" in columns else "race")
    race = _groups(columns, ["board", "id", "revision", *([] if "id" in columns else ["race", "date", "time"])])
    place = _places(draft, "place")
    if "score" in columns:
        columns["score"].refuse(~np.isfinite(place), "a finite number", draft.faults)
    finished = np.isfinite(place)
    place[np.isinf(place)] = place[finished].max(initial=0) + 1
    if timed := columns.get("time"):
        alone = np.bincount(race)[race] == 1
        timed.refuse(alone, "the same for a whole race (if it is a runner's own, give --column time=)", draft.faults)

    team = _teams(draft, columns, race, place, notes)
    started = np.flatnonzero(~np.isnan(place))
    started = started[np.lexsort([team[started], race[started]])]
    team = _numbered([team[started]])
    teams = _nested(draft.fields["runner"][started], team, race[started], race.max() + 1)
    places = list_cells(teams.items.lengths, number_cells(place[started[_firsts(team)]]))
    return _merged(draft, race, _firsts(race), teams=teams, places=places)


def _teams(draft: Draft, columns: Columns, race: Ints, place: Floats, notes: list[str]) -> Ints:
    """Each row's team. Where most team-mates have different places, the column only names a runner's club."""
    alone = np.arange(len(race))
    if "team" not in columns:
        return alone
    team = _numbered([race, columns["team"].labels(), np.where(columns["team"].given & ~np.isnan(place), 0, alone + 1)])
    leader = _firsts(team)[team]
    apart = (place != place[leader]) & (leader != alone)
    if 2 * apart.sum() > (leader != alone).sum():
        notes.append(f"{columns['team'].header} is ignored, since team-mates have different places")
        return alone
    (columns.get("place") or columns.get("won") or columns["score"]).refuse(
        apart, "the same as a team-mate's", draft.faults
    )
    return team


def _require(draft: Draft, columns: Columns, *fields: str) -> None:
    for field in fields:
        columns[field].refuse(~columns[field].given, "a name", draft.faults)


def _places(draft: Draft, field: str) -> Floats:
    """Lowest first, and NaN for none. Without the field they follow the scores, highest first."""
    cells, sign = (draft.fields[field], 1) if field in draft.fields else (draft.fields["score"], -1)
    return np.where(cells.given, sign * cells.number, np.nan)


def _groups(columns: Columns, fields: Iterable[str]) -> Ints:
    return _numbered([columns[field].labels() for field in fields if field in columns])


def _numbered(labels: list[Ints]) -> Ints:
    """Rows that agree in every label share a number. The numbers run from 0, in order of first appearance."""
    number = np.zeros(len(labels[0]), np.int64)
    for each in labels:
        number = np.unique(number * (each.max(initial=0) + 1) + each, return_inverse=True)[1]
    return renumbered(number.astype(np.int32))[0]


def _firsts(groups: Ints) -> Ints:
    return np.unique(groups, return_index=True)[1]


def _nested(names: Cells, group: Ints, event: Ints, events: int) -> Cells:
    """For each event, a list of its groups' lists of names. The names are in the order of both."""
    return list_cells(np.bincount(event[_firsts(group)], minlength=events), list_cells(np.bincount(group), names))


def _merged(draft: Draft, event: Ints, rows: Ints, **gathered: Cells) -> Draft:
    """Each event takes its other fields from its row in `rows`; or, so that a message names it, from a bad one."""
    faults = {}
    for row, cause in sorted(draft.faults.items(), reverse=True):
        rows[event[row]], faults[int(event[row])] = row, cause
    return Draft({field: cells[rows] for field, cells in draft.fields.items()} | gathered, draft.rows[rows], faults)
