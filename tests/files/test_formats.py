import gzip
import io
import json
from datetime import UTC, date, datetime

import polars as pl
import pytest

from rankstream.errors import BadInput

ROWS = [
    {"time": "2024-01-31", "a": "Zoë", "b": "007", "score_a": 2.5, "score_b": 1},
    {"time": "2024-02-01", "a": "NA", "b": "null", "score_a": 0, "score_b": 0},
]
CSV = "time,a,b,score_a,score_b\n2024-01-31,Zoë,007,2.5,1\n2024-02-01,NA,null,0,0\n"
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def parquet(rows):
    buffer = io.BytesIO()
    pl.DataFrame(rows).write_parquet(buffer)
    return buffer.getvalue()


FORMS = {
    "csv": CSV,
    "tabs": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "semicolons and decimal commas": CSV.replace(",", ";").replace("2.5", "2,5"),
    "spaces after commas": CSV.replace(",", ", ").replace("007", '"007"'),
    "windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old mac": CSV.replace("\n", "\r"),
    "decomposed accents": CSV.replace("ë", "e\u0308"),
    "capitals": CSV.replace("time,a,b,score_a,score_b", "TIME,A,B,Score A ,Score B"),
    "title": 'Club results, "2024\n\n' + CSV,
    "empty rows": CSV.replace("1\n", "1\n\n  \n,,,,\n"),
    "trailing separators": CSV.replace("\n", ",\n"),
    "header again": CSV.replace("1\n", "1\ntime,a,b,score_a,score_b\n"),
    "gzip": gzip.compress(CSV.encode()),
    "json lines": LINES,
    "json lines, other keys": LINES.replace('"time"', '"Date"').replace('"a"', '"team1"').replace('"b"', '"team2"'),
    "json array": json.dumps(ROWS, indent=2),
    "parquet": parquet(ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_events_with_the_same_ids(read, form):
    found = read(FORMS[form], name="no-suffix")
    assert found.of("time", "sequence", "a", "b", "result", "score_a") == [
        ("2024-01-31T00:00:00Z", 1, "Zoë", "007", "a", 2.5),
        ("2024-02-01T00:00:00Z", 2, "NA", "null", "draw", 0),
    ]
    assert found.events == read(CSV).events


def test_parquet_keeps_its_types(read):
    moment = datetime(2024, 1, 31, 10, 30, tzinfo=UTC)
    rows = [{"time": moment, "a": ["x", "y"], "b": 2**60 + 1, "result": 0.25, "home": True}]
    assert read(parquet(rows)).of("time", "a", "b", "result", "home") == [
        ("2024-01-31T10:30:00Z", ["x", "y"], [str(2**60 + 1)], 0.25, True)
    ]
    race = [{"date": date(2024, 1, 31), "teams": [["x"], ["y", "z"], ["w"]], "places": [2, 1, 3]}]
    assert read(parquet(race)).of("teams", "places") == [([["x"], ["y", "z"], ["w"]], [2, 1, 3])]


def test_an_arena_dump_is_read_past_its_conversations(read):
    votes = [
        {"model_a": "R+", "model_b": 'é"', "winner": winner, "tstamp": 1700000000.5, "talk": [{"a": "hi"}]}
        for winner in ("model_a", "model_b", "tie (bothbad)")
    ]
    assert read(json.dumps(votes)).of("a", "b", "result", "time") == [
        ("R+", 'é"', result, "2023-11-14T22:13:20.5Z") for result in ("a", "b", "draw")
    ]


@pytest.mark.parametrize("columns", [{}, {"id": ""}])
def test_one_file_may_mix_types(read, columns):
    events = [
        {"a": "x", "b": "y", "result": "a"},
        {"winner": "y", "loser": "z"},
        {"item": "p", "reviewer": "r", "score": 3},
        {"action": "ban", "entry": "x"},
    ]
    found = read("\n".join(map(json.dumps, events)), columns=columns)
    assert found.of("type", "sequence") == [("match", 1), ("match", 2), ("review", 3), ("command", 4)]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            'Title\n\na,b,score_a,score_b,note\nx,y,1,0,"two\nlines"\n\nx,y,two,0,\n',
            'line 7: score_a is "two"; expected a number',
        ),
        ("a,b,result\n\nx,x,a\n", 'line 3: "x" plays against itself'),
        ("item,reviewer,score\np,r,6,5\n", "line 2: the row has more cells than the header's 3"),
        ("item,reviewer,score\np,r,\n", "line 2: score is missing"),
        ("item,reviewer,score\np,r,1e999\n", "line 2: score is inf"),
        ('{"winner":"x","loser":"y"}\n\n{"winner":\n', "line 3: JSON is malformed"),
        ('{"left":"x","right":"y","winner":"x"}\n\n{"left"}\n', "line 3: JSON is malformed"),
        ('[\n {"winner":"x",\n "loser":"y"},\n {"winner":"x"}\n]', "line 4: loser is missing"),
        ('[{"winner":"x","loser":"y"},{"winner":"x"}]', "item 2: loser is missing"),
        (parquet({"winner": ["x", "x"], "loser": ["y", None]}), "row 2: loser is missing"),
    ],
    ids=range(10),
)
def test_a_bad_row_is_named_by_its_place_in_the_file(read, text, fault):
    (found,) = read(text).faults
    assert found.startswith(f"f.csv {fault}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "f.csv: it is empty"),
        ('a,b,result\n"x",y,a\nx 5",y,a\nx,y,b\n', "f.csv line 3: a quote"),
        ('a,b,result\nx,y,a\n"x,y,a\nx,y,b\n', "f.csv line 3: a quote"),
        (CSV.encode("cp1252"), "f.csv line 2: it is not UTF-8 text.*--encoding"),
        (FORMS["gzip"][:30], "gzip data is damaged"),
        (FORMS["parquet"][:200], "Parquet data cannot be read"),
        ('[\n{"a": 1},\n]', "f.csv line 3: JSON is malformed"),
    ],
    ids=range(7),
)
def test_a_broken_file_stops_with_its_cause(read, text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def test_another_encoding_is_read_when_named(read):
    assert read(CSV.encode("utf-16"), encoding="utf-16").of("a") == ["Zoë", "NA"]


@pytest.mark.parametrize("text", ["a,b,result", "a,b,result\n", "[]"])
def test_a_file_without_rows_has_no_events(read, text):
    assert read(text)[:2] == ([], [])


def test_row_numbers_go_on_across_files(read):
    assert read(CSV, LINES, CSV).of("sequence") == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser,board,sequence\nx,y,matches,0\nx,y,,\n",
        '{"winner":"x","loser":"y","board":"matches","sequence":0}\n{"winner":"x","loser":"y","board":null}',
    ],
)
def test_defaults_leave_a_rows_own_board_and_sequence(read, text):
    found = read(text, board="club").of("board", "sequence")
    assert [(board, sequence or 0) for board, sequence in found] == [("matches", 0), ("club", 2)]


def test_only_dated_rows_are_the_same_events_in_another_file(read):
    undated = "winner,loser\nx,y\nx,y\n"
    assert len(set(read(CSV, CSV).of("id"))) == 2
    assert len(set(read(undated, undated).of("id"))) == 4
