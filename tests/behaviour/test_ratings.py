from itertools import pairwise

from tests.behaviour.events import command, review, win


def test_the_leaderboard_record(shell):
    shell.send(win("ann", "bob", time="2020-01-04T11:00:00+01:00"))
    record = shell.leaderboard()
    assert record.pop("version") > 0
    assert record == {
        "board": shell.board,
        "kind": "matches",
        "method": "elo",
        "events": 1,
        "size": 2,
        "as_of": "2020-01-04T10:00:00Z",
        "entries": [
            {"rank": 1, "id": "ann", "rating": 1516, "count": 1, "wins": 1, "draws": 0, "losses": 0},
            {"rank": 2, "id": "bob", "rating": 1484, "count": 1, "wins": 0, "draws": 0, "losses": 1},
        ],
    }


def test_impossible_line_ups_are_refused_with_which_they_are(shell):
    shell.send(win("a", "a"), win(["a", "b"], ["c", "b"]), win([], "a"))
    assert sorted(shell.refusals()) == ['"a" plays against itself', '"b" is on both teams', "winner is an empty team"]


def test_a_board_keeps_the_kind_of_its_first_event(shell):
    shell.arrive(win("a", "b"), review("r", "p", 1))
    (cause,) = shell.refusals()
    assert "holds matches" in cause


def test_a_gap_of_a_million_points_gives_finite_ratings(shell):
    starts = [command("start", entry=name, rating=rating) for name, rating in (("high", 1e6), ("low", 0))]
    shell.send(*starts, win("high", "low", time=1), win("low", "high", time=2))
    assert shell.ratings() == {"high": 1e6 - 32, "low": 32}


def test_a_winners_rating_does_not_fall(shell):
    gaps = [-1e6, -400, 0, 400, 8000, 1e6]
    starts = [command("start", entry=f"w{gap}", rating=1500 + gap) for gap in gaps]
    shell.send(*starts, *(win(f"w{gap}", f"l{gap}") for gap in gaps))
    ratings = shell.ratings()
    assert all(ratings[f"w{gap}"] >= 1500 + gap for gap in gaps)


def test_among_equals_in_a_race_a_better_place_earns_more_and_a_tie_the_same(shell):
    shell.send({"type": "match", "teams": ["d", "c", "a", "b"], "places": [4, 2, 1, 2]})
    entries = shell.leaderboard()["entries"]
    assert [(entry["rank"], entry["id"]) for entry in entries] == [(1, "a"), (2, "b"), (2, "c"), (4, "d")]
    assert [one["rating"] > other["rating"] for one, other in pairwise(entries)] == [True, False, True]


def test_zero_is_a_score_and_equal_ratings_share_a_rank(shell):
    shell.use("mean")
    shell.send(*(review("r", item, score) for item, score in {"z": 7, "y": 0, "x": 0, "w": -2}.items()))
    entries = shell.leaderboard()["entries"]
    assert [(entry["rank"], entry["id"]) for entry in entries] == [(1, "z"), (2, "x"), (2, "y"), (4, "w")]


def test_of_more_tied_entries_than_fit_the_first_by_id_each_appear_once(shell):
    shell.send(*({"type": "match", "a": number, "b": -number, "result": "draw"} for number in range(1, 601)))
    record, ids = shell.leaderboard(), sorted(str(number) for number in range(-600, 601) if number)
    assert [(entry["rank"], entry["id"]) for entry in record["entries"]] == [(1, id) for id in ids[:1000]]
    assert record["size"] == 1200
