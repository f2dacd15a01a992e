import pytest

from rankstream import Match, Rater, Refused
from tests.engine.histories import match
from tests.engine.shell import Shell


@pytest.mark.parametrize(
    "refused",
    [
        {"board": "papers", "item": "p", "reviewer": "r", "score": 11},
        {"board": "papers", "winner": "a", "loser": "b"},
        {"board": "grades", "entry": "a", "values": {"exam": 1}},
        {"board": "nowhere", "action": "fold", "before": 1},
    ],
)
def test_a_refused_event_makes_no_board(refused):
    rater = Rater({"max_boards": 1, "boards": {"papers": {"method": "mean", "range": [1, 10]}}})
    ((_, cause),) = rater.add(refused, skip_bad=True).refusals
    assert "max_boards" not in cause
    assert rater.add({"board": "chess", "winner": "a", "loser": "b"}).accepted == 1


def test_a_name_past_a_boards_thousand_features_is_refused_across_restarts():
    def having(id, names, board="chess"):
        return match(id, 1, "a", "b", features=dict.fromkeys(map(str, names), 1), board=board)

    shell = Shell()
    shell.send(having("m1", range(600)))
    shell.restart()
    receipt = shell.send(having("m2", range(500, 1001)), having("m3", range(500, 1000)), having("o", [-1], "other"))
    assert [(at, "limit of 1,000 names" in cause) for at, cause in receipt.refusals] == [(0, True)]
    assert [at for at, _ in shell.send(having("m4", [7]), having("m5", [1000])).refusals] == [1]


@pytest.mark.parametrize("number", [float("nan"), float("inf")])
def test_a_python_number_that_is_not_finite_is_not_taken_for_a_missing_one(number):
    rater = Rater()
    for event in ({"a": "x", "b": "y", "result": "a", "weight": number}, Match(winner="x", loser="y", time=number)):
        with pytest.raises(Refused, match="NaN or infinite"):
            rater.add(event)
    assert rater.add({"a": "null", "b": "y", "result": "a", "weight": None}).accepted == 1
