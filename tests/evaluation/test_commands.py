import json
import math
import sys
import tomllib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from bench.leagues import League, late_loss, rated
from rankstream.evaluation.scoring import score
from rankstream.methods.skill import Skill

JSON = "--format", "json"
UPSET = math.log(1 + 10 ** (32 / 400))  # the loss of the second match, if the first's winner loses it


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def win(winner, loser, day, **more):
    return {"winner": winner, "loser": loser, "time": f"2020-{day}", **more}


def league(**more):
    matches, _ = League(20, 200, home=0.5).play()
    rows = zip(matches.player.reshape(-1, 2).tolist(), matches.result.tolist(), strict=True)
    return [
        {"a": a, "b": b, "result": won, "home": True, "time": 1e9 + at} | more for at, ((a, b), won) in enumerate(rows)
    ]


def losses(run, *arguments, **files):
    return {each["method"]: each["log_loss"] for each in run("backtest", *arguments, *JSON, **files).records}


@pytest.mark.parametrize(
    ("file", "plain", "fitted", "goal"), [("football", 0.5807, 0.5622, 0.546), ("nfl", 0.6601, 0.6471, 0.625)]
)
def test_the_log_losses_on_real_sports(run, data, file, plain, fitted, goal):
    arguments = data / f"{file}.csv", "--method", "elo,skill"
    untuned, tuned = losses(run, *arguments), losses(run, *arguments, "--tune")
    assert (untuned["elo"], tuned["elo"]) == pytest.approx((plain, fitted), abs=1e-4)
    assert untuned["skill"] < fitted
    assert tuned["skill"] <= goal


def test_fivethirtyeights_forecast_scores_as_published(data):
    games = pl.read_csv(data / "nfl.csv", infer_schema_length=None).tail(8405)
    assert score(games["elo_prob1"].to_numpy(), games["result1"].to_numpy()).log_loss == pytest.approx(0.6282, abs=5e-5)


def test_each_match_is_predicted_before_it_is_rated(run):
    file = lines(win("x", "y", "01-01"), win("y", "x", "01-02"))
    chance = math.exp(-UPSET)
    assert run("backtest", "f", "--method", "elo", *JSON, f=file).records == [
        {
            "method": "elo",
            "events": 1,
            "log_loss": pytest.approx(UPSET),
            "brier": pytest.approx((1 - chance) ** 2),
            "accuracy": 0,
        }
    ]


def test_no_method_sees_the_future(run):
    strangers = lines(*(win(f"w{at}", f"l{at}", "01-01") for at in range(100)))
    found = losses(run, "f", "--from", 0, f=strangers)
    assert {"elo", "skill", "glicko2", "bradley-terry"} <= set(found)
    assert found == pytest.approx(dict.fromkeys(found, math.log(2)))


def test_duplicates_voids_and_starting_ratings_count_as_on_a_board(run):
    first, void = win("x", "y", "01-01", id="m1"), {"action": "void", "event": "m0"}
    file = lines(win("y", "x", "01-02"), first, first, win("x", "y", "01-01", id="m0"), void)
    assert losses(run, "f", "--method", "elo", f=file) == {"elo": pytest.approx(UPSET)}
    file = lines({"action": "start", "entry": "x", "rating": 1532}, win("y", "x", "01-02"))
    assert losses(run, "f", "--method", "elo", f=file) == {"elo": pytest.approx(UPSET)}


def test_a_new_season_starts_every_method_afresh(run):
    file = lines(win("x", "y", "01-01"), win("x", "y", "02-01"))
    arguments = "f", "--method", "elo,skill,bradley-terry"
    assert max(losses(run, *arguments, f=file).values()) < 0.65
    assert list(losses(run, *arguments, "--set", "seasons=monthly").values()) == pytest.approx([math.log(2)] * 3)


def test_races_listed_in_order_of_finish_score_as_if_listed_at_random(run):
    matches, _ = League(80, 800, teams=8).play()
    finishes = np.take_along_axis(matches.player.reshape(-1, 8), matches.place.reshape(-1, 8).argsort(1), 1)
    races = (
        {"teams": row, "places": [*range(8)], "time": int(time) // 10**6}
        for row, time in zip(finishes.tolist(), matches.time, strict=True)
    )
    expected = late_loss(rated(Skill(), matches)[1].chance, matches)
    assert losses(run, "f", "--method", "skill", f=lines(*races))["skill"] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("method", ["elo", "bradley-terry"])
def test_tuning_sees_only_the_first_part(run, method):
    events = league()
    turned = events[:500] + [event | {"result": 1 - event["result"]} for event in events[500:]]
    one, other = (run("tune", "f", "--method", method, *JSON, f=lines(*each)).records[0] for each in (events, turned))
    assert one["settings"] == other["settings"]
    assert one["log_loss"] < other["log_loss"]


def test_what_tune_prints_gives_the_loss_that_it_reports(run):
    done = run("tune", "f", "--set", "k=10", "--set", "k_schedule=[{first=5, k=40}]", f=lines(*league(board='a "b"')))
    assert "tuning skill" in done.err
    section = tomllib.loads(done.out)["boards"]['a "b"']
    (loss,) = losses(run, "f", "--config", "c", "--method", section["method"], c=done.out).values()
    assert f"Log loss {loss:.4f} " in done.out


def test_a_setting_that_is_given_is_not_tuned(run):
    done = run(
        "tune", "f", "--method", "elo", "--set", "k=10", "--set", "k_schedule=[{first=5, k=40}]", f=lines(*league())
    )
    section = tomllib.loads(done.out)["boards"]["matches"]
    assert section.pop("home_advantage") == pytest.approx(87, abs=40)
    assert section == {"method": "elo", "k": 10, "k_schedule": [{"first": 5, "k": 40}]}


def test_several_boards_are_scored_apart(run):
    file = lines(*(win("x", "y", "01-01", board=board) for board in "ab"))
    assert [each["board"] for each in run("backtest", "f", "--method", "elo", *JSON, f=file).records] == ["a", "b"]


def test_the_plot_has_a_curve_for_each_method(run):
    assert run("backtest", "f", "--method", "elo,skill", "--plot", "p.svg", f=lines(*league())).status == 0
    assert all(f"{method} (log loss" in Path("p.svg").read_text() for method in ("elo", "skill"))


def test_a_plot_without_matplotlib_names_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert "rankstream[plot]" in run("backtest", "f", "--plot", "p.png", f=lines(*league())).err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--method", "pagerank"], "expected one that predicts"),
        (["--method", "skill", "--set", "k=3"], "k is not a setting of the method skill"),
        (["--from", "1"], "--from"),
        (["--tune"], "nothing to tune on"),
        (["--plot", "p.doc"], "such as .png"),
        (["--plot", "missing/p.png"], "missing/p.png"),
    ],
)
def test_a_refusal_names_its_cause(run, flags, cause):
    done = run("backtest", "f", *flags, f=lines(win("x", "y", "01-01")))
    assert done.status == 2
    assert cause in done.err


def test_a_file_of_reviews_is_refused(run):
    done = run("backtest", "f", f="item,reviewer,score\np,r,3\n")
    assert done.status == 2
    assert "matches" in done.err
