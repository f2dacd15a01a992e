"""JSON records to checked events. One record is one event, and a bad one never touches its neighbours."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from rankstream.compiled import Ints
from rankstream.events.checking import Checked, check
from rankstream.events.flatten import flatten
from rankstream.events.schema import MAX_EVENT_BYTES, SCHEMAS, TELLTALES, Type, type_of
from rankstream.events.tables import Matches, Refusal

Record = bytes | None

_DECODERS = {kind: msgspec.json.Decoder(schema) for kind, schema in SCHEMAS.items()}
_PACKER = msgspec.msgpack.Encoder(order="deterministic")
_AT_ONCE = 512  # decoded events live only this many at a time, so that they stay in the processor's cache
_UNTYPED = (
    "this is not a match (a, b), a review (item), a pair (item_a), a ballot (ranking), a score (entry) "
    "or a command (action)"
)

_Outline = msgspec.defstruct("_Outline", [("type", Any, None), *((field, Any, None) for field in TELLTALES)], gc=False)
_OUTLINER = msgspec.json.Decoder(_Outline)


def decode(kind: Type, records: Sequence[Record], source: Ints, now: int) -> Checked:
    """Records of one type, as a topic holds them."""
    decoder, packed = _DECODERS[kind], bytearray()
    faults: dict[int, str] = {}
    for first in range(0, len(records), _AT_ONCE):
        events = _each(decoder, records[first : first + _AT_ONCE], first, faults)
        mark = len(packed)
        try:
            _PACKER.encode_into(events, packed, mark)
        except OverflowError:
            for at, event in enumerate(events):
                if not _packs(event):
                    events[at] = decoder.type()
                    faults[first + at] = "a whole number is beyond 64 bits; write an id that large as a string"
            _PACKER.encode_into(events, packed, mark)
    return check(kind, flatten(packed, len(records), SCHEMAS[kind].__struct_fields__), source, now, faults)


def decode_mixed(records: Sequence[Record], source: Ints, now: int) -> Iterator[Checked]:
    """Records of any types, each known by its `type` or its fields. Commands come last: a fold needs its events."""
    faults: dict[int, str] = {}
    rows: dict[Type, list[int]] = {}
    for row, outline in enumerate(_each(_OUTLINER, records, 0, faults)):
        named = isinstance(outline.type, str) and outline.type in SCHEMAS
        if kind := outline.type if named else type_of(lambda field, of=outline: getattr(of, field) is not None):  # type: ignore[misc]
            rows.setdefault(kind, []).append(row)
        else:
            faults.setdefault(row, _UNTYPED)
    if faults:
        yield Checked(Matches(0), [Refusal(int(source[row]), cause) for row, cause in sorted(faults.items())])
    for kind, chosen in sorted(rows.items(), key=lambda each: each[0] == "command"):
        yield decode(kind, [records[row] for row in chosen], source[np.array(chosen)], now)


def _each(decoder: Any, records: Sequence[Record], first: int, faults: dict[int, str]) -> list[Any]:
    """Decode every record; an empty event holds the place of one that fails."""
    events: list[Any] = []
    left = iter(records)
    if max(map(len, filter(None, records)), default=0) > MAX_EVENT_BYTES:
        left = (None if record and len(record) > MAX_EVENT_BYTES else record for record in records)
    while True:
        try:
            events.extend(map(decoder.decode, left))
        except (msgspec.DecodeError, TypeError, UnicodeDecodeError, RecursionError) as error:
            faults[first + len(events)] = _cause(records[len(events)], error)
            events.append(decoder.type())
        else:
            return events


def _cause(record: Record, error: Exception) -> str:
    if record is None:
        return "the record is a tombstone; to take an event back, send a void command"
    if len(record) > MAX_EVENT_BYTES:
        return "the event is larger than the limit of 1 MiB"
    if isinstance(error, UnicodeDecodeError):
        return "the event is not UTF-8"
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    if isinstance(error, msgspec.ValidationError):
        problem, _, field = str(error).replace(" | null", "").replace("`", "").partition(" - at $.")
        return f"{field or 'the event'}: {problem[0].lower()}{problem[1:]}"
    return str(error) if "JSON" in str(error) else f"JSON is malformed: {str(error).lower()}"


def _packs(event: Any) -> bool:
    try:
        _PACKER.encode(event)
    except OverflowError:
        return False
    return True
