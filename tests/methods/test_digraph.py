import numpy as np
import pytest

from rankstream.methods.digraph import BallotDigraph, MatchDigraph
from rankstream.methods.places import comparisons
from tests.arrays import ballots, matches

A, B, C, D, E = range(5)
DAG = [(A, B), (A, C), (B, D), (C, D), (D, E)]  # like Figure 4.9: B and C may come in either order


def fit(*games, **columns):
    return MatchDigraph().fit(matches(*games, **columns))


def violated(rating, edges):
    """By a leaderboard, which lists equal ratings by id."""
    return sum((rating[winner], -winner) < (rating[loser], -loser) for winner, loser in edges)


def fewest_violated(beats):
    """By dynamic programming over the sets of entries that come first."""
    entries = np.arange(len(beats))
    least = np.zeros(1 << len(beats))
    for chosen in range(1, len(least)):
        members = entries[chosen >> entries & 1 > 0]
        least[chosen] = (least[chosen ^ 1 << members] + beats[members][:, members].sum(axis=1)).min()
    return least[-1]


def test_entries_that_the_results_do_not_tell_apart_tie():
    result = fit(*DAG)
    assert result.rating.tolist() == [3, 2, 2, 1, 0]
    assert result.facts == {"edges": 5, "violated": 0}


def test_the_one_edge_that_closes_every_cycle_is_the_upset():
    result = fit(*DAG, (D, E), (E, A))
    assert result.named["upsets"].tolist() == [[E, A]]
    assert result.facts == {"edges": 7, "violated": 1}


@pytest.mark.parametrize(("entries", "edges"), [(5, 4), (30, 200), (3000, 20_000)])
def test_an_acyclic_graph_has_no_edge_violated(entries, edges):
    rng = np.random.default_rng(0)
    for _ in range(5):
        ends = np.sort(rng.integers(entries, size=(edges, 2)))
        winner, loser = rng.permutation(entries)[ends[ends[:, 0] < ends[:, 1]]].T
        result = fit(*zip(winner, loser, strict=True))
        assert (result.rating[winner] > result.rating[loser]).all()
        assert result.facts["violated"] == 0


@pytest.mark.parametrize("entries", [6, 10])
def test_small_tournaments_are_within_five_percent_of_the_optimum(entries):
    rng, found, best = np.random.default_rng(1), 0, 0
    for _ in range(40):
        upper = np.triu(rng.random((entries, entries)) < 0.5, 1)
        beats = upper | np.tril(~upper.T, -1)
        edges = np.argwhere(beats).tolist()
        found, best = found + violated(fit(*edges).rating, edges), best + fewest_violated(beats)
    assert best <= found <= 1.05 * best


def test_the_count_of_violated_edges_is_that_of_the_leaderboard():
    rng = np.random.default_rng(2)
    for _ in range(50):
        edges = [rng.choice(12, 2, replace=False).tolist() for _ in range(rng.integers(1, 80))]
        result = fit(*edges)
        assert result.facts == {"edges": len(edges), "violated": violated(result.rating, edges)}


def test_a_heavy_match_outweighs_two_plain_ones():
    assert fit((A, B), (A, B), (B, A), weight=[0, 0, 3]).rating.tolist() == [0, 1]


def test_a_draw_is_no_edge_and_a_loss_is_one_backwards():
    assert fit((A, B), result=[0.5]).rating.tolist() == [0, 0]
    assert fit((A, B), result=[0]).rating.tolist() == [0, 1]


def test_team_mates_and_tied_runners_tie():
    assert fit(([A, B], [C, D]), result=[0]).rating.tolist() == [0, 0, 1, 1]
    assert fit((A, B, [C, D], E), place=[3, 2, 2, 2, 1]).rating.tolist() == [0, 1, 1, 1, 2]


def test_a_huge_contest_is_sampled_but_keeps_its_order_and_its_weight():
    seats = 250_001
    better, worse, pairs = comparisons(np.zeros(seats, int), np.arange(seats))
    assert len(pairs) <= 16 * seats
    assert (better < worse).all()
    assert (worse - better == 1).sum() == seats - 1
    assert pairs.sum() == pytest.approx(seats * (seats - 1) / 2)


def test_ballots_follow_the_majority_where_borda_does_not():
    result = BallotDigraph().fit(ballots(*[[A, B, C]] * 3, *[[B, C, A]] * 2))
    assert result.rating.tolist() == [2, 1, 0]
    assert result.named["condorcet_winner"] == A


def test_a_cycle_of_majorities_gives_way_at_its_weakest():
    result = BallotDigraph().fit(ballots(*[[A, B, C]] * 4, *[[B, C, A]] * 3, *[[C, A, B]] * 2))
    assert result.named["upsets"].tolist() == [[C, A]]
    assert sorted(result.named["cycle"]) == [A, B, C]


def test_voters_who_agree_keep_their_order_among_many_items():
    order = np.random.default_rng(3).permutation(5000).tolist()
    assert (np.diff(BallotDigraph().fit(ballots(order, order[:700], order[:3])).rating[order]) < 0).all()


def test_a_condorcet_winner_comes_first_even_if_it_is_no_finalist():
    others = list(range(1, 3000))
    rating = BallotDigraph().fit(ballots([0, *others], [0, *others], [*others, 0])).rating
    assert (np.diff(rating) < 0).all()
