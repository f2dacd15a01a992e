import pytest

from rankstream.errors import BadInput

PAGERANK = {"matches": "pagerank"}


def test_rows_of_runners_become_races(read):
    found = read("race,runner,place\nr,ann,2nd\ns,ann,1\nr,bob,DNF\nr,cy,1\ns,bob,2\nr,dee,DNS\nr,eve,DQ")
    assert found.of("teams", "places", "a", "result") == [
        ([["ann"], ["bob"], ["cy"], ["eve"]], [2, 3, 1, 3], None, None),
        (None, None, "ann", "a"),
    ]


def test_one_name_on_two_dates_is_two_races_and_a_runners_time_is_not_read(read):
    text = "date,race,driver,pos,time\n" + "".join(
        f"{year}-05-26,Monaco,x,1,1:43:28\n{year}-05-26,Monaco,y,2,1:43:31\n" for year in (2023, 2024)
    )
    assert read(text).of("time") == ["2023-05-26T00:00:00Z", "2024-05-26T00:00:00Z"]


def test_finishing_times_are_not_taken_for_dates(read):
    text = "race,runner,place,time\nr,x,1,9.58\nr,y,2,9.71"
    assert "--column time=" in read(text).faults[0]
    assert read(text, columns={"time": ""}).of("a", "b") == [("x", "y")]


def test_rows_without_a_race_are_not_a_race_of_their_own(read):
    assert read("race,runner,place\n,x,1\n,y,2").faults == ["f.csv line 2: race is empty; expected a name"]


@pytest.mark.parametrize(("header", "red", "blue"), [("place", 2, 1), ("win", 0, 1), ("result", "Loss", "Win")])
def test_players_of_one_team_play_together(read, header, red, blue):
    found = read(f"match_id,player,team,{header}\n7,a1,red,{red}\n7,b1,blue,{blue}\n7,a2,red,{red}\n7,b2,blue,{blue}")
    assert found.of("id", "a", "b", "result") == [("7", ["a1", "a2"], ["b1", "b2"], "b")]


def test_a_team_whose_members_finish_apart_is_only_their_club(read):
    found = read("race,driver,team,position\nr,x,red,1\nr,y,blue,2\nr,z,red,3")
    assert found.of("teams") == [[["x"], ["y"], ["z"]]]
    assert "team is ignored, since team-mates have different places" in found.notes


def test_one_team_mate_out_of_place_is_a_bad_row(read):
    found = read("race,player,team,place\nr,a,red,1\nr,b,red,1\nr,c,blue,2\nr,d,blue,3\nr,e,blue,2")
    assert found.faults == ['f.csv line 5: place is "3"; expected the same as a team-mate\'s']


def test_scores_give_places_under_a_method_for_matches(read):
    text = "game,player,score\ng,x,3\ng,y,10"
    assert read(text, methods={"matches": "skill"}).of("a", "b", "result") == [("x", "y", "b")]
    assert read(text).of("type") == ["score", "score"]


@pytest.mark.parametrize(
    "text", ["source,target\n1,2\n3,1", "From\tTo\n1\t2\n3\t1", "# a graph\n# of three\n1 2\n3 1\n", "1,2\n3,1"]
)
def test_a_link_is_a_win_for_its_target(read, text):
    assert read(text, methods=PAGERANK).of("a", "b", "result") == [("2", "1", "a"), ("1", "3", "a")]


def test_links_have_weights_and_need_pagerank(read):
    assert read("1\t2\t0.5\n", methods=PAGERANK).of("weight") == [0.5]
    with pytest.raises(BadInput, match='the headers are "source", "target"'):
        read("source,target\np,q")
