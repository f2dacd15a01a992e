"""One method tried on one history: tuned on the first part if asked, and scored on the rest."""

from collections.abc import Collection
from typing import NamedTuple

from rankstream.compiled import Floats
from rankstream.errors import BadInput
from rankstream.evaluation.history import History
from rankstream.evaluation.scoring import Score, score


class Trial(NamedTuple):
    board: str
    method: str
    settings: dict[str, float]  # those that were tuned
    chance: Floats
    outcome: Floats

    @property
    def score(self) -> Score:
        return score(self.chance, self.outcome)


def trial(history: History, method: str, fraction: float, tune: bool = False, held: Collection[str] = ()) -> Trial:
    board, count = history.board.name, len(history.outcome)
    split = int(fraction * count)
    if tune and not split:
        raise BadInput(f"{board}: there is nothing to tune on, as no match comes before the first {fraction:g} of them")
    settings = history.tune(method, split, held) if tune else {}
    chance = history.chances({"method": method} | settings, split, count)
    return Trial(board, method, settings, chance, history.outcome[split:])
