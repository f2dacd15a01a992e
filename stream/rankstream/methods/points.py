"""Ratings and predicted scores from the points that each side scores and allows."""

import numpy as np

from rankstream.compiled import Array, Floats, Ints
from rankstream.methods.families import Fields, Fit, Points
from rankstream.methods.matches import FittedMatches, Matches
from rankstream.methods.places import contests
from rankstream.methods.ties import tied
from rankstream.methods.wins import weights


class Clyde(FittedMatches, frozen=True, kw_only=True):
    """Skiena, "The Data Science Design Manual", 4.5. The rating is points scored less points allowed, per game.

    x is predicted to score the mean of what x scores and what y allows, plus `home_points` at home.
    """

    home_points: Points = 3.0

    def fit(self, events: Matches) -> Fit:
        usable = events.scored & (events.side[events.starts[1:] - 1] == 1)
        weight, a, b = weights(events) * usable, events.score_a, events.score_b
        spread = np.sqrt(_mean(np.zeros(len(a), np.int32), np.square(a - b), weight))
        match, is_a = contests(events.starts), events.side == 0
        weight, a, b = weight[match], a[match], b[match]
        scored = _mean(events.player, np.where(is_a, a, b), weight)
        allowed = _mean(events.player, np.where(is_a, b, a), weight)
        rating = tied(np.nan_to_num(scored - allowed), 1e-13 * np.nan_to_num(abs(scored) + abs(allowed)))
        fields = {"scored": scored, "allowed": allowed, "_spread": np.repeat(spread, len(rating))}
        left_out = f"Matches without two scores are left out: {(~usable).sum():,} of {len(usable):,}."
        return Fit(rating, fields, {} if usable.all() else {"warnings": [left_out]})

    def predict(self, fields: Fields, lineups: Matches) -> Fields:
        """A newcomer's figures are left out of each mean. The chance takes margins to vary as they have so far."""
        from scipy.special import ndtr

        team = 2 * contests(lineups.starts) + lineups.side
        seats = (fields[name][lineups.player] for name in ("scored", "allowed", "_spread"))
        scored, allowed, spread = (_mean(team, np.nan_to_num(each), ~np.isnan(each)).reshape(-1, 2) for each in seats)
        attack, defence = scored, allowed[:, ::-1]
        a, b = ((np.fmin(attack, defence) + np.fmax(attack, defence)) / 2).T
        a = a + self.home_points * lineups.home
        with np.errstate(divide="ignore", invalid="ignore"):
            chance = np.nan_to_num(ndtr((a - b) / np.fmax(*spread.T)), nan=0.5)
        return {"chance": chance, "score_a": a, "score_b": b}


def _mean(group: Ints, value: Floats, weight: Array) -> Floats:
    """NaN for a group with no weight."""
    with np.errstate(invalid="ignore"):
        return np.bincount(group, weight * value) / np.bincount(group, weight)
