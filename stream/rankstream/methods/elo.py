"""Elo ratings, for two players, two teams or a race."""

import math
from typing import Annotated

import msgspec
import numpy as np

from rankstream.compiled import Array, Bools, Floats, Ints, inlined, kernel
from rankstream.methods.families import Points, State, Trace
from rankstream.methods.matches import Matches, SequentialMatches


class Elo(SequentialMatches, frozen=True, kw_only=True):
    """Skiena, "The Data Science Design Manual", 4.4.1, with results from 0 to 1 where he has -1 to 1.

    E = 1 / (1 + 10^(-(ra - rb + home) / scale)); a gains k·(result - E) and b loses it. A team plays at its mean
    rating, and each member gets the team's change. In a race a team gets the mean of its changes against each other.
    """

    k: Annotated[float, msgspec.Meta(ge=0, le=1e15)] = 32.0
    scale: Annotated[float, msgspec.Meta(ge=1e-15, le=1e15)] = 400.0
    home_advantage: Points = 0.0

    def fresh(self) -> State:
        return State(np.full((1, 1), float(self.initial)), np.empty(0))

    def rate(self, state: State, events: Matches, order: Ints, trace: Trace) -> None:
        columns = events.starts, events.player, events.side, events.place, events.result, events.home
        _rate(
            state.entries, order, float(self.k), math.log(10) / self.scale, float(self.home_advantage), *columns, *trace
        )


@inlined
def _expected(lead: float, slope: float) -> float:
    return 1 / (1 + math.exp(-slope * lead))


@kernel
def _rate(
    ratings: Floats,
    order: Ints,
    k: float,
    slope: float,
    home_advantage: float,
    starts: Ints,
    player: Ints,
    side: Array,
    place: Floats,
    result: Floats,
    home: Bools,
    chances: Floats,
    before: Floats,
    after: Floats,
) -> None:
    room, traced = 1000, 0  # the most teams that a match can have
    strength, size, finish, change = np.empty(room), np.empty(room), np.empty(room), np.empty(room)
    for at, match in enumerate(order):
        first, end = starts[match], starts[match + 1]
        teams = side[end - 1] + 1
        for team in range(teams):
            strength[team] = size[team] = change[team] = 0.0
        for seat in range(first, end):
            strength[side[seat]] += ratings[player[seat], 0]
            size[side[seat]] += 1
        chance = _expected(strength[0] / size[0] - strength[1] / size[1] + home[match] * home_advantage, slope)
        if len(chances):
            chances[at] = chance
        if math.isnan(result[match]):
            continue
        if teams == 2:
            change[0] = k * (result[match] - chance)
            change[1] = -change[0]
        else:
            for seat in range(first, end):
                finish[side[seat]] = place[seat]
            for one in range(teams):
                for other in range(one):
                    share = 0.5 if finish[one] == finish[other] else 1.0 * (finish[one] < finish[other])
                    lead = strength[one] / size[one] - strength[other] / size[other]
                    gain = k * (share - _expected(lead, slope)) / (teams - 1)
                    change[one] += gain
                    change[other] -= gain
        for seat in range(first, end):
            if len(before):
                before[traced], after[traced] = ratings[player[seat], 0], ratings[player[seat], 0] + change[side[seat]]
                traced += 1
            ratings[player[seat], 0] += change[side[seat]]
