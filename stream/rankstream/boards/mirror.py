"""What the `ratings` topic holds of a board, so that only the differences are published."""

import numpy as np

from rankstream.boards.names import is_mask
from rankstream.boards.ranking import UNRANKED
from rankstream.boards.standings import Columns, Standings
from rankstream.columns.arrays import padded
from rankstream.outputs import Rating


class Mirror:
    def __init__(self, published: Standings | None = None, known: bool = True) -> None:
        """Where what was last published is not `known`, everything is published again."""
        self._published = _visible(published) if published else {"_shown": np.zeros(0, bool)}
        self._known = known

    def update(self, standings: Standings) -> list[Rating]:
        now, was = _visible(standings), self._published
        shown = now["_shown"]
        differs = np.full(len(shown), now.keys() != was.keys())
        for name in now.keys() & was.keys():
            new, old = now[name], padded(was[name], len(shown))
            differs |= ((new != old) & ((new == new) | (old == old))).any(axis=tuple(range(1, new.ndim)))
        changed = np.flatnonzero(shown & (differs | (not self._known)))
        left = standings.names.of(
            standings.number, np.flatnonzero(~shown & (padded(was["_shown"], len(shown)) | (not self._known)))
        )
        self._published, self._known = now, True
        return [Rating(standings.name, entry.id, entry) for entry in standings.entries(changed, ranked=False)] + [
            Rating(standings.name, id, None) for id in left[~is_mask(left)].strings()
        ]


def _visible(standings: Standings) -> Columns:
    """A copy of all that an entry's record follows from."""
    keys = standings.columns["_key"]
    columns = {
        name: each.copy() for name, each in standings.columns.items() if name[0] != "_" or name in ("_shown", "_state")
    }
    columns["ranked"] = keys != UNRANKED
    for tier in standings.settings.ladder.tiers:
        if tier.top:
            last = standings.ranking.page(tier.top - 1, tier.top)
            columns[f"top {tier.top}"] = keys <= (keys[last[0]] if len(last) else UNRANKED)
    columns["profile"] = standings.profiles.marks(len(keys))
    return columns
