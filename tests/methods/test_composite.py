import csv
import json

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rankstream.methods.composite import Composite
from rankstream.methods.scores import Features

NAN = float("nan")
DAY = 86400
TEXTBOOK = [19, 22, 24, 20, 23, 19, 21, 24, 24, 23]


def fit(values, age=0, **settings):
    values = {name: np.array(values[name], float) for name in sorted(values)}
    ages = np.zeros(len(next(iter(values.values())))) + age
    return msgspec.convert(settings, Composite).fit(Features(values, ages))


def test_bmi_is_one_formula():
    assert fit({"mass": [68.0], "height": [1.727]}, formula="mass / height^2").rating == pytest.approx(22.8, abs=0.01)


def test_z_scores_are_the_textbooks():
    assert fit({"b": TEXTBOOK}, normalise="zscore").rating[:3] == pytest.approx([-1.51, 0.05, 1.09], abs=0.005)


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("none", TEXTBOOK),
        ("log-zscore", stats.zscore(np.log(TEXTBOOK))),
        ("percentile", stats.percentileofscore(TEXTBOOK, TEXTBOOK, "mean")),
        ("normal", stats.norm.ppf(stats.percentileofscore(TEXTBOOK, TEXTBOOK, "mean") / 100)),
    ],
)
def test_each_normalisation_agrees_with_scipy(how, expected):
    assert fit({"b": TEXTBOOK}, normalise=how).rating == pytest.approx(expected)


def test_the_log_of_counts_takes_zero():
    assert fit({"hits": [0, 9, 99]}, normalise="log-zscore").rating == pytest.approx(stats.zscore([0, 1, 2]))


def test_features_are_summed_as_z_scores_and_a_constant_adds_nothing():
    a, b = [1, 2, 9], [500, 100, 300]
    assert fit({"a": a, "b": b, "c": [0.1] * 3}).rating == pytest.approx(stats.zscore(a) + stats.zscore(b))


def test_the_shares_are_the_signed_terms_of_the_sum():
    values = {"exam": [70, 90], "absences": [1, 3], "shoe": [44, 38]}
    result = fit(values, coefficients={"exam": 0.5, "absences": -2}, normalise={"exam": "none"})
    assert {name: share.tolist() for name, share in result.fields.items()} == {
        "shares.absences": [2, -2],
        "shares.exam": [35, 45],
    }
    assert result.rating.tolist() == [37, 43]


def test_a_derived_feature_stands_in_for_those_that_it_reads():
    values = {"goals": [6, 2], "games": [3, 4], "assists": [1, 5]}
    result = fit(values, derived={"rate": "goals / games", "twice": "2 * rate"}, normalise="none")
    assert result.facts["coefficients"] == {"assists": 1, "twice": 1}
    assert result.rating.tolist() == [5, 6]


@pytest.mark.parametrize(("order", "key"), [("descending", [0, 3, 2, 1, 1, 4]), ("ascending", [4, 2, 1, 0, 0, 3])])
def test_tie_breakers_part_only_equal_ratings(order, key):
    values = {"points": [9, 5, 5, 5, 5, 5], "goals": [0, 1, 2, 2, 2, NAN], "cards": [9, 0, 4, 3, 3, 0]}
    result = fit(values, tie_breakers=["goals", "-cards"], order=order)
    assert (result.rating.tolist(), result.key.tolist()) == (values["points"], key)


def test_the_same_marks_in_other_subjects_tie_exactly():
    assert len(set(fit({"a": [0.1, 0.3], "b": [0.2, 0.2], "c": [0.3, 0.1]}, normalise="none").rating)) == 1


def test_a_score_halves_with_each_half_life():
    result = fit({"value": [80, 80, 80]}, age=np.array([0, 7, 21]) * DAY, half_life_days=7)
    assert (result.rating.tolist(), result.fields["decay"].tolist()) == ([80, 40, 10], [0, -40, -70])


@pytest.mark.parametrize(("order", "expected"), [("descending", [-4, -3, 1]), ("ascending", [1, 2, 6])])
def test_age_never_helps(order, expected):
    assert fit({"value": [-4, -2, 6]}, age=DAY, half_life_days=1, order=order).rating.tolist() == expected


@pytest.mark.parametrize(("missing", "share"), [("mean", -20), ("worst", -30)])
def test_a_missing_value_is_filled_in_and_counted(missing, share):
    values = {"a": [1, 2, 3], "b": [10, NAN, 30]}
    result = fit(values, coefficients={"a": 1, "b": -1}, normalise="none", missing=missing)
    assert (result.rating[1], result.fields["missing"].tolist()) == (2 + share, [0, 1, 0])


def test_an_entry_with_nothing_to_go_by_comes_last():
    result = fit({"mass": [60, 70, 80, 90], "height": [2, 0, NAN, 2]}, formula="mass / height^2")
    assert (result.rating.tolist(), result.key.tolist()) == ([15, 15, 15, 22.5], [1, 2, 2, 0])


def test_a_feature_that_nobody_has_is_named():
    assert fit({"mass": [60]}, formula="mas * 2").facts["warnings"] == ["No entry has the feature 'mas'."]


def test_weights_fitted_to_real_skaters_recover_the_official_total(data):
    with (data / "skating-scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    values = {name: [float(row[name]) for row in rows] for name in rows[0] if name != "skater"}
    result = fit(values, gold="total_segment_score")
    # The rules: elements, less deductions, plus 0.8 of each component, each rounded to a hundredth.
    official = dict.fromkeys(result.facts["coefficients"], 0.8) | {"total_element_score": 1, "total_deductions": -1}
    assert result.facts["coefficients"] == pytest.approx(official, abs=0.03)
    assert result.rating == pytest.approx(values["total_segment_score"], abs=0.02)


def test_weights_fitted_on_some_entries_score_the_rest_whatever_the_units():
    a, b = np.random.default_rng(0).normal(size=(2, 20))
    truth = 3 * a - b + 7
    result = fit({"a": a * 1e12, "b": b * 1e-9, "gold": np.where(np.arange(20) < 6, truth, NAN)}, gold="gold")
    assert result.rating == pytest.approx(truth)
    assert result.facts["explained"] == pytest.approx(1)


def test_too_little_gold_is_reported():
    assert "Too few" in fit({"a": [1, 2], "b": [4, 3], "gold": [1, NAN]}, gold="gold").facts["warnings"][0]


@pytest.mark.parametrize("factors", [1, 2])
def test_factors_are_the_leading_eigenvectors_of_the_correlations(factors):
    rng = np.random.default_rng(1)
    table = rng.normal(size=(4, 2)) @ rng.normal(size=(2, 50)) + rng.normal(0, 0.3, (4, 50))
    variance, axes = (each[..., -factors:] for each in np.linalg.eigh(np.corrcoef(table)))
    weights = axes * np.sign(axes.sum(axis=0)) @ variance / variance.sum()
    result = fit(dict(zip("abcd", table, strict=True)), factors=factors)
    assert result.rating == pytest.approx(weights @ stats.zscore(table, axis=1))
    assert result.facts["explained"] == pytest.approx(variance.sum() / 4)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 + x^2 * 2", 19),
        ("-x ** 2", -9),
        ("max(x, 'a^b c') + min(x, 1) + abs(-x)", 8),
        ("log(exp(x)) + log10(100) + sqrt('a^b c')", 7),
        ("10 * (x >= 3) - (x < 3)", 10),
        (" zscore(x) + normal(x)\n + percentile(x)", 50),
    ],
)
def test_formulas_are_arithmetic(formula, expected):
    assert fit({"x": [3], "a^b c": [4]}, formula=formula).rating == pytest.approx(expected)


@pytest.mark.parametrize("formula", ["9^9^9^9^9", "x / 0", "log(-x)", "exp(1e9)", "y > 0", "y^0"])
def test_a_formula_with_no_finite_value_is_a_missing_value(formula):
    assert fit({"x": [3], "y": [NAN]}, formula=formula).fields["missing"] == 1


@pytest.mark.parametrize(
    "formula",
    [
        *["", "x +", "two words", "x.real", "x[0]", "[x]", "print(x)", "log(x, 2)", "lambda: 1", "1 << 99", "1j", "\0"],
        *["9" * 400, "-" * 1999 + "x", "(" * 900 + "x" + ")" * 900, "x+" * 999 + "x", "x" * 2001],
    ],
    ids=lambda formula: ascii(formula[:12]),
)
def test_anything_but_a_short_formula_is_refused_when_the_settings_load(formula):
    for settings in {"formula": formula}, {"derived": {"d": formula}}, {"tie_breakers": [formula]}:
        with pytest.raises(msgspec.ValidationError, match="formula"):
            msgspec.convert(settings, Composite)


def test_two_sources_of_weights_are_refused():
    with pytest.raises(msgspec.ValidationError, match="only one of gold and factors"):
        msgspec.convert({"gold": "g", "factors": 1}, Composite)


@given(
    st.lists(st.tuples(*[st.floats(-1e15, 1e15) | st.just(NAN)] * 3), min_size=1, max_size=6),
    st.sampled_from([{}, {"gold": "c"}, {"factors": 5}, {"formula": "a^b / c"}, {"tie_breakers": ["a", "b", "c"]}]),
    st.sampled_from([None, "none", "zscore", "log-zscore", "percentile", "normal"]),
)
def test_any_table_gives_finite_ratings_and_plain_facts(rows, settings, normalise):
    result = fit(dict(zip("abc", zip(*rows, strict=True), strict=True)), normalise=normalise, **settings)
    assert np.isfinite([result.rating, *result.fields.values()]).all()
    json.dumps(result.facts, allow_nan=False)
