"""The demo's events: a chess club whose players' strengths drift, and papers read by harsh and kind reviewers."""

import random
from collections.abc import Iterator
from typing import Any

CHESS, PAPERS = "demo-chess", "demo-papers"

_PLAYERS = "Ada Bo Chidi Dara Emil Farah Goran Hana Ines Jun Kofi Lena Mateo Noor Oskar Priya".split()  # noqa: SIM905
_PAPERS, _REVIEWERS = 30, 12


def events(chance: random.Random) -> Iterator[dict[str, Any]]:
    strength = {player: chance.gauss(0, 200) for player in _PLAYERS}
    quality = {f"paper-{number + 1:02}": chance.gauss(5.5, 1.2) for number in range(_PAPERS)}
    kindness = {f"reviewer-{number + 1:02}": chance.gauss(0, 1.5) for number in range(_REVIEWERS)}

    def match() -> dict[str, Any]:
        a, b = chance.sample(_PLAYERS, 2)
        strength[a] = 0.995 * strength[a] + chance.gauss(0, 20)
        lead = chance.gauss(strength[a] - strength[b], 280)
        result = "draw" if abs(lead) < 50 else "a" if lead > 0 else "b"
        return {"type": "match", "board": CHESS, "a": a, "b": b, "result": result}

    def review(item: str, side: str = "") -> dict[str, Any]:
        reviewer = chance.choice(list(kindness))
        score = min(10, max(1, round(chance.gauss(quality[item] + kindness[reviewer], 0.7))))
        return {"board": PAPERS, f"item{side}": item, f"reviewer{side}": reviewer, f"score{side}": score}

    while True:
        one, other = chance.sample(list(quality), 2)
        yield from (match(), {"type": "review"} | review(one))
        yield from (match() for _ in range(6))
        yield {"type": "pair"} | review(one, "_a") | review(other, "_b")
