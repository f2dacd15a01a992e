import csv
from itertools import permutations
from statistics import NormalDist, mean

import networkx as nx
import numpy as np
import pytest
from pref_voting.profiles import Profile
from pref_voting.profiles_with_ties import ProfileWithTies
from pref_voting.scoring_methods import symmetric_borda_scores

from rankstream.methods.borda import Borda
from tests.arrays import ballots

A, B, C, D, E = range(5)


def untidy(rng, items):
    """Ballots with ties and gaps, as each item's place. The first lists every item."""
    lengths = [items, *rng.integers(1, items + 1, rng.integers(6))]
    return [{int(item): int(rng.integers(items)) for item in rng.permutation(items)[:length]} for length in lengths]


def written(places):
    return [[item for item in places if places[item] == place] for place in sorted(set(places.values()))]


def test_the_textbooks_items_get_their_points():
    # Figure 4.7: A is first three times and second once, and C is second, third, third and fourth.
    rating = Borda().fit(ballots([A, B, C, D, E], [B, A, C, D, E], [A, C, B, E, D], [A, B, D, C, E])).rating
    assert (rating[A], rating[C]) == (5, 12)
    assert Borda().ascending


def test_real_judges_give_the_reference_values(data):
    judges = {}
    with (data / "skating-judges.csv").open() as file:
        rows = list(csv.DictReader(file))
    skaters = sorted({row["skater"] for row in rows})
    for row in rows:
        judges.setdefault(row["judge"], {})[skaters.index(row["skater"])] = -float(row["score"])
    rating = Borda().fit(ballots(*map(written, judges.values()))).rating
    best = [(skaters[at].split()[-1], rating[at]) for at in rating.argsort()[:3]]
    assert best == [("MEDVEDEVA", 9.5), ("OSMOND", 30), ("POGORILAYA", 33.5)]


def test_full_ballots_agree_with_pref_voting():
    rng = np.random.default_rng(0)
    for _ in range(200):
        items, voters = rng.integers(2, 8, 2)
        rankings = [rng.permutation(items).tolist() for _ in range(voters)]
        fit, profile = Borda().fit(ballots(*rankings)), Profile(rankings)
        assert dict(enumerate(items * voters - fit.rating)) == profile.borda_scores()
        assert fit.named.get("condorcet_winner") == profile.condorcet_winner()


def test_ties_and_partial_ballots_agree_with_pref_voting():
    rng, seen = np.random.default_rng(1), set()
    for _ in range(400):
        items = int(rng.integers(2, 8))
        places = untidy(rng, items)
        fit, profile = Borda().fit(ballots(*map(written, places))), ProfileWithTies(places, candidates=range(items))
        profile.use_extended_strict_preference()
        assert dict(enumerate(len(places) * (items + 1) - 2 * fit.rating)) == symmetric_borda_scores(profile)
        assert fit.named.get("condorcet_winner") == profile.condorcet_winner()
        if "condorcet_winner" not in fit.named:
            cycle = list(fit.named.get("cycle", []))
            majorities = nx.DiGraph(pair for pair in permutations(range(items), 2) if profile.margin(*pair) > 0)
            assert bool(cycle) != nx.is_directed_acyclic_graph(majorities)
            assert all(profile.margin(cycle[at - 1], item) > 0 for at, item in enumerate(cycle))
        seen.add(tuple(fit.named))
    assert seen == {("condorcet_winner",), ("cycle",), ()}


def test_the_textbooks_colours_form_a_cycle():
    red, green, blue = range(3)
    fit = Borda().fit(ballots([red, green, blue], [blue, red, green], [green, blue, red]))
    assert fit.named["cycle"].tolist() == [red, green, blue]
    assert "condorcet_winner" not in fit.named


def test_a_condorcet_winner_is_found_far_down_bordas_order():
    others = list(range(1, 3000))
    fit = Borda().fit(ballots([0, *others], [0, *others], [*others, 0]))
    assert (fit.rating < fit.rating[0]).sum() > 900
    assert fit.named["condorcet_winner"] == 0


@pytest.mark.parametrize(("weights", "span"), [("normal", 1), ("half-normal", 2)])
def test_tied_and_unlisted_items_share_the_quantiles_of_their_places(weights, span):
    cost = [NormalDist().inv_cdf((place + 0.5) / (5 * span)) for place in range(5)]
    rating = Borda(weights=weights).fit(ballots([A, B, C, D, E], [E, [A, B]])).rating
    second = [mean(cost[1:3])] * 2 + [mean(cost[3:])] * 2 + [cost[0]]
    assert rating == pytest.approx(np.add(cost, second))


@pytest.mark.parametrize("weights", ["linear", "normal", "half-normal"])
def test_the_same_places_from_other_voters_tie_exactly(weights):
    rotations = [np.roll(np.arange(23), shift)[:17].tolist() for shift in range(23)]
    assert len(set(Borda(weights=weights).fit(ballots(*rotations)).rating)) == 1
