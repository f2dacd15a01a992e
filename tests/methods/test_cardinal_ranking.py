from itertools import combinations, permutations

import numpy as np
import pytest

from rankstream.methods.cardinal_ranking import CardinalRanking
from rankstream.methods.reviews import Reviews


def ratings(rows, seeds, weight=None, **settings):
    """A row is an item, a reviewer and a score."""
    item, reviewer, score = np.array(rows).T
    reviews = Reviews(item.astype(np.int32), reviewer.astype(np.int32), score * 1.0, max(item) + 1, max(reviewer) + 1)
    reviews = reviews._replace(weight=weight and np.array(weight, float))
    return np.array([CardinalRanking(**settings).fit(reviews._replace(seed=seed)).rating for seed in range(seeds)])


def test_shared_items_chain_a_harsh_and_a_lenient_reviewers_orders():
    rows = [(item, 0, 6 - item) for item in range(5)] + [(item, 1, 11 - item) for item in range(2, 7)]
    assert (ratings(rows, 20) == [6, 5, 4, 3, 2, 1, 0]).all()


def test_no_reviewer_is_contradicted_when_all_agree():
    rng = np.random.default_rng(0)
    seen = np.sort([rng.choice(30, 3, replace=False) for _ in range(60)])
    rows = [(item, reviewer, item + 7 * reviewer) for reviewer, own in enumerate(seen) for item in own]
    assert (np.diff(ratings(rows, 20)[:, seen]) > 0).all()


@pytest.mark.parametrize(
    ("settings", "chance"), [({}, 3 / 4), ({"gamma": 9}, 0.95), ({"w": "sigmoid", "gamma": 2}, 1 / (1 + np.exp(-2)))]
)
def test_two_items_with_no_reviewer_in_common_go_to_the_estimator(settings, chance):
    assert ratings([(0, 0, 5), (1, 1, 4)], 600, **settings)[:, 0].mean() == pytest.approx(chance, abs=0.04)


@pytest.mark.parametrize(("items", "reviewers", "exact"), [(3, 2, 17 / 24), (4, 3, 0.33773)])
def test_the_whole_order_is_right_as_often_as_enumeration_says(items, reviewers, exact):
    """A topological order alone is right with chance 2/3 and 0.31667."""
    assignments, right = list(permutations(combinations(range(items), 2), reviewers)), []
    reviewer = np.arange(reviewers, dtype=np.int32).repeat(2)
    for seed in range(12_000):
        item = np.ravel(assignments[seed % len(assignments)]).astype(np.int32)
        reviews = Reviews(item, reviewer, item + 2.0 * reviewer, items, reviewers, seed=seed)
        right.append(CardinalRanking().fit(reviews).rating.tolist() == list(range(items)))
    assert np.mean(right) == pytest.approx(exact, abs=0.012)


def test_a_heavy_reviewer_outweighs_two_others():
    rows = [(0, 0, 1), (1, 0, 2), (0, 1, 1), (1, 1, 2), (0, 2, 2), (1, 2, 1)]
    assert (ratings(rows, 10) == [0, 1]).all()
    assert (ratings(rows, 10, weight=[1, 1, 1, 1, 3, 3]) == [1, 0]).all()


def test_a_score_is_drawn_in_proportion_to_its_weight():
    rows = [(0, 0, 9), (0, 1, 1), (1, 2, 5)]
    assert ratings(rows, 600, weight=[4, 1, 1], gamma=1e9)[:, 0].mean() == pytest.approx(0.8, abs=0.04)


def test_the_seed_decides_and_the_order_of_the_reviews_does_not():
    rng = np.random.default_rng(1)
    rows = [(item, (3 * item + k) % 50, rng.integers(5)) for item in range(30) for k in range(3)]
    first = ratings(rows, 5)
    assert (ratings(rng.permutation(rows), 5) == first).all()
    assert (first[0] != first[1]).any()
