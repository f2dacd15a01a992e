import pytest

from rankstream.errors import BadInput


@pytest.mark.parametrize(
    ("text", "result", "home"),
    [
        ("Home,Away,Home Goals,Away Goals\nx,y,0,1", "b", True),
        ("HomeTeam,AwayTeam,FTHG,FTAG,FTR\nx,y,0,1,A", "b", True),
        ("home_team,away_team,home_score,away_score,neutral\nx,y,1,0,TRUE", "a", None),
        ("Home,Score,Away\nx,2-2,y", "draw", True),
        ("team1,team2,score1,score2,neutral\nx,y,1,0,0", "a", True),
        ("White,Black,Result,WhiteElo\nx,y,0-1,2000", "b", None),
        ("white_id,black_id,winner\nx,y,white", "a", None),
        ("Player 1,Player 2,Winner\nx,y,y", "b", None),
        ("team,opponent,result\nx,y,L", "b", None),
        ("item_a,item_b,winner\nx,y,x", "a", None),
        ("model_a,model_b,winner_model_a,winner_model_b,winner_tie\nx,y,0,0,1", "draw", None),
        ("winner_id,winner_name,loser_id,loser_name,score\n1,x,2,y,6-4 6-3", "a", None),
        ("winner,loser,draw\nx,y,yes", "draw", None),
    ],
)
def test_usual_headers_of_matches_need_no_flags(read, text, result, home):
    assert read(text).of("a", "b", "result", "home") == [("x", "y", result, home)]


@pytest.mark.parametrize("header", ["movieId,userId,rating", "Paper ID,Reviewer Name,Overall", "skater,judge,score"])
def test_usual_headers_of_reviews_need_no_flags(read, header):
    assert read(f"{header}\np,r,4").of("type", "item", "reviewer", "score") == [("review", "p", "r", 4)]


def test_a_pair_may_lack_a_score(read):
    found = read("paper1,reviewer1,score1,paper2,reviewer2,score2\np,r,4,q,s,")
    assert found.of("item_a", "reviewer_a", "score_a", "item_b", "reviewer_b", "score_b") == [
        ("p", "r", 4, "q", "s", None)
    ]


def test_columns_can_be_named_or_ignored(read):
    columns = {"a": "Heim", "b": "gast", "result": "Sieger", "time": ""}
    found = read("Liga\ndate;Heim;Gast;Sieger\nsoon;x;y;Gast", columns=columns)
    assert found.of("a", "b", "result", "time") == [("x", "y", "b", None)]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("Title\nwhite;black;moves\nx;y;40", {}, 'no column for result; the headers are "white", "black", "moves"'),
        ("a,b,score_a\nx,y,1", {}, "no column for score_b.*--column score_b=HEADER"),
        ("item_a,reviewer_a,score_a,item_b,by,score_b\np,r,1,q,s,2", {}, "no column for reviewer_b"),
        ("foo,bar\n1,2", {}, 'a match .* or a review .*"foo", "bar"'),
        ('{"foo":1}', {}, 'the headers are "foo"'),
        ("a,b,result\nx,y,a", {"time": "when"}, 'there is no column "when"; the headers are "a", "b", "result"'),
        ("home,score,away,score\nx,1,y,0", {}, 'two columns have the header "score"'),
        ("home,away,hg,ag\nx,y,1,0", {"a": "away", "b": "home"}, "wrong way round"),
    ],
)
def test_headers_that_do_not_fit_stop_with_the_cause(read, text, columns, message):
    with pytest.raises(BadInput, match=message):
        read(text, columns=columns)


@pytest.mark.parametrize(
    ("name", "size", "first"),
    [
        ("football.csv", 49_520, {"a": "Scotland", "result": "draw", "home": True, "time": "1872-11-30T00:00:00Z"}),
        ("nfl.csv", 16_810, {"a": "RII", "b": "STP", "score_a": 48, "result": "a", "home": True}),
        ("llm-votes.csv", 8_931, {"id": "0", "a": "Airoboros L2 70B", "b": "Weaver 12k", "result": "draw"}),
        ("speech-ja.csv", 29_450, {"item": "team11_intra", "reviewer": "ja001", "score": 3}),
        ("skating-judges.csv", 333, {"item": "Amy LIN", "reviewer": "J1", "score": 29.25}),
    ],
)
def test_real_files_are_read_as_they_are(read, data, name, size, first):
    found = read(data / name)
    assert (len(found.events), found.faults) == (size, [])
    assert first.items() <= found.events[0].items()
