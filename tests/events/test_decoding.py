import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rankstream.events.decoding import decode_mixed
from rankstream.events.schema import SCHEMAS
from tests.events.reading import NOW, decoded, plain, read

WIN = {"a": "x", "b": "y", "result": "a"}
PAIR = {"item_a": "p", "reviewer_a": "r", "score_a": 1, "item_b": "q", "reviewer_b": "s"}
GOOD = {
    "match": [
        WIN | {"id": 1, "time": 5},
        {"winner": ["x", 7], "loser": "y", "board": "b"},
        {"a": "x", "b": "y", "score_a": 1, "score_b": 2, "home": True},
        {"teams": ["x", ["y", "z"], 3], "places": [2, 1, 3]},
        {"teams": ["x", "y"], "places": [2, 1]},
    ],
    "review": [{"item": "p", "reviewer": 7, "score": 1.5}],
    "pair": [PAIR, PAIR | {"score_b": 2}],
    "command": [
        {"action": "void", "event": "m"},
        {"action": "ban", "entry": "x", "since": 3},
        {"action": "fold", "before": "2020-01-01"},
        {"action": "start", "entry": "x", "rating": 1, "wins": 2},
    ],
}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ({"winner": "x", "loser": "y"}, WIN),
        ({"a": ["x"], "b": "y", "result": 1}, WIN),
        ({"a": "x", "b": "y", "winner": "y"}, WIN | {"result": "b"}),
        ({"teams": ["x", ["y"]], "places": [3, 3]}, WIN | {"result": "draw"}),
        (WIN | {"result": None, "score_a": 1, "score_b": 2}, WIN | {"result": "b", "score_a": 1, "score_b": 2}),
        (WIN | {"score_a": 1, "score_b": 2}, WIN | {"score_a": 1, "score_b": 2}),
        (WIN | {"id": -7, "a": 7, "b": "007"}, WIN | {"id": "-7", "a": "7", "b": "007"}),
        (WIN | {"a": "NA", "b": "null"}, WIN | {"a": "NA", "b": "null"}),
        (WIN | {"unknown": {"a": [None]}, "time": None, "home": False}, WIN),
    ],
)
def test_the_ways_to_write_a_match(written, meant):
    assert read("match", written) == {"board": "matches"} | meant


@pytest.mark.parametrize(
    ("kind", "record", "cause"),
    [
        ("match", None, "tombstone"),
        ("match", b"", "JSON"),
        ("match", b'{"winner":"x","loser":"y"}{"winner":"x","loser":"y"}', "JSON"),
        ("match", b'{"winner":"\xff","loser":"y"}', "utf-8"),
        ("match", b'{"winner":"\\ud800x","loser":"y"}', "JSON"),
        ("match", [WIN], "expected object"),
        ("match", {}, "players are missing"),
        ("match", {"a": "x", "b": "y"}, "result is missing"),
        ("match", WIN | {"result": 1.5}, "result is 1.5"),
        ("match", WIN | {"result": "won"}, 'result is "won"'),
        ("match", WIN | {"score_a": 1}, "score_b is missing"),
        ("match", WIN | {"a": ""}, "a is empty"),
        ("match", WIN | {"a": 1.5}, "a: expected"),
        ("match", WIN | {"a": ["x", "x"]}, '"x" is in a team twice'),
        ("match", WIN | {"id": 2**64}, "64 bits"),
        ("match", WIN | {"revision": 1}, "revision needs the id"),
        ("match", WIN | {"id": 1, "revision": -1}, "revision is -1"),
        ("match", {"teams": ["x", "y", "z"], "places": [1, 2]}, "one number for each team"),
        ("review", {"item": "p", "score": 1}, "reviewer is missing"),
        ("pair", PAIR | {"item_b": "p"}, "another item"),
        ("command", {"action": "vod"}, 'action is "vod"'),
        ("command", {"action": "void", "entry": "x"}, "event is missing"),
        ("command", {"action": "fold"}, "before is missing"),
    ],
)
def test_a_refusal_says_what_is_wrong(kind, record, cause):
    events, [refusal] = decoded(kind, record)
    assert (len(events), cause in refusal.cause) == (0, True), refusal


scalars = st.sampled_from([None, True, "", "x", "y", "a", "ban", "start", "2020-01-01", 0, 1, -1, 0.5, 1e308, 2**64])
values = st.recursive(
    scalars | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=1), inner, max_size=1),
    max_leaves=6,
)


def records(kind):
    good = st.sampled_from(GOOD[kind])
    changes = st.dictionaries(st.sampled_from(["type", *SCHEMAS[kind].__struct_fields__]), scalars | values, max_size=3)
    changed = st.builds(lambda event, change: json.dumps(event | change).encode(), good, changes)
    torn = st.builds(
        lambda text, at, new: text[:at] + new + text[at + 1 :], changed, st.integers(0, 60), st.binary(max_size=2)
    )
    others = st.none() | st.binary() | values.map(lambda value: json.dumps(value).encode())
    return st.lists(st.sampled_from([changed, changed, changed, torn, others]).flatmap(lambda each: each), max_size=10)


@pytest.mark.parametrize("kind", GOOD)
@settings(max_examples=60)
@given(st.data())
def test_any_record_is_read_or_refused_as_it_would_be_alone(kind, data):
    batch = [*GOOD[kind], *data.draw(records(kind)), *GOOD[kind]]
    events, refusals = decoded(kind, *batch)
    alone = [decoded(kind, record) for record in batch]
    assert plain(events) == [event for each in alone for event in plain(each.events)]
    assert events.source.tolist() == [at for at, each in enumerate(alone) if not each.refusals]
    assert refusals == [(at, each.refusals[0].cause) for at, each in enumerate(alone) if each.refusals]
    assert len(events) >= 2 * len(GOOD[kind])


@settings(max_examples=40)
@given(st.tuples(*map(records, GOOD)))
def test_each_of_any_mixed_records_is_read_or_refused_once(groups):
    batch, sources = [record for group in groups for record in group], []
    for events, refusals in decode_mixed(batch, np.arange(len(batch)), NOW * 10**6):
        sources += events.source.tolist() + [source for source, _ in refusals]
    assert sorted(sources) == list(range(len(batch)))


def test_refusals_keep_their_place_in_a_long_batch():
    bad = {0: None, 511: b"{", 512: WIN | {"id": 2**70}, 1023: {}, 1500: b"[]"}
    events, refusals = decoded("match", *(bad.get(at, WIN | {"id": at}) for at in range(1501)))
    assert [source for source, _ in refusals] == list(bad)
    assert events.id.strings() == [str(at) for at in range(1501) if at not in bad]
