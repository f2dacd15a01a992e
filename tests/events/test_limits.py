"""Each limit, from both sides, and from far beyond under a cap on memory."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from rankstream import Rater
from tests.events.reading import NOW, decoded

WIN = {"winner": "x", "loser": "y"}
PAIR = {"item_a": "p", "reviewer_a": "r", "item_b": "q", "reviewer_b": "s"}
MIB = 1 << 20


def sized(size):
    return json.dumps(WIN).encode().ljust(size)


def named(field, event):
    return lambda size: event | {field: "é" * (size // 2) + "e" * (size % 2)}


def race(size):
    return {"teams": list(range(size)), "places": [1] * size}


LIMITS = [
    ("match", sized, MIB, "1 MiB"),
    *(("match", named(field, WIN), 256, "256 bytes") for field in ("board", "id", "winner", "context")),
    ("match", lambda size: {"teams": ["x", ["y", "e" * size]], "places": [1, 2]}, 256, "256 bytes"),
    ("pair", named("reviewer_b", PAIR), 256, "256 bytes"),
    ("command", named("event", {"action": "void"}), 256, "256 bytes"),
    ("command", named("entry", {"action": "erase"}), 256, "256 bytes"),
    ("ballot", lambda size: {"ranking": list(range(size))}, 10_000, "10,000 items"),
    ("match", race, 1000, "1,000 players"),
    ("match", lambda size: WIN | {"winner": list(range(size - 1))}, 1000, "1,000 players"),
    ("match", lambda size: WIN | {"score_a": 0, "score_b": -size}, 10**15, "1e15"),
    ("match", lambda size: WIN | {"sequence": size}, 10**15, "1e15"),
    ("match", lambda size: race(3) | {"places": [1, 2, size]}, 10**15, "1e15"),
    ("review", lambda size: {"item": "p", "reviewer": "r", "score": size}, 10**15, "1e15"),
    ("command", lambda size: {"action": "start", "entry": "x", "rating": size}, 10**15, "1e15"),
    ("match", lambda size: WIN | {"time": NOW + size}, 86_400, "one day ahead"),
]


@pytest.mark.parametrize(("kind", "event", "limit", "name"), LIMITS)
def test_an_event_at_a_limit_is_read_and_one_past_it_is_refused_by_name(kind, event, limit, name):
    _, [(source, cause)] = decoded(kind, event(limit), event(limit + 1))
    assert source == 1
    assert name in cause


def test_a_board_past_the_limit_is_refused_and_the_others_go_on():
    rater = Rater({"max_boards": 2})
    receipt = rater.add([WIN | {"board": board} for board in "abca"], skip_bad=True)
    assert [(source, "max_boards" in cause) for source, cause in receipt.refusals] == [(2, True)]
    assert (rater.boards(), rater.leaderboard("a").events) == (["a", "b"], 2)


def refuse_under_a_cap():
    """Run in a process of its own. The cap is what it has once its kernels are loaded, and 512 MiB."""
    import resource

    import psutil

    def compact(event):
        return json.dumps(event, separators=(",", ":"))

    rater = Rater()
    rater.add([WIN, race(3), race(1001), WIN | {"winner": [1, 2]}, {"action": "ban", "entry": 1}], skip_bad=True)
    excesses = [
        [sized(100 * MIB)],
        [compact({"ranking": list(range(150_000))})] * 5,
        [compact(WIN | {"id": "e" * (MIB - 99)})] * 20,
        [compact(race(110_000))] * 4,
        [compact(WIN | {"winner": [1] * 500_000})] * 4,
        [compact({"teams": [[]] * 300_000})],
        [b'{"winner":"x","unknown":' + b"[" * 1_000_000],
        [b'{"winner":"x","loser":"y","sequence":' + b"9" * 1_000_000 + b"}"],
        [compact(WIN | {"score_a": 1e308, "score_b": 0})],
        [compact(WIN | {"time": "9999-12-31"})],
        [compact(WIN | {"board": number}) for number in range(100_000)],
    ]
    cap = psutil.Process().memory_info().vms + 512 * MIB
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    for records in excesses:
        print(rater.add(records, skip_bad=True).refusals[0].cause)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_far_past_each_limit_the_refusal_fits_under_a_cap_on_memory():
    program = "from tests.events.test_limits import refuse_under_a_cap; refuse_under_a_cap()"
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    names = ["1 MiB", "10,000 items", "256 bytes", "1,000 players", "1,000 players", "places", "too deeply"]
    names += ["out of range", "1e15", "one day ahead", "max_boards"]
    for name, cause in zip(names, done.stdout.splitlines(), strict=True):
        assert name in cause
