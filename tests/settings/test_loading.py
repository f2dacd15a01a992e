import os
import re

import pytest

from rankstream.errors import BadInput
from rankstream.settings import load, parse, seconds, value


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in [variable for variable in os.environ if variable.startswith("RANKSTREAM_")]:
        monkeypatch.delenv(variable)
    return tmp_path


def test_no_file_is_needed():
    settings = load()
    assert (settings.kafka.brokers, settings.kafka.prefix, settings.max_boards) == ("localhost:9092", "", 100_000)
    board = settings.board("any")
    assert (board.publishing.top, seconds(board.publishing.publish_every)) == (100, 0.1)
    assert (board.method("matches")[0], board.method("reviews")[0]) == ("elo", "calibrated")


def test_variables_beat_the_file_and_flags_beat_both(folder, monkeypatch):
    (folder / "rankstream.toml").write_text('[kafka]\nbrokers = "file"\nprefix = "file"\nshards = 2')
    monkeypatch.setenv("RANKSTREAM_KAFKA__BROKERS", "variable")
    monkeypatch.setenv("RANKSTREAM_KAFKA__PREFIX", "2027")
    monkeypatch.setenv("RANKSTREAM_BOARDS__CHESS__K", "10")
    settings = load(overrides={"kafka": {"brokers": "flag"}})
    assert (settings.kafka.brokers, settings.kafka.prefix, settings.kafka.shards) == ("flag", "2027", 2)
    assert settings.board("chess").method("matches")[1].k == 10


def test_the_variables_of_a_kubernetes_service_are_ignored_and_a_misspelt_one_is_not(monkeypatch):
    monkeypatch.setenv("RANKSTREAM_PORT", "tcp://service:8080")
    monkeypatch.setenv("RANKSTREAM_SERVICE_HOST", "service")
    assert load() == parse({})
    monkeypatch.setenv("RANKSTREAM_BROKERS", "elsewhere")
    with pytest.raises(BadInput, match=r"did you mean kafka\.brokers"):
        load()


@pytest.mark.parametrize("content", [None, b"top = ", b"\xff"])
def test_a_file_that_cannot_be_read_is_named(folder, content):
    if content:
        (folder / "mine.toml").write_bytes(content)
    with pytest.raises(BadInput, match=r"^mine\.toml: "):
        load("mine.toml")


def test_patterns_apply_in_order_then_the_boards_own_section_then_flags():
    boards = {"ranked-1": {"k": 1}, "*": {"k": 2, "scale": 2, "initial": 2}, "ranked-*": {"k": 3, "scale": 3}}
    settings = parse({"boards": boards}, every_board={"initial": 4})
    methods = [settings.board(name).method("matches")[1] for name in ("ranked-1", "ranked-2", "Ranked-3")]
    assert [(each.k, each.scale, each.initial) for each in methods] == [(1, 3, 4), (3, 3, 4), (2, 2, 4)]


@pytest.mark.parametrize(("section", "gamma"), [({}, 1), ({"range": [1, 9]}, 0.5), ({"range": [1, 9], "gamma": 3}, 3)])
def test_gamma_is_four_over_the_width_of_the_range(section, gamma):
    assert parse({"boards": {"papers": section}}).board("papers").cardinal.gamma == gamma


def board(**section):
    return {"boards": {"b": section}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"max_board": 1}, "did you mean max_boards?"),
        ({"k": 1}, "did you mean boards.NAME.k?"),
        ({"kafka": {"broker": ""}}, "did you mean kafka.brokers?"),
        ({"kafka": {"prefix": "a b"}}, "kafka.prefix"),
        ({"kafka": {"prefix": "a\n"}}, "kafka.prefix"),
        ({"kafka": 1}, "kafka: expected"),
        ({"boards": {"b": 1}}, "expected object"),
        ({"publish_every": "soon"}, 'a duration such as "250ms"'),
        ({"publish_every": "1s\n"}, 'a duration such as "250ms"'),
        (board(home_advantag=1), "did you mean boards.b.home_advantage?"),
        (board(method="Elo"), "expected one of elo"),
        (board(method=["elo"]), "expected one of elo"),
        (board(method="mean", k=1), "boards.b.k is not a setting of the method mean"),
        (board(k=-1), "boards.b.k: expected"),
        (board(k=float("nan")), "boards.b.k: expected"),
        (board(k="32"), "boards.b.k: expected"),
        (board(scale=0), "boards.b.scale: expected"),
        (board(initial=float("inf")), "boards.b.initial: expected"),
        (board(top=1001), "boards.b.top: expected"),
        (board(range=[5, 1]), "range must be [lowest, highest]"),
        (board(seed=10**70), "boards.b.seed: expected"),
    ],
)
def test_a_bad_setting_is_named(keys, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        parse(keys)


def test_a_duration_has_a_unit_or_is_seconds():
    assert [seconds(each) for each in ("250ms", "1.5 s", "2m", "1h", "1d", 3)] == [0.25, 1.5, 120, 3600, 86400, 3]


def test_a_value_is_toml_or_else_a_string():
    assert [value(text) for text in ("16", "[1, 10]", "true", '"7"', "mean")] == [16, [1, 10], True, "7", "mean"]
