"""The job itself, as the two Python peers do it. Only the framework around it differs."""

import heapq
import json
from collections.abc import Callable
from typing import Any

SHARES = {"a": 1.0, "draw": 0.5, "b": 0.0}
NAME = b"chess"
PUBLISH_EVERY = 0.1  # seconds


class Board:
    """Ratings are written through to the framework's durable store, but read and ranked in memory, which is faster.

    The peers are let off the rest of recovery: after a restart this counts and ranks only what it has seen since.
    """

    def __init__(self) -> None:
        self._ratings: dict[str, float] = {}
        self._events = 0
        self._published = 0

    def rate(
        self, match: dict[str, Any], load: Callable[[str, float], float], store: Callable[[str, float], None]
    ) -> None:
        a, b = match["a"], match["b"]
        rating_a = self._ratings.get(a) or load(a, 1500.0)
        rating_b = self._ratings.get(b) or load(b, 1500.0)
        change = 32 * (SHARES[match["result"]] - 1 / (1 + 10 ** ((rating_b - rating_a) / 400)))
        for player, rating in (a, rating_a + change), (b, rating_b - change):
            self._ratings[player] = rating
            store(player, rating)
        self._events += 1

    def news(self) -> bytes | None:
        """The leaderboard, if it changed since the last call. Another thread may be rating meanwhile."""
        if self._published == self._events:
            return None
        self._published = self._events
        ratings = self._ratings.copy()
        top = heapq.nlargest(100, zip(ratings.values(), ratings, strict=True))
        entries = [{"id": player, "rating": rating} for rating, player in top]
        return json.dumps({"events": self._published, "entries": entries}).encode()
