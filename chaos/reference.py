"""What each board must come to, in plain Python that shares nothing with rankstream."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any, NamedTuple

from chaos.history import COMMANDS, Event

_SHARES = {"a": 1.0, "draw": 0.5, "b": 0.0}


class Expected(NamedTuple):
    events: int
    ratings: dict[str, float]
    counts: dict[str, int]


def expected(events: list[Event]) -> dict[str, Expected]:
    """For a board of reviews, the ratings are the mean scores."""
    boards, commands = defaultdict(list), defaultdict(list)
    for topic, fields, refused in events:
        if not refused:
            (commands if topic == COMMANDS else boards)[fields["board"]].append(fields)
    return {
        board: _elo(each, commands[board]) if "result" in each[0] else _means(each) for board, each in boards.items()
    }


def _elo(matches: list[dict[str, Any]], commands: list[dict[str, Any]]) -> Expected:
    """The commands are in order of time."""
    latest = {match["id"]: match for match in sorted(matches, key=lambda match: match.get("revision", 0))}
    void = {each["event"]: each["action"] == "void" for each in commands if "event" in each}
    banned = {each["entry"]: each["action"] == "ban" for each in commands if each["action"] in ("ban", "unban")}
    erased = {each["entry"] for each in commands if each["action"] == "erase"}

    ratings, counts = defaultdict(lambda: 1500.0), Counter()
    for match in sorted(latest.values(), key=lambda match: (match["time"], match["id"])):
        a, b = match["a"], match["b"]
        if not (void.get(match["id"]) or banned.get(a) or banned.get(b)):
            change = 32 * (_SHARES[match["result"]] - 1 / (1 + 10 ** ((ratings[b] - ratings[a]) / 400)))
            ratings[a] += change
            ratings[b] -= change
            counts.update([a, b])
    shown = ratings.keys() - erased
    return Expected(counts.total() // 2, {id: ratings[id] for id in shown}, {id: counts[id] for id in shown})


def _means(reviews: list[dict[str, Any]]) -> Expected:
    """The reviews and pairs are in order of time."""
    scores = defaultdict(dict)
    for review in reviews:
        for side in ("", "_a", "_b"):
            if f"item{side}" in review:
                scores[review[f"item{side}"]][review[f"reviewer{side}"]] = review[f"score{side}"]
    means = {item: fmean(given.values()) for item, given in scores.items()}
    return Expected(len(reviews), means, {item: len(given) for item, given in scores.items()})
