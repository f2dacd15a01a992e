"""Elo ratings, for two players, two teams or a race."""

import math
from typing import Annotated, ClassVar

import msgspec
import numpy as np

from rankstream.columns.machine import prefetch
from rankstream.compiled import Array, Bools, Floats, Ints, inlined, kernel
from rankstream.methods.families import Points, State, Trace
from rankstream.methods.matches import Matches, SequentialMatches
from rankstream.methods.odds import MOST_SEATS, logistic, presence, share

K = Annotated[float, msgspec.Meta(ge=0, le=1e15)]


class Stage(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The k of a player's first so many matches."""

    first: Annotated[int, msgspec.Meta(ge=1, le=10**15)]
    k: K


class Elo(SequentialMatches, frozen=True, kw_only=True):
    """Skiena, "The Data Science Design Manual", 4.4.1, with results from 0 to 1 where he has -1 to 1.

    E = 1 / (1 + 10^(-(ra - rb + home) / scale)); a gains k·(result - E) and b loses it. A team plays at its mean
    rating, and each member gets the team's change. In a race a team gets the mean of its changes against each other.
    A row is the rating and, with a schedule, the number of matches.
    """

    k: K = 32.0
    scale: Annotated[float, msgspec.Meta(ge=1e-15, le=1e15)] = 400.0
    home_advantage: Points = 0.0
    k_schedule: tuple[Stage, ...] = ()
    margin: bool = False
    floor: Points | None = None

    tunable: ClassVar = {"k": (1.0, 400.0), "home_advantage": (-300.0, 300.0)}

    def fresh(self) -> State:
        return State(np.array([[self.initial, 0] if self.k_schedule else [self.initial]], float), np.empty(0))

    def seeded(self, rating: Floats, count: Ints) -> Floats:
        rows = super().seeded(rating, count)
        rows[:, 1:] = count[:, None]
        return rows

    def rate(self, state: State, events: Matches, order: Ints, trace: Trace) -> None:
        stages = np.array(sorted((stage.first, stage.k) for stage in self.k_schedule), float).reshape(-1, 2)
        floor = -math.inf if self.floor is None else float(self.floor)
        settings = float(self.k), math.log(10) / self.scale, float(self.home_advantage), stages, self.margin, floor
        seats = events.starts, events.player, events.side, events.place, events.missed, events.protected
        matches = events.result, events.home, events.weight, events.scored, events.score_a, events.score_b
        _rate(state.entries, order, *settings, *seats, *matches, *trace)


@inlined
def _margin_factor(margin: float, lead: float, result: float) -> float:
    """FiveThirtyEight's, for the NFL. It shrinks with the winner's lead, since favourites win by more.

    Their formula has a pole at a lead of -2200, so an upset counts as one of at most 1200.
    """
    damping = 1.0 if result == 0.5 else max(2.2 + 0.001 * (lead if result > 0.5 else -lead), 1.0)
    return math.log(max(abs(margin), 1.0) + 1) * 2.2 / damping


@kernel
def _rate(
    rows: Floats,
    order: Ints,
    k: float,
    slope: float,
    home_advantage: float,
    stages: Floats,
    margin: bool,
    floor: float,
    starts: Ints,
    player: Ints,
    side: Array,
    place: Floats,
    missed: Floats,
    protected: Bools,
    result: Floats,
    home: Bools,
    weight: Floats,
    scored: Bools,
    score_a: Floats,
    score_b: Floats,
    chances: Floats,
    before: Floats,
    after: Floats,
) -> None:
    strength, size = np.empty(MOST_SEATS), np.empty(MOST_SEATS)
    finish, surprise, traced = np.empty(MOST_SEATS), np.empty(MOST_SEATS), 0
    for at, match in enumerate(order):
        first, end = starts[match], starts[match + 1]
        # On a large board, waiting for a rating to come from memory would take longer than the arithmetic.
        coming = starts[order[min(at + 16, len(order) - 1)]]
        prefetch(rows, player[coming] * rows.shape[1])
        prefetch(rows, player[coming + 1] * rows.shape[1])
        teams = side[end - 1] + 1
        if end - first == 2:
            lead = rows[player[first], 0] - rows[player[first + 1], 0]
        else:
            for team in range(teams):
                strength[team] = size[team] = surprise[team] = 0.0
            for seat in range(first, end):
                strength[side[seat]] += presence(missed[seat]) * rows[player[seat], 0]
                size[side[seat]] += presence(missed[seat])
                finish[side[seat]] = place[seat]
            lead = strength[0] / size[0] - strength[1] / size[1]
        lead += home[match] * home_advantage
        chance = logistic(slope * lead)
        if len(chances):
            chances[at] = chance
        if math.isnan(result[match]):
            continue

        stake = weight[match] or 1.0
        if teams == 2:
            surprise[0], surprise[1] = result[match] - chance, chance - result[match]
            if margin and scored[match]:
                stake *= _margin_factor(score_a[match] - score_b[match], lead, result[match])
        else:
            stake /= teams - 1
            for one in range(teams):
                for other in range(one):
                    lead = strength[one] / size[one] - strength[other] / size[other]
                    excess = share(0.0, finish, teams, one, other) - logistic(slope * lead)
                    surprise[one] += excess
                    surprise[other] -= excess

        for seat in range(first, end):
            row, own_k = player[seat], k
            if len(stages):
                for stage in range(len(stages) - 1, -1, -1):
                    if rows[row, 1] < stages[stage, 0]:
                        own_k = stages[stage, 1]
                rows[row, 1] += 1
            old = rows[row, 0]
            new = old + own_k * stake * (1 - missed[seat]) * surprise[side[seat]]
            rows[row, 0] = max(new, old if protected[seat] else min(old, floor))
            if len(before):
                before[traced], after[traced] = old, rows[row, 0]
                traced += 1
