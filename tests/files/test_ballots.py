import pytest

from rankstream.errors import BadInput

BORDA = {"ballots": "borda"}
RANKING = ["A", ["B", "C"], "D"]


@pytest.mark.parametrize(
    "text",
    [
        'voter,ranking\nv,"[""A"", [""B"", ""C""], ""D""]"',
        "voter;ranking\nv;['A', ['B', 'C'], 'D']",
        "Respondent,Preferences\nv,A > B = C > D",
        "voter;1st choice;2nd choice;3rd choice;4th choice\nv;A;['B', 'C'];;D",
        "voter,item,rank\nv,D,4\nv,B,2\nv,E,\nv,A,1\nv,C,2",
        '{"judge":"v","choices":["A",["B","C"],"D"]}',
    ],
)
def test_each_way_to_write_a_ballot_gives_the_same_one(read, text):
    assert read(text).of("type", "voter", "ranking") == [("ballot", "v", RANKING)]


@pytest.mark.parametrize("header", ["first,second,third", "Choice 1,Choice 2,Choice 3", "rank1,rank2,rank3"])
def test_choices_in_columns_need_no_voter(read, header):
    assert read(f"{header}\nA,B,C\nC,,").of("ranking") == [["A", "B", "C"], ["C"]]


def test_choices_can_be_named(read):
    assert read("gold,silver\nA,B", columns={"ranking.1": "gold", "ranking.2": "silver"}).of("ranking") == [["A", "B"]]


def test_a_ranking_with_an_unknown_separator_is_not_taken_for_one_item(read):
    text = "voter,ranking\nv,A;B;\nw,B;"
    with pytest.raises(BadInput, match=r'line 2: ranking is "A;B;".*--team-separator'):
        read(text)
    assert read(text, team_separator=";").of("ranking") == [["A", "B"], ["B"]]


def test_scores_are_ballots_only_for_a_method_of_ballots(read):
    text = "judge,skater,score\nj,A,9\nk,B,1\nj,D,2\nj,B,5\nk,A,0\nj,C,5"
    assert set(read(text).of("type")) == {"review"}
    assert read(text, methods=BORDA).of("voter", "ranking") == [("j", RANKING), ("k", ["B", "A"])]


def test_a_voter_has_a_ballot_on_each_board(read):
    found = read("board,voter,item,rank\nx,v,A,1\ny,v,B,1\nx, v ,B,2")
    assert found.of("board", "ranking") == [("x", ["A", "B"]), ("y", ["B"])]


def test_a_bad_row_spoils_its_ballot_alone_and_is_named(read):
    found = read("voter,item,rank\nv,A,1\nw,A,1\nv,B,two\nv,C,3\nu,,1\nt,A,1\nt,A,2")
    assert [event["voter"] for event in found.events] == ["w"]
    assert found.faults == [
        'f.csv line 4: rank is "two"; expected a number',
        "f.csv line 6: item is empty; expected a name",
        'f.csv line 8: "A" is on the ballot twice',
    ]


def test_unranked_items_and_voters_who_look_alike_are_mentioned(read):
    assert read("voter,item,rank\nAnn,A,1\nann,A,2\nann,B,").notes == [
        "items whose rank is empty are left off their ballots (1 in all)",
        '"Ann" and "ann" look like one name, but count as two',
    ]
