import csv
import gzip
import io
import sys

import pytest
from pytest import approx

JSON = ("--format", "json")
ONE_WIN = "winner,loser\nann,bob\n"
PAIRS = "id,item_a,reviewer_a,score_a,item_b,reviewer_b,score_b\n" + "".join(
    f"q{n},p{n},r,1,o{n},s,2\n" for n in range(60)
)


def test_football_gives_the_reference_ratings(run, data):
    result = run("rate", data / "football.csv", "--limit", 3, *JSON)
    assert result.ratings == approx({"Spain": 2112.0645, "Argentina": 2083.3120, "France": 2011.1881}, abs=1e-4)
    assert (result.records[0]["size"], result.records[0]["events"]) == (337, 49_520)


def test_speech_gives_the_reference_ratings_and_offsets(run, data):
    command = ("rate", data / "speech-ja.csv", "--set", "item_prior=0.5", "--set", "reviewer_prior=5", *JSON)
    expected = {"team34_intra": 4.30378, "team34_cross": 4.30168, "ref": 4.28906}
    assert run(*command, "--limit", 3).ratings == approx(expected, abs=1e-5)
    offsets = sorted((each["offset"], each["id"]) for each in run(*command, "--show", "reviewers").records)
    assert [offsets[0], offsets[-1]] == [(approx(-1.38316, abs=1e-5), "ja250"), (approx(1.42281, abs=1e-5), "ja427")]


def test_an_id_that_repeats_stops_with_the_flag_that_ignores_it(run, data):
    result = run("rate", data / "llm-votes.csv")
    assert (result.status, result.out) == (2, "")
    assert 'llm-votes.csv line 3: id "0" repeats with different content' in result.err
    assert "--column id= " in result.err
    (board,) = run("rate", data / "llm-votes.csv", "--column", "id=", *JSON).records
    assert (board["events"], board["size"]) == (8_931, 59)


def test_the_table_lines_up_wide_characters(run):
    assert run("rate", "f", "--board", "club", f="date,winner,loser\n2024-01-31,東京,bob\n").out.splitlines() == [
        "club: elo, 1 event, 2 entries, as of 2024-01-31",
        "rank  id    rating  count  wins  draws  losses",
        "   1  東京  1516.0      1     1      0       0",
        "   2  bob   1484.0      1     0      0       1",
    ]


def test_standard_input_may_be_gzipped(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(ONE_WIN.encode()))))
    assert run("rate", "-", *JSON).ratings == {"ann": 1516, "bob": 1484}


def test_undated_files_are_rated_in_the_order_given(run):
    ratings = run("rate", "f", "g", *JSON, f=ONE_WIN, g='{"winner":"bob","loser":"ann"}').ratings
    assert ratings == approx({"ann": 1498.53, "bob": 1501.47}, abs=0.01)


def test_flags_beat_the_settings_file(run):
    command = ("rate", "f", "--config", "c", *JSON)
    assert run(*command, f=ONE_WIN, c="[boards.matches]\nk = 10").ratings["ann"] == 1505
    assert run(*command, "--set", "k=20").ratings["ann"] == 1510
    assert run("rate", "f", "--method", "mean", *JSON, f="item,reviewer,score\np,r,2\np,s,5").ratings == {"p": 3.5}


def test_the_summary_accounts_for_every_row(run):
    rows = (
        "id,revision,a,b,score_a,score_b\n1,0,x,y,1,0\n1,0,x,y,1,0\n1,1,x,y,0,1\n2,0,x,y,two,0\n3,0,x,y,,\n1,1,x,z,0,1"
    )
    stopped = run("rate", "f", f=rows)
    assert (stopped.status, stopped.out) == (2, "")
    assert (
        stopped.err
        == 'rankstream: f line 5: score_a is "two"; expected a number (2 rows are bad; --skip-bad skips them)\n'
    )
    result = run("rate", "f", "--skip-bad", *JSON)
    assert result.ratings == {"y": 1516, "x": 1484}
    assert result.err.splitlines()[-1] == "6 rows read, 1 duplicate, 1 replaced, 3 skipped (2 bad, 1 not yet played)"


def test_a_dated_file_given_twice_counts_once(run):
    result = run("rate", "f", "f", *JSON, f="date,winner,loser\n2024-01-31,ann,bob\n")
    assert result.ratings == {"ann": 1516, "bob": 1484}
    assert "2 rows read, 1 duplicate" in result.err


def test_verdicts_use_seed_zero_unless_another_is_set(run):
    command = ("rate", "f", "--show", "verdicts", *JSON)
    verdicts = run(*command, f=PAIRS).records
    assert len(verdicts) == 60
    assert all(each["probability"] == (0.75 if each["winner"][0] == "o" else 0.25) for each in verdicts)
    assert verdicts == run(*command, "--set", "seed=0").records
    assert verdicts != run(*command, "--config", "c", c='[boards."*"]\nseed = 1').records


def test_a_cut_leaderboard_says_so(run):
    rows = "winner,loser\n" + "".join(f"w{n},l{n}\n" for n in range(60))
    cut = run("rate", "f", "--format", "csv", f=rows)
    assert (len(cut.out.splitlines()), "--limit 0" in cut.err) == (101, True)
    assert len(run("rate", "f", "--limit", 0, *JSON).ratings) == 120


def test_names_stay_plain_text(run):
    rows = "winner,loser\n=1+1,<b>x</b>\n[red]x,\x1b[2Jy\n@z,-7\n"
    table = run("rate", "f", f=rows).out
    assert all(name in table for name in ("=1+1", "<b>x</b>", "[red]x", r"\x1b[2Jy"))
    assert "\x1b" not in table
    cells = {row["id"] for row in csv.DictReader(io.StringIO(run("rate", "f", "--format", "csv").out))}
    assert cells == {"'=1+1", "<b>x</b>", "[red]x", "\x1b[2Jy", "'@z", "-7"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "absent.csv: No such file"),
        (["f", "--set", "kk=3"], "did you mean k?"),
        (["f", "--set", "k"], "expected KEY=VALUE"),
        (["f", "--column", "player=x"], "the field must be one of"),
        (["f", "--method", "mean"], "not for matches"),
        (["f", "--limit", "-1"], "limit"),
        (["f", "--board", ""], "--board must be"),
        (["f", "--encoding", "klingon"], "not a known text encoding"),
        (["f", "--format", "xml"], "xml"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(run, arguments, cause):
    result = run("rate", *arguments, f=ONE_WIN)
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert cause in result.err


@pytest.mark.parametrize(("header", "cell"), [("weight", "66"), ("weight", "welter"), ("played", "12")])
def test_a_column_that_may_be_a_boxers_own_is_ignored_with_a_note(run, header, cell):
    result = run("rate", "f", "--format", "csv", f=f"winner,loser,{header}\nann,bob,{cell}\n")
    assert result.out == run("rate", "f", "--format", "csv", f="winner,loser\nann,bob\n").out
    assert f"{header} is ignored" in result.err


def test_a_weight_counts_when_its_column_is_named(run):
    flags = "--format", "csv", "--column", "weight=weight", "--set", "k=10"
    assert "ann,1515" in run("rate", "f", *flags, f="winner,loser,weight\nann,bob,3\n").out


def test_an_undated_season_has_no_place_in_a_file(run):
    result = run("rate", "f", f='{"winner":"a","loser":"b"}\n{"action":"season","name":"two"}\n')
    assert (result.status, "line 2: a season or an adjustment needs a time" in result.err) == (2, True)
