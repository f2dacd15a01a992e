"""How far the workers were behind the producers, judged by the boards that are never corrected."""

from bisect import bisect_left
from collections import Counter

from chaos.feed import Feed
from chaos.history import TALLIES
from chaos.outputs import Outputs


def backlog(feed: Feed, outputs: Outputs, moment: float) -> int:
    """At least this many matches were in Kafka at that moment, and on no leaderboard yet."""
    counted = {
        board: max((edition.events for edition in outputs.editions[board] if edition.time <= moment), default=0)
        for board in TALLIES
    }
    return (_stored(feed, moment) - Counter(counted)).total()


def caught_up(feed: Feed, outputs: Outputs, moment: float) -> float | None:
    """When the leaderboards had counted as many matches as were in Kafka at that moment; None if they have not."""
    times = []
    for board, stored in _stored(feed, moment).items():
        editions = outputs.editions[board]
        at = bisect_left(editions, stored, key=lambda edition: edition.events)
        if at == len(editions):
            return None
        times.append(editions[at].time)
    return max(times, default=None)


def _stored(feed: Feed, moment: float) -> Counter[str]:
    return Counter(dict.fromkeys(TALLIES, sum(time <= moment for time in feed.stored)))
