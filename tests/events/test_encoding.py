import pytest
from hypothesis import given, settings

from rankstream.columns.table import same
from tests.engine.histories import lively, randoms
from tests.events.reading import decoded, plain, read

HEAD = {"board": 'ö"\n', "id": "\0", "time": "2020-01-02T03:04:05.06Z", "sequence": -5, "revision": 2}
PAIR = {"item_a": "p", "reviewer_a": "r", "item_b": "q", "reviewer_b": "s"}


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("match", {"a": "x", "b": "y", "result": "draw"}),
        ("match", {"a": "x", "b": "y", "result": 0.1, "score_a": 0, "score_b": 0, "home": True, "context": "clay"}),
        ("match", {"a": ["x"], "b": ["z", "y"], "result": "b"}),
        ("match", {"teams": [["w"], ["x", "y"], ["z"]], "places": [2, 0.5, 2]}),
        ("match", {"a": "x", "b": "y", "result": "a", "played": {"x": 0.2}, "protected": ["y"]}),
        ("match", {"a": "x", "b": "y", "result": "a", "voter": "v", "weight": 2, "features": {"length": -0.3}}),
        ("ballot", {"voter": "v", "ranking": ["x", ["z", "y"], "w"]}),
        ("score", {"entry": "x", "value": 0}),
        ("score", {"entry": "x", "values": {"exam": 71, "homework": 0}}),
        ("command", {"action": "describe", "entry": "x", "name": "Ann", "tags": {"land": "NO"}}),
        ("command", {"action": "describe", "entry": "x", "tags": {}}),
        ("command", {"action": "adjust", "entry": "x", "by": 0}),
        ("command", {"action": "season", "name": "spring"}),
        ("command", {"action": "start", "entry": "x", "rating": 0, "method": "best", "state": [1], "dormant": True}),
        ("review", {"item": "p", "reviewer": "r", "score": 0}),
        ("pair", PAIR),
        ("pair", PAIR | {"score_b": 0}),
        ("command", {"action": "void", "event": "m1"}),
        ("command", {"action": "ban", "entry": "x"}),
        ("command", {"action": "unban", "entry": "x", "since": "1970-01-01T00:00:00Z"}),
        ("command", {"action": "erase", "entry": "x"}),
        ("command", {"action": "fold", "before": "2020-01-01T00:00:00Z"}),
        ("command", {"action": "start", "entry": "x", "rating": 0.1 + 0.2, "wins": 1, "draws": 4, "losses": 3}),
        ("command", {"action": "start", "events": 0}),
    ],
)
def test_an_event_in_full_form_comes_back_as_it_was_written(kind, body):
    assert read(kind, HEAD | body) == HEAD | body


@settings(max_examples=8)
@given(randoms)
def test_any_form_decodes_to_the_same_columns_after_encoding(random):
    events = lively(random, 20)
    for kind in ("match", "review", "pair", "ballot", "score", "command"):
        first, _ = decoded(kind, *(event for event in events if event["type"] == kind))
        again, refusals = decoded(kind, *plain(first))
        assert not refusals
        assert same(first, again).all()
