"""The examples in the reference pages work, and the pages leave nothing out."""

import doctest
import re
import tomllib
from pathlib import Path

from rankstream import Rater
from rankstream.events.schema import SCHEMAS
from rankstream.events.tables import Action
from rankstream.settings import model, parse

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)


def unmentioned(name, words):
    return {word for word in words if f"`{word}`" not in page(name)}


def test_the_python_examples_print_what_they_show():
    results = doctest.testfile(str(DOCS / "python.md"), module_relative=False, encoding="utf-8")
    assert (results.failed, results.attempted > 0) == (0, True)


def test_every_example_of_an_event_is_accepted_and_every_field_is_described():
    events = "".join(examples("events.md", "json")).splitlines()
    assert Rater({"boards": {"grades": {"method": "composite"}}}).add(events).accepted == len(events) > 0
    fields = {field for schema in SCHEMAS.values() for field in schema.__struct_fields__}
    shown = set(re.findall(r'"(\w+)":', "".join(events)))
    assert not unmentioned("events.md", (fields - shown) | {action.name.lower() for action in Action})


def test_the_example_of_settings_is_valid_and_every_setting_is_described():
    (example,) = examples("settings.md", "toml")
    assert [method.k for _, method in parse(tomllib.loads(example)).board("ranked-duel").eras("matches")] == [32, 24]
    structs = [model.Settings, model.Kafka, model.Http, model.Ladder, *model.KIND_SETTINGS["reviews"]]
    keys = {key for struct in structs for key in struct.__struct_fields__}
    assert not unmentioned("settings.md", keys - {"kafka", "http", "boards", "every_board"})
