from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

from rankstream.methods.pagerank import PageRank
from tests.arrays import matches


def peer(entries, links, damping=0.85):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(entries))
    graph.add_weighted_edges_from(links)
    return pytest.approx(list(nx.pagerank(graph, damping, tol=1e-14, max_iter=10_000).values()), abs=1e-9)


def test_four_links_give_the_reference_values():
    a, b, c, d = range(4)
    rating = PageRank().fit(matches((a, b), (a, c), (b, c), (c, d))).rating
    assert rating == pytest.approx([0.416149, 0.224945, 0.232974, 0.125932], abs=1e-6)


@pytest.mark.parametrize("damping", [0, 0.5, 0.85, 0.99])
def test_agrees_with_networkx_with_draws_and_weights(damping):
    rng = np.random.default_rng(0)
    for count in rng.integers(1, 150, 20):
        games = [rng.choice(25, 2, replace=False).tolist() for _ in range(count)]
        result, weight = rng.choice([0, 0.5, 0.8, 1, 1], count), rng.choice([0.1, 1, 7], count)
        links = [
            link
            for (a, b), share, w in zip(games, result, weight, strict=True)
            for link in [(b, a, w * share), (a, b, w * (1 - share))]
        ]
        rating = PageRank(damping=damping).fit(matches(*games, entries=25, result=result, weight=weight)).rating
        assert rating == peer(25, links, damping)


def test_each_player_links_to_each_opponent_who_finished_ahead():
    links = [(*pair, 1) for pair in [*product([0, 1], [2, 3, 4]), *combinations([4, 0, 5, 2], 2), (3, 5)]]
    assert PageRank().fit(matches(([0, 1], [2, 3, 4]), (2, 5, 0, 4), (5, 3), result=[0, 1, 1])).rating == peer(6, links)


def test_two_copies_of_a_league_tie_exactly():
    rng = np.random.default_rng(1)
    games, twin = np.array([rng.choice(40, 2, replace=False) for _ in range(900)]), 40 + rng.permutation(40)
    rating = PageRank().fit(matches(*rng.permutation(np.vstack([games, twin[games]])))).rating
    assert (rating[:40] == rating[twin]).all()
    assert len(set(rating)) == 40
