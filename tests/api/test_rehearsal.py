from copy import deepcopy

import msgspec
from hypothesis import given, settings

from rankstream.arrivals import Arrivals
from rankstream.engine import Engine
from rankstream.settings import parse
from tests.behaviour.events import command, pair, review, win
from tests.engine.histories import randoms


def event(random):
    a, b = random.sample("abc", 2)
    body = random.choice(
        [
            *[win(a, b), review(a, b, random.choice([1, 2, 11]))] * 3,
            pair(None, (a, a, 1), (b, b, 2)),
            command("describe", entry=a, name=b),
            command("erase", entry=a),
            command("start", entry=a, rating=1),
        ]
    )
    return body | {"board": random.choice("wxyz"), "id": random.randrange(4), "time": 1}


@settings(max_examples=30)
@given(randoms)
def test_a_rehearsal_refuses_just_the_requests_that_applying_would_and_changes_nothing(random):
    rules, arrivals, stored = parse({"max_boards": 3, "boards": {"*": {"range": [1, 10]}}}), Arrivals(), {}
    for _ in range(12):
        batches, _ = arrivals.checked([msgspec.json.encode(event(random)) for _ in range(random.randint(1, 3))])
        engine, untouched = (Engine(rules, b"secret", dict(stored)) for _ in range(2))
        foreseen = engine.refusals(deepcopy(batches))
        assert engine.commit() == untouched.commit()
        refused = [each for batch in batches for each in engine.apply(deepcopy(batch)).refusals]
        assert bool(foreseen) == bool(refused)
        if not refused:
            stored = {key: value for key, value in (stored | engine.commit()).items() if value}
