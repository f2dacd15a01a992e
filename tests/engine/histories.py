"""Events for tests: single ones, random histories with corrections, and random ways to deliver them."""

from random import Random

from hypothesis import strategies as st

BOARDS = {
    "chess": {"method": "elo"},
    "league": {"method": "elo", "k": 20, "initial": 0, "scale": 300, "home_advantage": 65},
    "papers": {"method": "mean"},
    "talks": {"method": "mean", "repeats": "mean"},
    "films": {"method": "calibrated"},
    "wines": {"method": "zscore"},
}
OTHER_SETTINGS = BOARDS | {
    "chess": {"method": "elo", "k": 10, "home_advantage": 30},
    "papers": {"method": "zscore", "repeats": "mean"},
    "films": {"method": "mean"},
}
MATCH_BOARDS = ["chess", "league"]
REFERENCED = [board for board, settings in BOARDS.items() if settings["method"] in ("elo", "mean")]

randoms = st.integers(0, 2**32).map(Random)


def match(id, time, winner, loser, **more):
    return {"type": "match", "board": "chess", "id": id, "time": time, "winner": winner, "loser": loser} | more


def command(id, time, action, **more):
    return {"type": "command", "board": "chess", "id": id, "time": time, "action": action} | more


def person(number):
    return f"persön-{number}."


def history(random, size, boards=tuple(BOARDS), people=7, span=12, corrections=0.3):
    """`size` ids on each board, with times so few that many tie. No two events conflict."""
    events = []
    for board in boards:
        for number in range(size):
            for revision in random.sample(range(4), random.choice([2, 3]) if random.random() < corrections else 1):
                body = _match(random, people) if board in MATCH_BOARDS else _review(random, people)
                events.append(_head(random, board, f"e{number}", span) | {"revision": revision} | body)
            if random.random() < corrections:
                events += _commands(random, board, f"c{number}", size, people, span)
    return events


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
        kinds = random.sample(["match", "review", "pair", "command"], 4)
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
