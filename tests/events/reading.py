"""JSON through the decoder and back."""

import json

import numpy as np

from rankstream.events.decoding import decode
from rankstream.events.encoding import encode

NOW = 1_800_000_000  # seconds; 2027-01-15T08:00:00Z


def decoded(kind, *records):
    records = [each if isinstance(each, bytes | None) else json.dumps(each).encode() for each in records]
    return decode(kind, records, np.arange(len(records)), NOW * 10**6)


def plain(events):
    written = [json.loads(record) for _, record in encode(events)]
    return [{key: value for key, value in each.items() if (key, value) != ("sequence", 0)} for each in written]


def read(kind, record):
    """The event as it is exported, less its type, or else why it is refused."""
    events, refusals = decoded(kind, record)
    return refusals[0].cause if refusals else {key: value for key, value in plain(events)[0].items() if key != "type"}
