"""Events for tests: single ones, random histories with corrections, and random ways to deliver them."""

from random import Random

from hypothesis import strategies as st

from tests import reference

TICK = 8 * 3600  # the unit of time in a lively history, so that it spans several days

TIERS = [{"name": "Iron", "max": -10}, {"name": "Gold", "min": 5}, {"name": "Master", "top": 2}]
BOARDS = {
    "chess": {"method": "elo"},
    "league": {
        "method": "elo",
        "k": 20,
        "initial": 0,
        "scale": 300,
        "home_advantage": 65,
        "seasons": "daily",
        "season_keep": 0.5,
        "changes": [{"from": 8 * TICK, "scale": 500}, {"from": 4 * TICK, "k": 40}],
        "min_count": 2,
        "tiers": TIERS,
        "publish_changes": True,
    },
    "ladder": {"method": "elo", "seasons": "daily", "inactive_after": TICK, "publish_changes": True},
    "arcade": {"method": "best", "order": "ascending", "inactive_after": 4 * TICK, "tiers": TIERS},
    "bank": {"method": "sum", "seasons": "daily", "season_keep": 0.25, "publish_changes": True},
    "scales": {"method": "latest", "min_count": 2},
    "papers": {"method": "mean", "anchor": {"id": "p", "rating": 4}, "min_count": 2, "tiers": TIERS},
    "talks": {"method": "mean", "repeats": "mean", "seasons": "daily"},
    "poll": {"method": "borda", "inactive_after": 2 * TICK},
}
OTHER_SETTINGS = BOARDS | {
    "chess": {"method": "elo", "k": 10, "home_advantage": 30, "seasons": "daily"},
    "league": {"method": "elo", "min_count": 5},
    "arcade": {"method": "sum"},
    "papers": {"method": "zscore", "repeats": "mean"},
    "talks": {"method": "mean"},
}
# A board may also be named for its kind.
KINDS = {"chess": "matches", "league": "matches", "ladder": "matches", "papers": "reviews", "talks": "reviews"}
KINDS |= {"arcade": "scores", "bank": "scores", "scales": "scores", "poll": "ballots"}
SEQUENTIAL = [board for board, kind in KINDS.items() if kind in ("matches", "scores")]

randoms = st.integers(0, 2**32).map(Random)


def match(id, time, winner, loser, **more):
    return {"type": "match", "board": "chess", "id": id, "time": time, "winner": winner, "loser": loser} | more


def command(id, time, action, **more):
    return {"type": "command", "board": "chess", "id": id, "time": time, "action": action} | more


def fold(before, board="chess"):
    return command(f"fold-{before}", before, "fold", before=before, board=board)


def person(number):
    return f"persön-{number}."


def history(random, size, boards=tuple(BOARDS), people=7, span=12, corrections=0.3):
    """`size` ids on each board, with times so few that many tie. No two events conflict."""
    events = []
    for board in boards:
        for number in range(size):
            for revision in random.sample(range(4), random.choice([2, 3]) if random.random() < corrections else 1):
                body = _BODIES[KINDS.get(board, board)](random, people)
                events.append(_head(random, board, f"e{number}", span) | {"revision": revision} | body)
            if random.random() < corrections:
                events += _commands(random, board, f"c{number}", size, people, span)
    return events


def lively(random, size, boards=tuple(BOARDS), people=7, span=12, corrections=0.3, starts=SEQUENTIAL):
    """A history that also has every optional field, and every command but `fold` and `freeze`."""
    events = [
        event | _extras(random, event, people) for event in history(random, size, boards, people, span, corrections)
    ]
    for board in boards:
        actions = ["hide", "hide", "show", "describe", "describe", "adjust", "adjust", "adjust"]
        actions += ["season"] * (random.random() < 0.3)  # on few boards, since a reset hides every fault before it
        actions += ["start"] * (board in starts)
        for id in (f"d{number}" for number in range(size) if random.random() < 1.5 * corrections):
            for revision in range(random.choice([1, 1, 1, 2])):
                head = _head(random, board, id, span) | {"type": "command", "revision": revision}
                events.append(head | _instruction(random, random.choice(actions), people))
            for action in random.sample(["void", "restore"], random.choice([0, 0, 1, 2])):
                head = _head(random, board, f"{action}-{id}", span) | {"type": "command"}
                events.append(head | {"action": action, "event": id})
    return [event | {field: event[field] * TICK for field in ("time", "since") if field in event} for event in events]


def folded_history(random, size, boards, folding):
    """Rounds of lively history, each with the folds to follow it, and with nothing that a folded board refuses."""
    for start in (0, 10 * TICK, 20 * TICK):
        events = []
        for event in lively(random, size, boards, starts=[] if start else folding):
            event |= {field: f"{event[field]}+{start}" for field in ("id", "event") if field in event}
            if event.get("action") in ("ban", "unban"):
                event["since"] = event.get("since", 0) + start
            events.append(event | {"time": event["time"] + start})
        yield events, [fold(start + random.randint(1, 10) * TICK, board) for board in folding]


def _extras(random, event, people):
    extras = {"weight": random.choice([0.5, 1, 3])} if event["type"] in ("match", "review") else {}
    if event["type"] == "match":
        players = reference.rated(event)
        extras |= {
            "voter": person(random.randrange(people + 2)),
            "played": {random.choice(players): random.choice([0.2, 0.75, 1])},
            "protected": [random.choice(players)],
            "features": {random.choice(["length", "tone"]): random.uniform(-1, 1)},
            "context": random.choice(["clay", "grass"]),
        }
    if event["type"] == "score":
        extras["values"] = {key: random.randrange(5) for key in random.sample("xyz", 2)}
    return {field: value for field, value in extras.items() if random.random() < 0.4}


def _instruction(random, action, people):
    name = person(random.randrange(people))
    profile = {"name": f"Dr {name} {random.randrange(3)}", "tags": random.choice([{}, {"land": "NO"}, {"of": name}])}
    return {"action": action} | {
        "describe": {"entry": name} | dict(random.sample(list(profile.items()), random.randint(1, 2))),
        "adjust": {"entry": random.choice([name, name, "p"]), "by": random.choice([-7.5, 0.1, 30])},
        "season": {"name": f"season {random.randrange(100)}"},
        "start": {"entry": name, "rating": random.choice([-3, 1400.5]), "count": random.randrange(3)},
    }.get(action, {"entry": name})


def _head(random, board, id, span):
    return {"board": board, "id": id, "time": random.randrange(span), "sequence": random.choice([0, 0, 1, -1])}


def _match(random, people):
    players = list(map(person, random.sample(range(people), 5)))
    if random.random() < 0.2:
        teams = [players[0], players[1:3], [players[3]], players[4]][: random.randint(2, 4)]
        return {"type": "match", "teams": teams, "places": [random.randint(1, 3) for _ in teams]}
    if random.random() < 0.3:
        return {"type": "match", "winner": players[0], "loser": players[1]}
    a, b = random.choice([players[:2], players[:2], (players[:2], players[2:])])
    scores = {"score_a": random.randrange(3), "score_b": random.randrange(3)}
    result = {"result": random.choice(["a", "b", "draw", 0.25, 0.9])}
    outcome = random.choice([scores, result, scores | result])
    return {"type": "match", "a": a, "b": b, "home": random.random() < 0.5} | outcome


def _review(random, people):
    sides = ["_a", "_b"] if random.random() < 0.4 else [""]
    event = {"type": "pair" if len(sides) == 2 else "review"}
    # One item has the id of a reviewer, whose ban must not touch it.
    for side, item in zip(sides, random.sample([person(0), "p", "q", "r", "s"], len(sides)), strict=True):
        event |= {"item" + side: item, "reviewer" + side: person(random.randrange(people))}
        if not side or random.random() < 0.7:
            event["score" + side] = random.choice([-0.0, -0.0, 0.1, 1, 2, 7.3, random.uniform(-5, 5)])
    return event


def _ballot(random, people):
    items = random.sample([person(0), person(1), "p", "q", "r", "s"], random.randint(1, 6))
    ranking = [items[0], items[1:3], *items[3:]] if len(items) > 2 and random.random() < 0.4 else items
    return {"type": "ballot", "voter": person(random.randrange(people)), "ranking": ranking}


def _score(random, people):
    value = random.choice([0, 0, 7, -2, 0.1, random.uniform(-20, 20)])
    return {"type": "score", "entry": person(random.randrange(people)), "value": value}


_BODIES = {"matches": _match, "reviews": _review, "ballots": _ballot, "scores": _score}


def _commands(random, board, id, size, people, span):
    """One command, or two revisions of it. Half of them are about the same few, so that opposite ones meet."""

    def one(revision, action):
        def among(count):
            return random.randrange(random.choice([min(count, 2), count]))

        event = _head(random, board, id, span) | {"type": "command", "revision": revision, "action": action}
        if action in ("void", "restore"):
            return event | {"event": f"e{among(size + 1)}"}
        since = {"since": random.randrange(span)} if action != "erase" and random.random() < 0.5 else {}
        return event | {"entry": person(among(people))} | since

    if random.random() < 0.1:
        return [one(0, "erase")]
    actions = ["void", "void", "restore", "ban", "unban"]
    return [one(revision, random.choice(actions)) for revision in range(random.choice([1, 1, 2]))]


def deliver(shell, events, random, batches=6, settings=(BOARDS,)):
    """Shuffled and partly repeated, in batches, with passes, commits and restarts between them."""
    events = events + random.sample(events, random.randint(0, len(events) // 2))
    random.shuffle(events)
    cuts = sorted(random.randint(0, len(events)) for _ in range(batches - 1))
    for start, end in zip([0, *cuts], [*cuts, len(events)], strict=True):
        kinds = random.sample(["match", "review", "pair", "ballot", "score", "command"], 6)
        assert not shell.send(*sorted(events[start:end], key=lambda event: kinds.index(event["type"]))).refusals
        if random.random() < 0.6:
            shell.publish(random.choice([None, random.random()]))
        if random.random() < 0.4:
            shell.commit(snapshots=random.random() < 0.7)
        if random.random() < 0.3:
            shell.restart(snapshots=random.random() < 0.5, boards=random.choice(settings))
    return shell


def at_once(shell, events):
    assert not shell.send(*sorted(events, key=lambda event: event["type"])).refusals
    return shell
