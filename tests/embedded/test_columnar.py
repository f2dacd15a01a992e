import numpy as np
import pandas as pd
import polars as pl
import pytest

from bench.leagues import League
from rankstream import BadInput, Rater, rate_columns


@pytest.mark.parametrize("method", ["elo", "glicko2", "bradley-terry", "pagerank", "digraph"])
def test_columns_give_what_a_rater_gives(method):
    matches, _ = League(30, 40, points=2).play()
    columns = {
        "a": [f"é{player}" for player in matches.player[::2]],
        "b": [f"é{player}" for player in matches.player[1::2]],
        "score_a": matches.score_a,
        "score_b": matches.score_b,
        "home": np.resize([True, False], len(matches.result)),
        "weight": np.resize([1, 2, 0.5], len(matches.result)),
    }
    settings = {"method": method} | ({"margin": True, "home_advantage": 50} if method == "elo" else {})
    rater = Rater({"boards": {"matches": settings}})
    rater.add(pl.DataFrame(columns).rows(named=True))
    entries, table = rater.leaderboard("matches", 0).entries, rate_columns(**columns, settings=settings)
    assert dict(zip(table["id"], table["rating"], strict=True)) == pytest.approx(
        {each.id: each.rating for each in entries}
    )
    assert table["id"].tolist() == [each.id for each in entries]


@pytest.mark.parametrize("column", [list, tuple, np.array, pd.Series, pl.Series])
def test_any_kind_of_column_and_numbers_as_ids(column):
    table = rate_columns(column([7, 10]), column(["007", "9"]), column([1, 1]))
    assert (table["id"].tolist(), table["rating"].tolist()) == (["10", "7", "007", "9"], [1516, 1516, 1484, 1484])


def test_a_long_column_keeps_its_ids_and_its_row_numbers():
    a, b = [f"p{row // 2}" for row in range(40_000)], ["x"] * 40_000
    table = rate_columns(a, b, settings={"k": 2, "scale": 1e15})
    expected = dict.fromkeys(a, 1502) | {"x": 1500 - 40_000}
    assert dict(zip(table["id"], table["rating"].round(), strict=True)) == expected
    with pytest.raises(BadInput, match="row 39999"):
        rate_columns([*a[1:], None], b)


def test_no_matches_give_no_rows():
    assert len(rate_columns([], [], settings={"method": "bradley-terry"})["id"]) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"b": ["y"]}, "a has 2 rows and b has 1"),
        ({"b": ["y", "w"]}, "row 1: a player plays against itself"),
        ({"b": ["y", ""]}, "row 1: an id is empty"),
        ({"b": ["y", None]}, "row 1: b is neither"),
        ({"b": ["y", "z\0"]}, "NUL"),
        ({"b": "yz"}, "not one id"),
        ({"result": [1, np.nan]}, "row 1: result is not a number from 0 to 1"),
        ({"result": ["a", "b"]}, "result must hold numbers"),
        ({"result": [1]}, "a has 2 rows"),
        ({"score_a": [1, 2]}, "go together"),
        ({"settings": {"kk": 1}}, "did you mean"),
        ({"settings": {"method": "borda"}}, "expected one of elo"),
        ({"settings": {"min_count": 3}}, "use a Rater"),
    ],
)
def test_a_refusal_names_its_cause(arguments, cause):
    with pytest.raises(BadInput, match=cause):
        rate_columns(**{"a": ["x", "w"], "b": ["y", "z"]} | arguments)
