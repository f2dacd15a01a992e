"""The demo's events: a ladder whose players' strengths drift, papers read by harsh and kind reviewers, a poll and an
arcade. Every name is made up."""

import random
from collections.abc import Iterator
from itertools import cycle, islice, product
from typing import Any

CHESS, PAPERS, POLL, ARCADE = "demo-chess", "demo-papers", "demo-poll", "demo-arcade"

SETTINGS: dict[str, dict[str, Any]] = {
    CHESS: {
        "k": 16,
        "min_count": 3,
        "tiers": [
            {"name": "Master", "top": 3},
            {"name": "Gold", "min": 1550},
            {"name": "Silver", "min": 1450},
            {"name": "Bronze"},
        ],
    },
    PAPERS: {"range": [1, 10]},
}

Event = dict[str, Any]

_PIECES = list(product(["amber", "cobalt", "coral", "ivory", "jade", "onyx"], ["bishop", "knight", "pawn", "rook"]))
_PLAYERS = [f"{colour}-{piece}" for colour, piece in _PIECES]
_CLUBS = ["north", "south", "east", "west", "central"]
_FRUITS = ["mango", "cherry", "peach", "fig", "lime", "plum", "quince"]
_PAPERS, _REVIEWERS, _REVIEWS_A_PAPER, _VOTERS = 30, 12, 4, 200


def introductions() -> list[Event]:
    """Each player's display name and club."""
    describe = {"type": "command", "board": CHESS, "action": "describe"}
    return [
        describe | {"entry": player, "name": player.replace("-", " ").title(), "tags": {"club": club}}
        for player, club in zip(_PLAYERS, cycle(_CLUBS))
    ]


def events(chance: random.Random) -> Iterator[Event]:
    matches, reviews = _matches(chance), _reviews(chance)
    for others in cycle([reviews, _ballots(chance), _scores(chance)]):
        yield from (next(matches), next(reviews), *islice(matches, 6), next(others))


def _matches(chance: random.Random) -> Iterator[Event]:
    strength = {player: chance.gauss(0, 200) for player in _PLAYERS}
    while True:
        a, b = chance.sample(_PLAYERS, 2)
        strength[a] = 0.998 * strength[a] + chance.gauss(0, 13)
        lead = chance.gauss(strength[a] - strength[b], 280)
        result = "draw" if abs(lead) < 50 else "a" if lead > 0 else "b"
        yield {"type": "match", "board": CHESS, "a": a, "b": b, "result": result}


def _reviews(chance: random.Random) -> Iterator[Event]:
    quality = {f"paper-{number + 1:02}": chance.gauss(5.5, 1.2) for number in range(_PAPERS)}
    kindness = {f"reviewer-{number + 1:02}": chance.gauss(0, 1.5) for number in range(_REVIEWERS)}
    # If everyone came to read every paper, harshness would cancel out and leave calibration nothing to show.
    readers = {paper: chance.sample(list(kindness), _REVIEWS_A_PAPER) for paper in quality}

    def review(paper: str, side: str = "") -> Event:
        reviewer = chance.choice(readers[paper])
        score = min(10, max(1, round(chance.gauss(quality[paper] + kindness[reviewer], 0.7))))
        return {"board": PAPERS, f"item{side}": paper, f"reviewer{side}": reviewer, f"score{side}": score}

    while True:
        alone, one, other = chance.sample(list(quality), 3)
        yield {"type": "review"} | review(alone)
        yield {"type": "pair"} | review(one, "_a") | review(other, "_b")


def _ballots(chance: random.Random) -> Iterator[Event]:
    appeal = {fruit: chance.gauss(0, 0.6) for fruit in _FRUITS}
    while True:
        ranking = sorted(_FRUITS, key=lambda fruit: -chance.gauss(appeal[fruit], 1))
        yield {"type": "ballot", "board": POLL, "voter": f"voter-{chance.randrange(_VOTERS)}", "ranking": ranking}


def _scores(chance: random.Random) -> Iterator[Event]:
    while True:
        value = 10 * round(chance.lognormvariate(6, 0.6))
        yield {"type": "score", "board": ARCADE, "entry": chance.choice(_PLAYERS), "value": value}
