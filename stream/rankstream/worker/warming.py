"""Loading the compiled kernels, or compiling them on a first run, before anything waits for them."""

import numpy as np

from rankstream.engine import Engine
from rankstream.events.decoding import decode_mixed
from rankstream.events.defaults import with_ids
from rankstream.settings import parse
from rankstream.worker.routing import routed

_BATCHES = [
    [
        b'{"time":"2000-01-02","a":1,"b":["b","c"],"result":"a"}',
        b'{"time":1,"item":"p","reviewer":"r","score":1}',
        b'{"time":1,"item_a":"p","reviewer_a":"r","item_b":"q","reviewer_b":"s","score_b":2}',
    ],
    [b'{"time":1,"winner":"b","loser":"d"}', b'{"time":1,"action":"ban","entry":"x"}'],
]


def warm() -> None:
    engine = Engine(parse({"top": 1}), b"warm")
    for number, records in enumerate(_BATCHES):
        for events, _ in decode_mixed(records, np.arange(len(records)), 1 << 60):
            events = with_ids(events, "w", (number, 1), (events.source, 1))
            list(routed(events, 1))
            engine.apply(events)
            engine.apply(events)
        engine.publish()
    engine.commit(ratings=True)
