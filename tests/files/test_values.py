import pytest

from rankstream.errors import BadInput


def table(header, row, values):
    return "\n".join([header, *(row.format(value) for value in values)])


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("left,right,winner", ["left", "Right", "tie"]),
        ("left,right,winner", ["L", "R", "="]),
        ("model_a,model_b,winner", ["model_a", "Model B", "both_bad"]),
        ("white,black,winner", ["1-0", "0-1", "1/2-1/2"]),
        ("white,black,result", ["1 - 0", "0:1", "½-½"]),
        ("white,black,result", ["White wins", "black", "Draw."]),
        ("a,b,winner", ["ann", "bob", "draw"]),
        ("a,b,result", ["ann", "B", "0.5"]),
        ("a,b,result", ["1", "0.0", "1/2"]),
        ("a,b,result", ["Win", "Loss", "D"]),
        ("a,b,result", ["W", "L", "T"]),
        ("home,away,result", ["H", "A", "D"]),
        ("team1,team2,result", ["H", "A", "D"]),
        ("home,away,result", ["a", "b", "draw"]),
        ("home,away,result", ["1", "2", "X"]),
        ("player1,player2,winner", ["1", "2", "draw"]),
    ],
)
def test_an_outcome_gives_the_side_that_it_names(read, header, values):
    assert read(table(header, "ann,bob,{}", values)).of("result") == ["a", "b", "draw"]


def test_a_winner_is_a_name_unless_the_column_shows_that_it_is_a_side(read):
    assert read("a,b,winner\n2,1,1\n1,2,1\n3,1,3").of("result") == ["b", "a", "a"]
    assert read("a,b,winner\nB,A,A\nC,D,B").of("result") == ["a", "b"]
    assert read("a,b,result\nb,a,a").of("result") == ["a"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("a,b,winner\nann,bob,cy", 'line 2: winner is "cy"'),
        ("a,b,winner\nann,bob,1\nann,bob,0", "--column result=winner"),
        ("a,b,result\nann,bob,2\nann,bob,0", 'line 3: result is "0"'),
        ("a,b,result\nann,bob,-1", 'result is "-1"'),
        ("a,b,winner\nann,bob,", "the result is missing"),
        ("a,b,score_a,score_b\nann,bob,1,NA", "score_b is missing"),
        ("a,b,result,neutral\nann,bob,a,maybe", 'neutral is "maybe"; expected true or false'),
        ("item,reviewer,score\np,r,true", 'score is "true"; expected a number'),
        ("date,time,winner,loser\n2024-01-31,95.5,x,y", 'time is "2024-01-31 95.5"'),
        ("date,winner,loser\n31/02/2024,x,y", 'time is "31/02/2024"'),
        ("date,winner,loser\n13/01/2024,x,y\n01/13/2024,x,y", 'line 3: time is "01/13/2024"'),
    ],
)
def test_an_unclear_value_is_refused(read, text, fault):
    (found,) = read(text).faults
    assert fault in found


def test_fixtures_not_yet_played_are_skipped_and_counted(read):
    found = read("date,home,away,home_score,away_score\n2024-01-01,x,y,1,0\n2099-01-01,x,y,,\nTBD,y,x,NA,NA")
    assert (found.of("result"), found.unplayed) == (["a"], 2)
    assert read("white,black,result\nx,y,*").unplayed == 1


@pytest.mark.parametrize(
    ("separator", "values", "numbers"),
    [
        (",", ["1.234", " 1e3 ", "+2", "\u22123", "\uff14"], [1.234, 1000, 2, -3, 4]),
        (",", ['"1,234"', "2.5"], [1234, 2.5]),
        (",", ['"1,234"', '"2,5"'], [1.234, 2.5]),
        (";", ["1.234", "2,5", "1.234,5", "1\u00a0234,5"], [1234, 2.5, 1234.5, 1234.5]),
        (";", ["6,5", "7.5"], [6.5, 7.5]),
    ],
)
def test_numbers_are_read_by_the_mark_that_the_file_shows(read, separator, values, numbers):
    text = table("item,reviewer,score".replace(",", separator), "p,r,{}".replace(",", separator), values)
    assert read(text).of("score") == numbers


@pytest.mark.parametrize(("value", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_a_number_that_reads_two_ways_needs_the_flag(read, value, point, comma):
    text = f"item;reviewer;score\np;r;7\nq;r;{value}"
    with pytest.raises(BadInput, match=f'line 3: score is "{value}".*--decimal'):
        read(text)
    assert [read(text, decimal=mark).of("score")[1] for mark in ("point", "comma")] == [point, comma]


@pytest.mark.parametrize(
    "date",
    [
        *("31/01/2024", "1/31/2024", "31.01.2024", "31.1.24", "2024/01/31", "2024.01.31", "2024-1-31", "20240131"),
        *("31 Jan 2024", "31-JAN-24", "January 31st, 2024", "Wed, 31 Jan 2024", "2024年1月31日", "45322"),
        *("1706659200", "1706659200000", "1.7066592E+12", "2024-01-31 00:00:00 UTC", "1/31/2024 12:00 AM"),
        *("31/01/2024 5:30+05:30", "2024-01-30T19:00:00-05:00"),
    ],
)
def test_a_date_is_read_in_any_usual_spelling(read, date):
    assert read(f'date,winner,loser\n"{date}",x,y').of("time") == ["2024-01-31T00:00:00Z"]


def test_a_date_and_a_time_of_day_are_joined(read):
    found = read("Date,Time,winner,loser\n31/01/24,8:05 pm,x,y\n01/02/24,,x,y")
    assert found.of("time") == ["2024-01-31T20:05:00Z", "2024-02-01T00:00:00Z"]


def test_day_against_month_is_settled_by_another_row_or_the_flag(read):
    text = "date,winner,loser\n03/03/2026,x,y\n03/04/2026,x,y\n"
    with pytest.raises(BadInput, match=r'line 3: date is "03/04/2026".*--dates day-first'):
        read(text)
    assert read(text, dates="day-first").of("time")[1] == "2026-04-03T00:00:00Z"
    assert read(text, dates="month-first").of("time")[1] == "2026-03-04T00:00:00Z"
    assert read(text + "03/13/2026,x,y").of("time")[1] == "2026-03-04T00:00:00Z"


def test_a_team_is_a_list_or_has_the_given_separator(read):
    text = 'winner;loser\n["x", "y\\u00e9"];[\'z\', 7]\n=1+1;[red]x\n'
    assert read(text).of("a", "b") == [(["x", "yé"], ["z", "7"]), ("=1+1", "[red]x")]
    assert read("a,b,winner\nx + y,z,x + y", team_separator="+").of("a", "b", "result") == [(["x", "y"], ["z"], "a")]
    assert read("winner,loser\n[],z").faults == ["f.csv line 2: winner is an empty team"]


@pytest.mark.parametrize(
    "text", ["winner,loser\nAnn,bob\nbob,ann", '{"winner":"Ann","loser":"bob"}\n{"winner":"bob","loser":"ann"}']
)
def test_names_that_differ_only_in_case_stay_apart_with_a_note(read, text):
    found = read(text)
    assert found.of("a", "b") == [("Ann", "bob"), ("bob", "ann")]
    assert found.notes == ['"Ann" and "ann" look like one name, but count as two']
