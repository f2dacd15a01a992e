"""Scores, commands, and the optional fields of matches and reviews."""

import pytest

from rankstream.errors import BadInput

COMPOSITE = {"scores": "composite"}


def test_a_player_and_a_score_are_a_score(read):
    assert read("Player,Level,Score\nann,3,0").of("type", "entry", "value", "values") == [("score", "ann", 0, None)]


def test_reviews_whose_reviewer_is_not_found_are_not_taken_for_scores(read):
    with pytest.raises(BadInput, match="no column for reviewer"):
        read("paper,who,score\np,r,3")


def test_composite_takes_every_other_column_of_numbers(read):
    found = read(",name,town,score,Exam mark\n0,ann,Oslo,1,NA\n1,bob,7,2,71.5\n2,cy,Rome,,3", methods=COMPOSITE)
    assert found.of("values") == [{"score": 1}, {"Exam mark": 71.5, "score": 2}, {"Exam mark": 3}]


def test_a_slip_in_a_column_of_numbers_is_a_bad_row(read):
    found = read("name,exam\nann,1\nbob,2\ncy,7l", methods=COMPOSITE)
    assert found.faults == ['f.csv line 4: exam is "7l"; expected a number']


@pytest.mark.parametrize(("columns", "values"), [({"values.x": ""}, {"y": 2}), ({"values.z": "x"}, {"z": 1})])
def test_values_can_be_left_out_or_chosen(read, columns, values):
    assert read("name,x,y\nann,1,2", methods=COMPOSITE, columns=columns).of("values") == [values]


@pytest.mark.parametrize("cell", ["8: accept", '"8: Top 50%, clear accept"', "8 - accept", "8 (accept)"])
def test_a_score_may_have_a_label(read, cell):
    assert read(f"paper,reviewer,rating,weight\np,r,{cell},2").of("score", "weight") == [(8, 2)]


def test_a_score_line_is_no_labelled_score(read):
    assert read("paper,reviewer,rating\np,r,3:2").faults == ['f.csv line 2: rating is "3:2"; expected a number']


@pytest.mark.parametrize("cell", ["tie (bothbad)", "both_bad"])
def test_both_bad_is_a_draw(read, cell):
    assert read(f"model_a,model_b,winner,judge\nx,y,{cell},u").of("result", "voter") == [("draw", "u")]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('a;b;result;features\nx;y;a;{"lists": -1, "length": 3e-1}\nx;y;a;', {}),
        ("a;b;result;features\nx;y;a;{'length': 0.3, 'bold': None, 'lists': -1}\nx;y;a;{}", {}),
        ("a,b,result,features.lists,features.length\nx,y,a,-1,0.3\nx,y,a,,", {}),
        ("a;b;result;len;lists\nx;y;a;0,3;-1\nx;y;a;;", {"features.length": "len", "features.lists": "lists"}),
        ('{"A":1,"B":2,"winner":1,"features":{"length":0.3,"lists":-1}}\n{"A":1,"B":2,"winner":1}', {}),
    ],
)
def test_features_are_an_object_or_a_column_each(read, text, columns):
    assert read(text, columns=columns).of("features") == [{"length": 0.3, "lists": -1}, None]


def test_a_feature_that_is_no_number_is_a_bad_row(read):
    (fault,) = read('a;b;result;features\nx;y;a;{"length": "long"}').faults
    assert fault.startswith("f.csv line 2: features is") and "expected an object" in fault


def test_shares_played_and_protected_players(read):
    found = read("a;b;result;played;protected\nx+y;z;b;{'x': 0.25};y\nx+y;z;b;;x+y\nx;z;b;;", team_separator="+")
    assert found.of("played", "protected") == [({"x": 0.25}, ["y"]), (None, ["x", "y"]), (None, None)]


def test_commands_and_scores_share_a_table(read):
    found = read(
        "action,entry,value,by,name,tags.country\nfreeze,,,,final,\n,ann,5,,,\nadjust,ann,,-25,,\ndescribe,ann,,,Ann,NO"
    )
    assert found.of("action", "value", "by", "name", "tags") == [
        (None, 5, None, None, None),
        ("freeze", None, None, "final", None),
        ("adjust", None, -25, None, None),
        ("describe", None, None, "Ann", {"country": "NO"}),
    ]


def test_starting_ratings_become_start_commands(read):
    found = read("Player,MMR,Games\nann,1800.5,40", starting=True)
    assert found.of("action", "entry", "rating", "count") == [("start", "ann", 1800.5, 40)]
    with pytest.raises(BadInput, match=r'the headers are "player", "level".*--column start\.rating=HEADER'):
        read("player,level\nann,3", starting=True)


def test_a_bad_row_far_into_a_long_file_is_named_and_the_rest_are_kept(read):
    found = read("entry,value\n" + "ann,1\n" * 40_000 + "bob,x\ncy,2")
    assert found.faults == ['f.csv line 40002: value is "x"; expected a number']
    assert (len({event["id"] for event in found.events}), found.events[-1]["sequence"]) == (40_001, 40_002)


def test_a_row_of_totals_gets_a_warning(read):
    assert read("entry,value\nann,1\nbob,2\nTotal,3").notes == [
        'the last row, "Total", looks like a summary of the others, but counts as an entry'
    ]


def test_the_case_of_a_fields_name_does_not_matter(read):
    assert read("A,B,Result,Features.Length\nx,y,a,1").of("features") == [{"Length": 1}]


@pytest.mark.parametrize(("text", "field"), [("score,date\n1,2024-01-31", "entry"), ("race,place\nr,1", "runner")])
def test_the_missing_column_is_that_of_the_nearest_shape(read, text, field):
    with pytest.raises(BadInput, match=f"no column for {field};"):
        read(text)
