import json
from contextlib import closing

import pytest

from testbed.api import path
from tests.api.test_reading import on
from tests.behaviour.events import command, review, win

SHAPES = {
    "array": lambda events: json.dumps(events, indent=2),
    "lines": lambda events: "\r\n\r\n".join(map(json.dumps, events)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_undated_events_happen_in_the_order_given(api, board, shape):
    body = SHAPES[shape](on(board, win("a", "b", "z"), win("b", "a", "y")))
    assert api.ask("/events", body.encode()).ok() == {"stored": 2, "ids": ["z", "y"]}
    assert api.get("boards", board)["entries"][0]["id"] == "b"


def test_one_event_may_span_lines_and_its_new_id_is_given_back(api, board):
    (id,) = api.ask("/events", json.dumps(win("a", "b", board=board), indent=2).encode()).ok()["ids"]
    assert api.get("boards", board, "events", id)["event"] == id


def test_a_request_repeated_under_its_key_counts_once(api, board):
    events, counts = on(board, win("a", "b"), win("a", "b")), []
    for headers in ({"Idempotency-Key": "1"}, {"Idempotency-Key": "1"}, {"Idempotency-Key": "2"}, {}, {}):
        api.ask("/events", events, headers).ok()
        counts.append(api.get("boards", board)["events"])
    assert counts == [2, 2, 4, 6, 8]
    assert api.ask("/events", on(board, win("b", "a")), {"Idempotency-Key": "1"}).status == 422


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ([win("a", "a")], "plays against itself"),
        ([win("b", "a", "m1", 1)], "different content"),
        ([win("a", "b", "m3", 5), win("b", "a", "m3", 5)], "different content"),
        ([review("r", "p", 1)], "holds matches"),
        ([review("r", "p", 11, board="ranged-new")], "range of 1 to 10"),
        ([win("a", "b", board="two-kinds"), review("r", "p", 1, board="two-kinds")], "holds matches"),
        ([command("fold", before=2), command("void", event="m1")], "folded"),
        ([command("freeze", name="x"), command("freeze", name="x")], "already has"),
    ],
)
def test_one_bad_event_refuses_the_request_and_nothing_is_stored(api, board, last, cause):
    api.post(on(board, win("a", "b", "m1", 1)))
    before = api.ask(path("boards", board, "export")).body
    events = [win("c", "d", board=f"new-{board}"), *({"board": board} | each for each in [win("c", "d"), *last])]
    answer = api.ask("/events", events)
    assert answer.status == 422
    assert [each["index"] for each in answer.json()["refused"]] == [len(events) - 1]
    assert cause in answer.json()["error"]
    assert api.ask(path("boards", board, "export")).body == before
    assert api.ask(path("boards", f"new-{board}")).status == 404


def test_a_check_says_what_would_be_refused_and_stores_nothing(api, board):
    events = on(board, win("a", "b"), review("r", "p", 1))
    assert [each["index"] for each in api.ask("/events/check", events).ok()["refused"]] == [1]
    assert api.ask("/events/check", events[:1]).ok() == {"refused": []}
    assert api.ask(path("boards", board)).status == 404


@pytest.mark.parametrize("body", [b"[{", b"{]", b'{"\xff":1}', b"[1]", b"null", b"[" * 100_000])
def test_what_is_not_events_is_refused(api, body):
    assert api.ask("/events", body).status == 422


def test_a_request_over_16_mib_is_refused_before_it_is_sent(api):
    with closing(api.connect()) as connection:
        connection.request("POST", "/events", headers={"Content-Length": (16 << 20) + 1})
        answer = connection.getresponse()
        assert (answer.status, b"16 MiB" in answer.read()) == (413, True)


def test_a_request_that_gives_no_length_has_the_same_limit(api):
    with closing(api.connect()) as connection:
        connection.request("POST", "/events", iter([b" " * (1 << 20)] * 17))
        assert connection.getresponse().status == 413
