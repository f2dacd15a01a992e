import json
import re
from itertools import combinations
from pathlib import Path

import msgspec
import numpy as np
import pytest
from jsonschema import Draft7Validator

from rankstream.events.commands import FIELDS
from rankstream.events.decoding import decode
from rankstream.events.schema import TELLTALES
from rankstream.events.tables import Action
from rankstream.schemas import MESSAGES, standalone
from tests.engine.shell import NOW, Shell

LATER = 2 * NOW
PAGE = (Path(__file__).parents[2] / "docs/events.md").read_text()
DOCUMENTED = [json.loads(line) for block in re.findall(r"```json\n(.*?)```", PAGE, re.S) for line in block.splitlines()]
EXAMPLES = [
    *(event for event in DOCUMENTED if event.keys() & TELLTALES.keys()),
    {"a": 7, "b": 8, "winner": 7, "unknown": [1]},
    {"id": "q1", "item_a": "p1", "reviewer_a": "r7", "score_a": 1, "item_b": "p2", "reviewer_b": "r9", "score_b": 8},
    {"action": "start", "events": 3},
    *(
        {"action": Action(action).name.lower(), "name": "x"} | dict.fromkeys(needed, 1)
        for action, (needed, _) in FIELDS.items()
        if needed
    ),
]
VALIDATORS = {name: Draft7Validator(standalone(name)) for name in MESSAGES}


def type_of(event):
    return next(kind for field, kind in TELLTALES.items() if field in event)


@pytest.mark.parametrize("name", MESSAGES)
def test_each_schema_is_printed_as_valid_json_schema(run, name):
    Draft7Validator.check_schema(json.loads(run("schemas", name).out))


@pytest.mark.parametrize("event", EXAMPLES, ids=json.dumps)
def test_a_schema_needs_the_same_fields_as_a_worker(event):
    kind, gaps = type_of(event), [gap for size in range(3) for gap in combinations(event, size)]
    variants = [{field: event[field] for field in event if field not in gap} for gap in gaps]
    variants += [event | dict.fromkeys(gap) for gap in gaps] + [{}]
    _, refusals = decode(kind, [json.dumps(each).encode() for each in variants], np.arange(len(variants)), LATER)
    refused = [variants[row] for row, _ in refusals]
    assert event not in refused
    assert [each for each in variants if not VALIDATORS[kind].is_valid(each)] == refused


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("review", {"item": "p1", "reviewer": "r7", "score": "high"}),
        ("command", {"action": "delete", "entry": "ann"}),
        ("rating", {"id": "ann", "count": 1}),
        ("leaderboard", {"board": "chess"}),
    ],
)
def test_a_malformed_record_is_rejected(name, record):
    assert not VALIDATORS[name].is_valid(record)


def test_real_outputs_fit_their_schemas():
    shell = Shell({"chess": {"publish_changes": True, "tiers": [{"name": "Gold", "min": 1510}]}})
    pair = {"item_a": "p1", "reviewer_a": "r7", "score_a": 1, "item_b": "p2", "reviewer_b": "r9", "score_b": 8}
    events = [
        {"type": "match", "board": "chess", "winner": "ann", "loser": "bob"},
        {"type": "pair", **pair},
        {"type": "ballot", "voter": "v1", "ranking": ["A", ["B", "C"]]},
        {"type": "score", "entry": "ann", "value": 9120},
    ]
    shell.send(*(event | {"id": "1", "time": 1} for event in events))
    outputs = shell.engine.publish(None)
    published = {
        "leaderboard": outputs.leaderboards,
        "verdict": outputs.verdicts,
        "rating": [each.entry for each in outputs.ratings],
        "changes": outputs.changes,
    }
    for name, records in published.items():
        assert records, name
        for record in records:
            VALIDATORS[name].validate(json.loads(msgspec.json.encode(record)))


def test_the_asyncapi_document_has_each_public_topic_with_its_direction(run):
    document = json.loads(run("schemas", "--prefix", "eu.").out)
    topics = {"receive": set(), "send": set()}
    for operation in document["operations"].values():
        topics[operation["action"]].add(document["channels"][operation["channel"]["$ref"].split("/")[-1]]["address"])
    inputs = ["match-results", "review-scores", "reviewer-pairs", "ballots", "scores", "board-commands"]
    outputs = ["leaderboards", "pair-verdicts", "ratings", "rating-changes", "dead-letters"]
    assert topics == {"receive": {f"eu.{name}" for name in inputs}, "send": {f"eu.{name}" for name in outputs}}

    matches = Draft7Validator(document | document["channels"]["match"]["messages"]["match"]["payload"])
    assert matches.is_valid({"winner": "ann", "loser": "bob"})
    assert not matches.is_valid({"winner": "ann"})


def test_an_unknown_name_lists_the_right_ones(run):
    status, _, said = run("schemas", "matches")
    assert status == 2
    assert "expected one of asyncapi, match," in said
