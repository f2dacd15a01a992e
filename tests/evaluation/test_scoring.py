import numpy as np
import pytest
from sklearn import metrics

from rankstream.evaluation.scoring import calibration, score


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    chance = random.random(1000)
    won = 1.0 * (random.random(1000) < chance)
    peer = (
        metrics.log_loss(won, chance),
        metrics.brier_score_loss(won, chance),
        metrics.accuracy_score(won, chance > 0.5),
    )
    assert score(chance, won) == pytest.approx((1000, *peer))


def test_a_draw_is_half_a_win_and_does_not_count_toward_accuracy():
    assert score(np.array([0.8]), np.array([0.5])) == (1, pytest.approx(-np.log(0.4)), pytest.approx(0.09), None)


def test_an_even_chance_is_half_right():
    assert score(np.array([0.5]), np.array([1.0])).accuracy == 0.5


def test_an_impossible_upset_has_a_finite_loss():
    assert np.isfinite(score(np.array([0.0, 1.0]), np.array([1.0, 0.0])).log_loss)


def test_true_chances_are_calibrated_even_when_the_winner_is_always_listed_first():
    random = np.random.default_rng(0)
    chance = random.random(100_000)
    winners = np.where(random.random(len(chance)) < chance, chance, 1 - chance)
    predicted, observed, error = calibration(winners, np.ones(len(chance)))
    assert np.all(np.abs(predicted - observed) < 3 * error)
    assert error.max() < 0.006
