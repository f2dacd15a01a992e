"""The better of two items, from one score each and no assumption about the reviewers' calibration."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from rankstream.compiled import Bools, Floats


class Cardinal(msgspec.Struct, frozen=True, kw_only=True):
    """Wang and Shah, "Ranking and Rating Rankings and Ratings", equation 1.

    The item with the higher score wins with probability (1 + w(gap)) / 2. `ratio` is w(x) = γx / (1 + γx).
    `sigmoid` is w(x) = 2σ(γx) - 1, stretched so that it too starts at 0, which makes the probability σ(γx).
    """

    gamma: Annotated[float, msgspec.Meta(gt=0, le=1e100)] = 1.0
    w: Literal["ratio", "sigmoid"] = "ratio"

    def decide(self, score_a: Floats, score_b: Floats, same_reviewer: Bools, coin: Floats) -> tuple[Bools, Floats]:
        """Whether a wins, and the chance that the rule picks that winner, given a coin uniform in [0, 1).

        Swapping the sides keeps the winner unless the scores are equal: then a wins on a coin below one half.
        """
        x = self.gamma * np.abs(score_a - score_b)
        w = x / (1 + x) if self.w == "ratio" else np.tanh(x / 2)
        chance = np.where(same_reviewer & (score_a != score_b), 1.0, (1 + w) / 2)
        higher_wins = coin < chance
        return higher_wins == (score_a >= score_b), np.where(higher_wins, chance, 1 - chance)
