"""Bradley-Terry ratings with intervals and rank ranges, as model arenas publish them."""

import math
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from rankstream.compiled import Floats, Ints
from rankstream.methods.comparisons import compare, teams_of
from rankstream.methods.families import Fields, Fit, Points
from rankstream.methods.matches import FittedMatches, Matches
from rankstream.methods.odds import POINTS, Z95
from rankstream.methods.regression import MOST_EXACT, maximise, variances
from rankstream.methods.ties import tied
from rankstream.methods.union_find import join

_MEAN = 1500.0
_LEAST_PRIOR = 1e-6  # keeps a winless entry finite, and moves no other by a thousandth of a point


class BradleyTerry(FittedMatches, frozen=True, kw_only=True):
    """The most likely strengths, where a beats b with chance σ(sa - sb + Σ coefficient·feature), on the Elo scale.

    A draw is half a win. `prior` is the precision, in logits, of a normal prior on each strength and coefficient.
    The intervals are Wald's, narrowed for draws, which vary less than wins and losses do.
    """

    prior: Annotated[float, msgspec.Meta(ge=0, le=1e12)] = 0.1
    home_advantage: Points = 0.0

    tunable: ClassVar = {"prior": (0.01, 30.0), "home_advantage": (-300.0, 300.0)}

    def fit(self, events: Matches) -> Fit:
        design, home, weight, won, drawn = compare(events, list(events.features.values()))
        entries, prior = events.entries, max(self.prior, _LEAST_PRIOR)
        group, offset = _groups(design, entries), np.where(home, self.home_advantage / POINTS, 0.0)
        fitted, curvature = maximise(design, offset, weight, won, prior, group)
        dispersion = max(1 - drawn / (curvature.sum() + 1), 0.05)
        reach = Z95 * POINTS * np.sqrt(dispersion * variances(design, curvature, prior, group))

        rating = tied(_MEAN + POINTS * fitted[:entries], 1e-9)
        low, high = rating - reach[:entries], rating + reach[:entries]
        best, worst = 1 + _surely_above(low, high, group), entries - _surely_above(-high, -low, group)
        fields = {"low": low, "high": high, "best_rank": best, "worst_rank": worst}
        facts: dict[str, Any] = {}
        if group.any():
            fields["group"], facts = group + 1, {"groups": int(group.max()) + 1, "comparable": False}
        if len(fitted) > MOST_EXACT:
            facts["intervals"] = "approximate"
        if events.features:
            facts["features"] = {
                name: {"coefficient": value, "low": value - doubt, "high": value + doubt}
                for name, value, doubt in zip(
                    events.features, fitted[entries:].tolist(), (reach[entries:] / POINTS).tolist(), strict=True
                )
            }
        return Fit(rating, fields, facts)

    def predict(self, fields: Fields, lineups: Matches) -> Fields:
        """With the features equal, and drawn toward a half by the doubt in the ratings."""
        teams, firsts, _ = teams_of(lineups)
        design = teams[firsts[:-1]] - teams[firsts[:-1] + 1]
        lead = design @ np.nan_to_num(fields["rating"], nan=_MEAN) + lineups.home * self.home_advantage
        known = ((fields["high"] - fields["low"]) / (2 * Z95 * POINTS)) ** 2
        variance = design.power(2) @ np.nan_to_num(known, nan=1 / max(self.prior, _LEAST_PRIOR))
        return {"chance": (1 + np.tanh(lead / POINTS / np.sqrt(1 + math.pi * variance / 8) / 2)) / 2}


def _groups(design: Any, entries: int) -> Ints:
    """Number the sets of players that matches connect, from the largest."""
    leader = np.arange(entries)
    join(design.indptr.astype(np.int64), design.indices.astype(np.int32, copy=False), leader)
    return np.argsort(np.argsort(-np.bincount(leader), kind="stable"))[leader]


def _surely_above(low: Floats, high: Floats, group: Ints) -> Ints:
    """For each entry, how many of its own group have an interval wholly above its own."""
    # Complex numbers sort by their real part first.
    lows = np.sort(group + 1j * low)
    return np.cumsum(np.bincount(group))[group] - np.searchsorted(lows, group + 1j * high, "right")
