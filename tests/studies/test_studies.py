"""Each study against figures that are known, to within twice its own 95% interval."""

from functools import cache
from math import log

import pytest

from rankstream import studies


@cache
def findings(study):
    return studies.run(study, {"ranking": 2500, "borda": 40, "calibration": 30}.get(study, 60_000)).estimates


def found(study, panel, x, series):
    (estimate,) = (each for each in findings(study) if panel in each.panel and (each.x, each.series) == (x, series))
    return estimate


@pytest.mark.parametrize(
    ("study", "panel", "x", "series", "exact"),
    [
        ("canonical", "", 0, "cardinal, ratio", 19 / 32),
        ("canonical", "", 0, "higher score", 1 / 2),
        ("canonical", "", -4, "higher score", 1),
        ("noise", "-size", 1, "cardinal, ratio", 57373 / 90720),
        ("ab", "1, 2", 4, "cardinal", 1031 / 1890),
        ("ab", "1, 2", 4, "sign", 1 / 2),
        ("ab", "1, 2", 4, "mean", 2 / 3),
        ("ab", "1, 2", 4, "median", 1 / 2),
        ("ab", "0, m", 4, "cardinal", 0.5884),
        ("ab", "0, m", 8, "cardinal", 0.6862),
        ("ab", "m-2", 4, "cardinal", 0.5307),
        ("ab", "m-2", 8, "cardinal", 0.5353),
        *[("ab", "m-2", m, baseline, 1 / 2) for m in (4, 8) for baseline in ("sign", "mean", "median")],
        ("ranking", "right", 3, "topological order", 2 / 3),
        ("ranking", "right", 3, "cardinal", 17 / 24),
        ("ranking", "right", 4, "topological order", 0.31667),
        ("ranking", "right", 4, "cardinal", 0.33773),
        ("calibration", "", 2, "calibrated", 0.797),
        ("calibration", "", 2, "mean", 0.444),
        ("calibration", "", 2, "zscore", 0.734),
        # The gap between two uniform values has density 2(1 - x), and w(x) = x / (1 + x).
        ("tradeoff", "", 1, "calibrated", 3 - 4 * log(2)),
    ],
)
def test_a_study_finds_the_known_figure(study, panel, x, series, exact):
    estimate = found(study, panel, x, series)
    assert estimate.error < 0.025
    assert estimate.mean == pytest.approx(exact, abs=2 * estimate.error)


@pytest.mark.parametrize("study", ["canonical", "noise"])
def test_the_estimator_always_beats_a_coin(study):
    assert min(each.mean - each.error for each in findings(study) if each.series == "cardinal, ratio") > 0.5


def test_a_larger_gamma_helps_calibrated_reviewers_and_in_the_end_costs_the_others_all():
    calibrated = [each.mean for each in findings("tradeoff") if each.series == "calibrated"]
    biased = [each.mean for each in findings("tradeoff") if each.series != "calibrated"]
    assert calibrated == sorted(calibrated)
    assert calibrated[-1] > 0.99
    assert max(biased) > 0.08
    assert max(abs(biased[0]), abs(biased[-1])) < 0.02


@pytest.mark.parametrize("weights", ["linear", "normal", "half-normal"])
def test_borda_recovers_the_order_less_well_as_voters_get_noisier(weights):
    quiet, middling, loud = (found("borda", "every", noise, weights).mean for noise in (0.25, 1, 4))
    assert 1 > quiet > 0.97 > middling > loud > 0.3
