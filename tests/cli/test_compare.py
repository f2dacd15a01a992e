import numpy as np
import pytest
from scipy import stats

RANKING = "rank,id\n1,ann\n2,bob\n3,cy\n4,dee\n5,eve\n"
PROXY = "who;price\nann;9,5\nbob;1,5\ncy;7\ndee;3\neve;NA\nzed;4\n"


def test_a_ranking_is_compared_with_a_proxy_on_the_entries_that_both_have(run):
    result = run("compare", "a", "b", "--format", "json", "--limit", 1, a=RANKING, b=PROXY)
    # Ranks 1 2 3 4 against 1 4 2 3: squared differences of 6 in all, and two of six pairs reversed.
    assert result.records == [
        {
            "entries": 4,
            "spearman": pytest.approx(1 - 6 * 6 / (4 * 15)),
            "kendall": pytest.approx((4 - 2) / 6),
            "differences": [{"id": "bob", "rank_a": 2, "rank_b": 4, "change": -2}],
        }
    ]
    assert "4 entries in both, 1 only in a, 1 only in b" in result.err


def test_two_columns_with_ties_agree_with_scipy(run):
    x, y = np.random.default_rng(0).integers(6, size=(2, 40))
    table = "name,x,y\n" + "".join(f"e{at},{x[at]},{y[at]}\n" for at in range(40))
    (record,) = run("compare", "t", "t", "--by", "x", "--by", "y", "--format", "json", t=table).records
    assert record["spearman"] == pytest.approx(stats.spearmanr(x, y).statistic)
    assert record["kendall"] == pytest.approx(stats.kendalltau(x, y).statistic)


def test_reads_what_rate_prints(run):
    games = "board,winner,loser\nx,ann,bob\nx,ann,cy\nx,bob,cy\ny,cy,ann\n"
    as_csv, as_json = (run("rate", "games", "--format", format, games=games).out for format in ("csv", "json"))
    assert run("compare", "a", "b", "--board", "x", a=as_csv, b=as_json).out.startswith(
        "Spearman 1.0000, Kendall 1.0000"
    )
    assert "--board" in run("compare", "a", "b").err


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", [], "b: it has no entries"),
        ("id,score\nann,1\nbob,two\n", [], 'b line 3: score is "two"; expected a number'),
        ("id,score\n,1\n", [], "b line 2: id"),
        ("id,x,y\nann,1,2\n", [], "--by HEADER"),
        (RANKING, ["--by", "rank", "--by", "cost"], 'no column "cost"'),
        ("id,score\nann,1\nbob,1\n", [], "b: all the entries tie"),
        ("id,score\nx,1\ny,2\n", [], "fewer than two entries"),
        ('{"entries": 7}', [], "b line 1: this is neither"),
    ],
)
def test_a_file_that_cannot_be_compared_is_refused_with_its_cause(run, text, flags, cause):
    result = run("compare", "a", "b", *flags, a=RANKING, b=text)
    assert result.status == 2
    assert cause in result.err


@pytest.mark.parametrize("above", ["Final table\n\n", "sep=,\n", "Exported,2026-05-01\nSeason 3\n"])
def test_lines_above_the_header_are_passed_over(run, above):
    (record,) = run("compare", "a", "b", "--format", "json", a=RANKING, b=above + RANKING).records
    assert (record["entries"], record["kendall"]) == (5, pytest.approx(1))
