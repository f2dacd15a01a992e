"""Plain Elo, against which every contestant's last leaderboard is checked."""

import heapq
import math
from collections import defaultdict
from typing import Any

from bench.matches import Match

SHARES = {"a": 1.0, "draw": 0.5, "b": 0.0}
TOP = 100
# Room for another spelling of the same formula; one match more or less moves a rating by whole points.
TOLERANCE = 1e-6


class Reference:
    def __init__(self) -> None:
        self.ratings: dict[str, float] = defaultdict(lambda: 1500.0)

    def rate(self, match: Match) -> None:
        a, b = match["a"], match["b"]
        expected = 1 / (1 + 10 ** ((self.ratings[b] - self.ratings[a]) / 400))
        change = 32 * (SHARES[match["result"]] - expected)
        self.ratings[a] += change
        self.ratings[b] -= change

    def objection(self, entries: list[dict[str, Any]]) -> str | None:
        """What is wrong with a top 100, or None. Players with equal ratings may come in any order."""
        best = heapq.nlargest(TOP, self.ratings.values())
        players = {entry["id"] for entry in entries}
        if not len(entries) == len(players) == len(best):
            return f"{len(entries)} entries of {len(players)} players; expected {len(best)}"
        for place, (entry, due) in enumerate(zip(entries, best, strict=True), 1):
            player, rating = entry["id"], entry["rating"]
            own = self.ratings.get(player, math.nan)
            if not (abs(rating - own) <= TOLERANCE and abs(rating - due) <= TOLERANCE):
                return f"place {place} is {player} at {rating}; expected {due} in that place and {own} for that player"
        return None
