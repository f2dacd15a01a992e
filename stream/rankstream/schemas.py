"""JSON Schemas of the events and the outputs, from their types."""

from typing import Any

import msgspec

from rankstream.events.commands import FIELDS
from rankstream.events.schema import SCHEMAS
from rankstream.events.tables import Action
from rankstream.outputs import Changes, Entry, Leaderboard, Verdict

Schema = dict[str, Any]

MESSAGES: dict[str, type] = {
    **{str(kind): struct for kind, struct in SCHEMAS.items()},
    "leaderboard": Leaderboard,
    "verdict": Verdict,
    "rating": Entry,
    "changes": Changes,
}


class Components:
    """Makes schemas, and gathers the named ones that they refer to. By default, where OpenAPI and AsyncAPI do."""

    def __init__(self, home: str = "#/components/schemas") -> None:
        self._reference = f"{home}/{{name}}"
        self.named: dict[str, Schema] = {}

    def schema(self, of: Any) -> Schema:
        if isinstance(of, tuple):  # one of these, or an array of them
            one = {"anyOf": list(map(self.schema, of))}
            return {"anyOf": [one, {"type": "array", "items": one}]}
        (made,), parts = msgspec.json.schema_components([of], ref_template=self._reference)
        if "Entry" in parts:
            # These have defaults only so that they can follow `rank`. They are always written.
            parts["Entry"]["required"] = always = ["id", "rating", "count"]
            for field in always:
                del parts["Entry"]["properties"][field]["default"]
        self.named |= parts
        return made

    def message(self, name: str) -> Schema:
        """A record's value. An event's type leaves every field optional, so what it needs is added here."""
        return {"allOf": [self.schema(MESSAGES[name]), *_NEEDS.get(name, [])]}


def standalone(name: str) -> Schema:
    """In draft 7, which schema registries and most validators read."""
    components = Components("#/definitions")
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": f"rankstream {name}"}
    return head | components.message(name) | {"definitions": components.named}


def _given(*fields: str) -> Schema:
    return {"required": list(fields), "properties": {field: {"not": {"type": "null"}} for field in fields}}


def _either(*ways: Schema) -> Schema:
    return {"anyOf": list(ways)}


def _when(condition: Schema, need: Schema) -> Schema:
    return {"if": condition, "then": need}


def _action(*names: str) -> Schema:
    return {"required": ["action"], "properties": {"action": {"enum": list(names)}}}


_SCORES = _given("score_a", "score_b")
_NEEDS: dict[str, list[Schema]] = {
    "match": [
        _either(_given("a", "b"), _given("winner", "loser"), _given("teams", "places")),
        _when(_given("a"), _either(_given("result"), _given("winner"), _SCORES)),
        _when(_either(_given("score_a"), _given("score_b")), _SCORES),
    ],
    "review": [_given("item", "reviewer", "score")],
    "pair": [_given("item_a", "reviewer_a", "item_b", "reviewer_b")],
    "ballot": [_given("ranking")],
    "score": [_given("entry"), _either(_given("value"), _given("values"))],
    "command": [
        _action(*(action.name.lower() for action in Action)),
        *(_when(_action(Action(each).name.lower()), _given(*needed)) for each, (needed, _) in FIELDS.items() if needed),
        _when(_action("describe"), _either(_given("name"), _given("tags"))),
        _when(_action("start"), {"if": _given("entry"), "then": _given("rating"), "else": _given("events")}),
    ],
}
