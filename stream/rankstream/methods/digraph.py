"""The order that contradicts the fewest results, or the fewest voters. Skiena, 4.4.3."""

import numpy as np

from rankstream.methods.ballots import Ballots
from rankstream.methods.borda import points
from rankstream.methods.condorcet import Majorities
from rankstream.methods.families import Fit, Fitted
from rankstream.methods.feedback import arrange
from rankstream.methods.matches import FittedMatches, Matches
from rankstream.methods.wins import Wins, both_ways, meetings

_UPSETS = 20


class MatchDigraph(FittedMatches, frozen=True, kw_only=True):
    """An edge from each winner to its loser. A draw gives none, and a share s of the result weighs 2s - 1."""

    def fit(self, events: Matches) -> Fit:
        one, other, share, weight = meetings(events)
        lead = weight * (2 * share - 1)
        return _rank(both_ways(events.entries, one, other, lead, -lead))


class BallotDigraph(Fitted, frozen=True, kw_only=True):
    """An edge for each majority between two finalists, weighing its margin. Other items follow in Borda's order."""

    def fit(self, events: Ballots) -> Fit:
        cost = points(events, "linear")
        majorities = Majorities(events, cost)
        finalists, margin = majorities.finalists, majorities.margins
        winner, loser = np.nonzero(margin > 0)
        fit = _rank(Wins(events.entries, finalists[winner], finalists[loser], margin[winner, loser]))
        rest = np.setdiff1d(np.arange(events.entries), finalists)
        fit.rating[rest] = -1 - np.unique(cost[rest], return_inverse=True)[1]
        named = majorities.report()
        if "condorcet_winner" in named and named["condorcet_winner"] in rest:
            fit.rating[named["condorcet_winner"]] = fit.rating.max() + 1
        return fit._replace(named={**fit.named, **named})


def _rank(wins: Wins) -> Fit:
    net = wins.net()
    _, height = arrange(net)
    upset = np.flatnonzero(height[net.winner] < height[net.loser])
    # Of two edges that cancel, any order violates one.
    violated = (wins.weight.sum() - net.weight.sum()) / 2 + net.weight[upset].sum()
    worst = upset[np.lexsort([-height[net.loser[upset]], -net.weight[upset]])[:_UPSETS]]
    facts = {"edges": float(wins.weight.sum()), "violated": max(round(float(violated), 9), 0.0)}
    return Fit(height, {}, facts, {"upsets": np.stack([net.winner[worst], net.loser[worst]], 1)})
