import csv
from collections import defaultdict

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import kendalltau

from rankstream.methods.calibrated import Calibrated
from rankstream.methods.mean import Mean
from rankstream.methods.reviews import Reviews
from rankstream.methods.zscore import ZScore

FIXED = Calibrated(item_prior=0.5, reviewer_prior=5)


def board(item, reviewer, score):
    items, item = np.unique(list(item), return_inverse=True)
    reviewers, reviewer = np.unique(list(reviewer), return_inverse=True)
    return Reviews(item.astype(np.int32), reviewer.astype(np.int32), np.array(score, float), len(items), len(reviewers))


def boards(scores):
    pairs = st.tuples(st.integers(0, 7), st.integers(0, 5))
    return st.dictionaries(pairs, scores, min_size=1).map(lambda d: board(*zip(*d, strict=True), list(d.values())))


stars = boards(st.integers(1, 5))
priors = st.none() | st.just(0.0) | st.floats(0, 1e12)
methods = st.builds(Calibrated, item_prior=priors, reviewer_prior=priors)


def simulate(rng, item, reviewer, offsets, noise=0.5):
    truth = rng.normal(size=item.max() + 1)
    offset = rng.normal(0, offsets, reviewer.max() + 1)
    return board(item, reviewer, truth[item] + offset[reviewer] + rng.normal(0, noise, len(item))), truth


def assign(rng, items, reviewers, each):
    return np.repeat(np.arange(items), each), rng.random((items, reviewers)).argsort()[:, :each].ravel()


def chain(items):
    return np.arange(2 * items) // 2, np.arange(1, 2 * items + 1) // 2


def indicators(reviews):
    return np.eye(reviews.items)[reviews.item], np.eye(reviews.reviewers)[reviews.reviewer]


def effects(fit):
    return np.concatenate([fit.rating, fit.offset])


def dense_fit(reviews, alpha, beta):
    """Ratings, then offsets, by least squares on the reviews and one more row for each prior."""
    mean = np.average(reviews.score, weights=reviews.weight)
    root = np.ones(len(reviews.score)) if reviews.weight is None else np.sqrt(reviews.weight)
    penalty = np.sqrt(np.repeat([alpha, beta], [reviews.items, reviews.reviewers]))
    rows = np.vstack([root[:, None] * np.hstack(indicators(reviews)), np.diag(penalty)])
    solution = np.linalg.lstsq(rows, np.concatenate([root * (reviews.score - mean), 0 * penalty]))[0]
    solution[: reviews.items] += mean
    return solution


def dense_priors(reviews, item_prior=None, reviewer_prior=None):
    """The maximum of the exact marginal likelihood, with the noise at its best, times the gamma hyperpriors."""
    y = reviews.score - reviews.score.mean()
    same_item, same_reviewer = (z @ z.T for z in indicators(reviews))

    def priors(x):
        return item_prior or np.exp(x[0]), reviewer_prior or np.exp(x[1])

    def loss(x):
        alpha, beta = priors(x)
        covariance = np.eye(len(y)) + same_item / alpha + same_reviewer / beta
        deviance = len(y) * np.log(y @ np.linalg.solve(covariance, y)) + np.linalg.slogdet(covariance)[1]
        return deviance / 2 + 1.5 * (alpha / 0.5 - np.log(alpha)) + 0.125 * (beta / 5 - np.log(beta))

    return priors(minimize(loss, np.log([0.5, 5]), method="L-BFGS-B").x)


def read(path):
    with path.open() as file:
        return [(row["item"], row["reviewer"], float(row["score"])) for row in csv.DictReader(file)]


def tau(rng, rating, truth):
    return kendalltau(np.lexsort([rng.random(len(rating)), rating]).argsort(), truth).statistic


@given(stars, st.floats(-9, 4), st.floats(-9, 4))
def test_fixed_priors_give_the_least_squares_solution(reviews, a, b):
    fit = Calibrated(item_prior=10**a, reviewer_prior=10**b).fit(reviews)
    assert effects(fit) == pytest.approx(dense_fit(reviews, 10**a, 10**b), abs=1e-6 if min(a, b) < -6 else 1e-8)


@given(stars, st.sampled_from([(0, 2), (2, 0)]))
def test_one_prior_may_be_zero(reviews, pair):
    fit = Calibrated(item_prior=pair[0], reviewer_prior=pair[1]).fit(reviews)
    assert effects(fit) == pytest.approx(dense_fit(reviews, *pair), abs=1e-8)


def test_without_priors_each_panels_offsets_sum_to_zero():
    fit = Calibrated(item_prior=0, reviewer_prior=0).fit(board("aabccd", "HLLXYZ", [2, 6, 9, 1, 2, 7]))
    assert fit.rating == pytest.approx([4, 7, 1.5, 7])
    assert fit.offset == pytest.approx([-2, 2, -0.5, 0.5, 0])


def test_a_long_chain_without_priors_is_solved_to_its_far_end():
    reviews, truth = simulate(np.random.default_rng(0), *chain(3000), offsets=1, noise=0)
    assert np.ptp(Calibrated(item_prior=0, reviewer_prior=0).fit(reviews).rating - truth) < 1e-7


@pytest.mark.parametrize("fixed", [{}, {"item_prior": 2.0}, {"reviewer_prior": 2.0}])
def test_learned_priors_maximise_the_marginal_likelihood_where_reviews_form_no_loop(fixed):
    reviews, _ = simulate(np.random.default_rng(1), *chain(40), offsets=1)
    expected = dense_fit(reviews, *dense_priors(reviews, **fixed))
    assert effects(Calibrated(**fixed).fit(reviews)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("offsets", [0.3, 1, 2])
def test_learned_priors_come_close_to_that_maximum_elsewhere(offsets):
    rng = np.random.default_rng(2)
    reviews, _ = simulate(rng, *assign(rng, 30, 12, 3), offsets)
    expected = dense_fit(reviews, *dense_priors(reviews))
    assert effects(Calibrated().fit(reviews)) == pytest.approx(expected, abs=0.03)


def test_two_shared_items_reveal_a_harsh_reviewer():
    rating, (harsh, lenient), *_ = Calibrated().fit(board("pqrstrstuv", "HHHHHLLLLL", [6, 5, 4, 3, 2, 9, 8, 7, 6, 5]))
    assert (np.diff(rating) < 0).all()
    assert harsh < 0 < lenient


@pytest.mark.parametrize("design", [chain(500), assign(np.random.default_rng(3), 200, 50, 3)])
def test_noise_free_scores_give_back_the_truth(design):
    reviews, truth = simulate(np.random.default_rng(3), *design, offsets=2, noise=0)
    assert np.std(Calibrated().fit(reviews).rating - truth) < 0.15


@pytest.mark.parametrize("score", [0, 0.1, -1e15])
@pytest.mark.parametrize(("items", "reviewers"), [("a", "X"), ("aab", "XYY")])
def test_equal_scores_are_the_rating(items, reviewers, score):
    rating, offset, *_ = Calibrated().fit(board(items, reviewers, [score] * len(items)))
    assert (rating == score).all()
    assert (offset == 0).all()


@pytest.mark.parametrize("reviewers", ["XXXXX", "VWXYZ"])
def test_with_nothing_to_calibrate_the_scores_keep_their_order_and_most_of_their_spread(reviewers):
    rating = Calibrated().fit(board("abcde", reviewers, [1, 2, 3, 4, 5])).rating
    assert (np.diff(rating) > 0.5).all()


def test_panels_that_share_no_item_each_keep_their_order():
    rating = Calibrated().fit(board("aabbccdd", "WXWXYZYZ", [1, 2, 2, 3, 7, 9, 8, 10])).rating
    assert rating[0] < rating[1]
    assert rating[2] < rating[3]


@given(methods, boards(st.floats(-1e15, 1e15)))
def test_any_board_gives_finite_results_on_the_scale_of_its_scores(method, reviews):
    rating, offset, *_ = method.fit(reviews)
    reach = len(reviews.score) * np.ptp(reviews.score)
    assert (abs(rating - reviews.score.min()) <= reach).all()
    assert (abs(offset) <= reach).all()


@given(stars)
def test_the_unit_and_origin_of_the_scores_do_not_matter(reviews):
    plain = Calibrated().fit(reviews)
    moved = Calibrated().fit(reviews._replace(score=1e15 - 3e12 * reviews.score))
    assert (1e15 - moved.rating) / 3e12 == pytest.approx(plain.rating, abs=1e-4)


@given(methods, boards(st.floats(0, 10)), st.randoms(use_true_random=True))
def test_the_order_of_the_reviews_changes_no_bit(method, reviews, random):
    order = random.sample(range(len(reviews.score)), len(reviews.score))
    shuffled = board(reviews.item[order], reviews.reviewer[order], reviews.score[order])
    assert effects(method.fit(shuffled)).tobytes() == effects(method.fit(reviews)).tobytes()


@given(methods, boards(st.floats(0, 10)))
def test_items_with_the_same_reviews_tie_exactly(method, reviews):
    copy = np.flatnonzero(reviews.item == 0)[::-1]
    item = [*reviews.item, *[reviews.items] * len(copy)]
    twins = board(item, [*reviews.reviewer, *reviews.reviewer[copy]], [*reviews.score, *reviews.score[copy]])
    rating = method.fit(twins).rating
    assert rating[0] == rating[-1]


def test_the_same_reviewers_and_the_same_total_tie_exactly():
    score = np.random.default_rng(4).integers(1, 11, (100, 3))
    rating = Calibrated().fit(board(np.arange(300) // 3, np.arange(300) % 3, score.ravel())).rating
    total = score.sum(axis=1)
    assert ((rating[:, None] == rating) == (total[:, None] == total)).all()


@pytest.mark.parametrize("prior", [-1, float("nan"), float("inf")])
def test_meaningless_priors_are_refused(prior):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"item_prior": prior}, Calibrated)


@pytest.mark.parametrize(
    ("offsets", "expected"),
    [(0.3, [0.794, 0.734, 0.809, 0.809]), (1, [0.644, 0.736, 0.741, 0.800]), (2, [0.444, 0.734, 0.601, 0.797])],
)
def test_learned_priors_rank_well_however_far_reviewers_differ(offsets, expected):
    rng = np.random.default_rng(5)
    trials = [simulate(rng, *assign(rng, 200, 100, 3), offsets) for _ in range(100)]
    taus = [
        np.mean([tau(rng, method.fit(reviews).rating, truth) for reviews, truth in trials])
        for method in (Mean(), ZScore(), FIXED, Calibrated())
    ]
    assert taus == pytest.approx(expected, abs=0.012)


def test_real_listeners_give_the_reference_values(data):
    item, reviewer, score = zip(*read(data / "speech-ja.csv"), strict=True)
    rating, offset, *_ = FIXED.fit(board(item, reviewer, score))
    best = sorted(zip(rating, sorted(set(item)), strict=True), reverse=True)[:3]
    offsets = sorted(zip(offset, sorted(set(reviewer)), strict=True))
    assert [(name, round(value, 5)) for value, name in [*best, offsets[0], offsets[-1]]] == [
        ("team34_intra", 4.30378),
        ("team34_cross", 4.30168),
        ("ref", 4.28906),
        ("ja250", -1.38316),
        ("ja427", 1.42281),
    ]


def test_a_few_real_reviews_agree_better_with_an_independent_panel_once_calibrated(data):
    rng = np.random.default_rng(6)
    truth = Mean().fit(board(*zip(*read(data / "speech-ja.csv"), strict=True))).rating
    heard = defaultdict(dict)
    for item, reviewer, score in read(data / "speech-en.csv"):
        heard[item][reviewer] = score
    listeners = sorted(set().union(*heard.values()))
    taus = []
    for _ in range(200):
        panel = rng.choice(listeners, 20, replace=False).tolist()
        rows = [
            (item, reviewer, scores[reviewer])
            for item, scores in heard.items()
            for reviewer in rng.permutation([name for name in panel if name in scores])[:3]
        ]
        reviews = board(*zip(*rows, strict=True))
        taus.append([tau(rng, method.fit(reviews).rating, truth) for method in (Mean(), ZScore(), FIXED, Calibrated())])
    assert np.mean(taus, axis=0) == pytest.approx([0.669, 0.668, 0.689, 0.689], abs=0.012)


@given(stars, st.data())
def test_weights_give_the_weighted_least_squares_solution(reviews, data):
    weight = data.draw(st.lists(st.floats(0.01, 100), min_size=len(reviews.score), max_size=len(reviews.score)))
    reviews = reviews._replace(weight=np.array(weight))
    assert effects(FIXED.fit(reviews)) == pytest.approx(dense_fit(reviews, 0.5, 5), abs=1e-8)


def test_learned_priors_do_not_depend_on_the_unit_of_the_weights():
    rng = np.random.default_rng(7)
    reviews, _ = simulate(rng, *assign(rng, 30, 12, 3), offsets=1)
    weight = rng.uniform(1, 5, 90)
    small, large = (effects(Calibrated().fit(reviews._replace(weight=unit * weight))) for unit in (1, 100))
    assert small == pytest.approx(large)


@given(methods, stars, st.lists(st.sampled_from([1e-300, 1e-6, 1, 1e15]), min_size=48, max_size=48))
def test_any_priors_and_weights_give_finite_intervals_around_the_rating(method, reviews, weight):
    fit = method.fit(reviews._replace(weight=np.array(weight[: len(reviews.score)])))
    assert np.isfinite([fit.rating, *fit.fields.values()]).all()
    assert (fit.fields.get("low", -np.inf) <= fit.rating).all()


@pytest.mark.parametrize(
    ("items", "reviewers", "each", "offsets", "noise", "weighted", "boards"),
    [
        (200, 100, 3, 0.3, 0.5, False, 50),
        (200, 100, 3, 2, 0.5, False, 50),
        (200, 100, 3, 1, 1, True, 50),
        (3000, 1000, 4, 1, 1, False, 2),
        (50, 10, 3, 1, 0.7, False, 400),
    ],
)
def test_the_intervals_cover_the_truth_95_times_in_100(items, reviewers, each, offsets, noise, weighted, boards):
    rng, covered = np.random.default_rng(8), []
    for _ in range(boards):
        weight = rng.choice([0.25, 1, 4], items * each) if weighted else np.ones(items * each)
        reviews, truth = simulate(rng, *assign(rng, items, reviewers, each), offsets, noise / np.sqrt(weight))
        fields = Calibrated().fit(reviews._replace(weight=weight)).fields
        covered.append((fields["low"] <= truth) & (truth <= fields["high"]))
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize(
    ("items", "reviewers", "expected"),
    [
        ("aabb", "XYXY", []),
        ("aaabb", "WXYYZ", ["one review (3 of 4)"]),
        ("abcd", "XXYY", ["2 groups"]),
        ("abc", "XYZ", ["one review (3 of 3)", "3 groups"]),
    ],
)
def test_says_when_calibration_has_nothing_to_stand_on(items, reviewers, expected):
    warnings = Calibrated().fit(board(items, reviewers, range(len(items)))).facts.get("warnings", [])
    assert len(warnings) == len(expected)
    assert all(words in warning for words, warning in zip(expected, warnings, strict=True))
