"""Loading the compiled kernels, or compiling them on a first run, before anything waits for them."""

from rankstream.arrivals import Arrivals
from rankstream.engine import Engine, Queries
from rankstream.events.tables import Events
from rankstream.settings import parse

_REQUESTS = [
    [
        b'{"time":"2000-01-02","a":1,"b":["b","c"],"result":"a"}',
        b'{"time":1,"item":"p","reviewer":"r","score":1}',
        b'{"time":1,"item_a":"p","reviewer_a":"r","item_b":"q","reviewer_b":"s","score_b":2}',
    ],
    [b'{"time":1,"winner":"b","loser":"d"}', b'{"time":1,"action":"ban","entry":"x"}'],
]


def warm() -> list[Events]:
    """Returns the batches that it used."""
    engine, arrivals, used = Engine(parse({"top": 1}), b"warm"), Arrivals(), []
    for records in _REQUESTS:
        batches, _ = arrivals.checked(records)
        for events in batches * 2:
            engine.refusals([events])
            engine.apply(events)
        engine.publish()
        used += batches
    engine.commit(ratings=True)
    # These run on the event loop, where compiling would hold up everything else.
    queries = Queries(engine)
    queries.entry("matches", "b")
    queries.around("matches", "b")
    queries.among("matches", ["b", "d"])
    queries.predict("matches", [{"a": "b", "b": "d"}])
    return used
