"""Who beat whom, as a weighted digraph."""

from typing import NamedTuple

import numpy as np

from rankstream.compiled import Floats, Ints
from rankstream.methods.matches import Matches
from rankstream.methods.places import comparisons, contests


class Wins(NamedTuple):
    """An edge from each winner to its loser, with a positive weight. Edges may repeat."""

    entries: int
    winner: Ints
    loser: Ints
    weight: Floats

    def net(self) -> "Wins":
        """At most one edge between two entries: the lead of the one that has won more."""
        low, high = np.minimum(self.winner, self.loser), np.maximum(self.winner, self.loser)
        pairs, pair = np.unique(low.astype(np.int64) * self.entries + high, return_inverse=True)
        lead = np.bincount(pair, np.where(self.winner == low, self.weight, -self.weight))
        clear = np.abs(lead) > 1e-12 * np.bincount(pair, self.weight)
        (low, high), ahead = np.divmod(pairs[clear], self.entries), lead[clear] > 0
        return Wins(self.entries, np.where(ahead, low, high), np.where(ahead, high, low), np.fabs(lead[clear]))


def weights(matches: Matches) -> Floats:
    return np.where(matches.weight > 0, matches.weight, 1.0)


def meetings(matches: Matches) -> tuple[Ints, Ints, Floats, Floats]:
    """Each player with each opponent, the first one's share of the result, and the weight of their match.

    Teams that tie in a race do not meet.
    """
    weight = weights(matches)
    if len(matches.player) == 2 * len(weight):
        return matches.player[::2], matches.player[1::2], matches.result, weight
    match, race = contests(matches.starts), matches.side[matches.starts[1:] - 1] > 1
    one, other, pairs = comparisons(match, np.where(race[match], matches.place, matches.side))
    share = np.where(race, 1.0, matches.result)
    return matches.player[one], matches.player[other], share[match[one]], weight[match[one]] * pairs


def both_ways(entries: int, one: Ints, other: Ints, forward: Floats, backward: Floats) -> Wins:
    """An edge from one to the other, and an edge back, where its weight is positive."""
    weight = np.concatenate([forward, backward])
    edge = np.flatnonzero(weight > 0)
    return Wins(entries, np.concatenate([one, other])[edge], np.concatenate([other, one])[edge], weight[edge])
