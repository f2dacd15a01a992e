import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from rankstream.evaluation.tuning import search

RANGES = {"slope": (0.01, 100.0), "lift": (-5.0, 5.0)}


def found(count, ranges):
    random = np.random.default_rng(0)
    lead = random.normal(size=count)
    won = 1.0 * (random.logistic(size=count) < 3 * lead - 1)

    def forecast(keys):
        return 1 / (1 + np.exp(-keys["slope"] * lead - keys["lift"]))

    return search(forecast, won, {"slope": 0.2, "lift": 0}, ranges), lead, won


def test_finds_the_coefficients_of_a_logistic_regression():
    best, lead, won = found(50_000, RANGES)
    peer = LogisticRegression(C=1e9, tol=1e-8).fit(lead[:, None], won)
    assert best == pytest.approx({"slope": peer.coef_[0, 0], "lift": peer.intercept_[0]}, abs=0.01)


def test_stays_within_the_ranges():
    assert found(5000, RANGES | {"slope": (0.01, 1.0)})[0]["slope"] == 1
