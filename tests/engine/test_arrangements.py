"""The one promise: a board is a function of its settings and the set of its accepted events."""

from collections import defaultdict
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import reference
from tests.engine.histories import (
    BOARDS,
    OTHER_SETTINGS,
    TICK,
    at_once,
    command,
    deliver,
    history,
    lively,
    match,
    person,
    randoms,
)
from tests.engine.shell import Shell

sizes = st.integers(1, 25)


@settings(max_examples=15)
@given(randoms, sizes)
def test_any_arrangement_gives_the_reference_and_the_same_bits(random, size):
    events = lively(random, size)
    shell = deliver(Shell(BOARDS), events, random)
    for board in BOARDS:
        shell.assert_as_reference(events, board)
        shell.assert_as_reference(events, board, at=random.randrange(12) * TICK)
    assert shell.tables() == at_once(Shell(BOARDS, b"another secret"), events).tables()
    shell.assert_outputs_agree()


@settings(max_examples=8)
@given(randoms, sizes, st.booleans())
def test_changed_settings_are_as_if_they_had_always_held(random, size, snapshots):
    events = lively(random, size)
    shell = deliver(Shell(OTHER_SETTINGS), events, random, settings=(BOARDS, OTHER_SETTINGS))
    shell.publish()
    shell.restart(snapshots, BOARDS)
    assert shell.tables() == at_once(Shell(BOARDS), events).tables()
    shell.assert_outputs_agree()


@settings(max_examples=6)
@given(randoms, sizes)
def test_each_pass_publishes_the_board_as_it_then_is_under_a_higher_version(random, size):
    events, shell = lively(random, size), Shell(BOARDS)
    random.shuffle(events)
    for part in range(4):
        sent = events[: len(events) * (part + 1) // 4]
        deliver(shell, sent[len(events) * part // 4 :], random, batches=2)
        for board in shell.queries.boards():
            shell.assert_as_reference(sent, board)
        shell.assert_outputs_agree()
    versions = defaultdict(list)
    for record in shell.leaderboards:
        versions[record.board].append(record.version)
    assert all(each == sorted(set(each)) for each in versions.values())


@settings(max_examples=20)
@given(randoms, st.integers(1, 60))
def test_a_verdict_is_made_once(random, size):
    events = history(random, size, ["papers"], people=3)
    events = [event for event in events if event.get("action") != "erase"]
    # Each id keeps its highest revision alone, so that a verdict's id says which two reviews it is about.
    events = [event for event in events if event["type"] == "command"] + reference.standing(
        event for event in events if event["type"] != "command"
    )
    shell = deliver(Shell(BOARDS), events, random, batches=8, settings=(BOARDS, {"papers": {"gamma": 0.001}}))
    shell.publish()

    answered = [verdict.id for verdict in shell.verdicts]
    assert len(answered) == len(set(answered))
    in_force = reference.in_force(events, "papers")
    scored = reference.voices(in_force).keys()
    reviews = {
        pair["id"]: frozenset((pair["item" + side], pair["reviewer" + side]) for side in ("_a", "_b"))
        for pair in events
        if pair["type"] == "pair"
    }
    assert {pair["id"] for pair in in_force if pair["type"] == "pair" and reviews[pair["id"]] <= scored} <= {*answered}
    decisions = {}
    for verdict in shell.verdicts:
        assert {verdict.winner, verdict.loser} == {item for item, _ in reviews[verdict.id]}
        decision = verdict.winner, verdict.probability
        assert decisions.setdefault(reviews[verdict.id], decision) == decision


def test_a_long_history_with_late_events_and_early_corrections_gives_the_reference():
    """Long enough for several of the replay's checkpoints, and for small records to merge."""
    random = Random(1)
    events = lively(random, 24_000, ["league"], people=300, span=1000, corrections=0.002)
    arrival = sorted(events, key=lambda event: event["time"] / TICK + random.paretovariate(1.2))
    shell, merged = Shell(BOARDS), False
    for turn, first in enumerate(range(0, len(arrival), 500)):
        at_once(shell, arrival[first : first + 500]).publish()
        changes = shell.commit(snapshots=turn % 7 == 0)
        merged |= any(key.startswith(b"matches/") and value is None for key, value in changes.items())
        if turn in (20, 36):
            shell.restart()
    assert merged
    assert shell.tables() == at_once(Shell(BOARDS), events).tables()

    for time in (999, 900, 700, 950, 200, 0):
        late = match(f"late-{time}", time * TICK, person(1), person(2), board="league")
        events.append(late)
        at_once(shell, [late]).publish()
        if time in (700, 0):
            assert shell.tables() == at_once(Shell(BOARDS), events).tables()
    shell.assert_as_reference(events, "league")
    shell.assert_outputs_agree()


def test_a_snapshot_of_as_many_other_events_is_not_used():
    events = [match("m1", 1, "a", "b"), match("m2", 2, "a", "b")]
    shell = at_once(Shell(BOARDS), events)
    shell.publish()
    shell.commit(snapshots=True)
    corrections = [match("m0", 0, "b", "a"), command("c", 3, "void", event="m1")]
    at_once(shell, corrections).restart()
    shell.assert_as_reference(events + corrections, "chess")


def test_a_board_publishes_at_most_once_in_its_pause():
    shell = Shell({"chess": {"publish_every": "2s"}})
    for now in (10, 11):
        shell.send(match(f"m{now}", now, "a", "b"))
        shell.publish(now)
    assert ([record.events for record in shell.leaderboards], shell.engine.due()) == ([1], 12)
    shell.publish(12)
    assert ([record.events for record in shell.leaderboards], shell.engine.due()) == ([1, 2], None)


@pytest.mark.parametrize("together", [False, True])
def test_an_erasure_cannot_be_revised_away(together):
    shell = at_once(Shell(BOARDS), [match("m1", 1, "x", "a")])
    erase, revised = command("c", 2, "erase", entry="x"), command("c", 2, "ban", entry="y", revision=1)
    receipt = shell.send(erase, revised) if together else [shell.send(erase), shell.send(revised)][1]
    assert ["cannot be revised" in cause for _, cause in receipt.refusals] == [True]
    assert at_once(Shell(BOARDS), shell.export("chess")).entries("chess").keys() == {"a"}
