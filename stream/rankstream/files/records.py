"""JSON files: an array of objects, or one object to a line. In the events' own fields they are read as Kafka's are."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import msgspec
import numpy as np

from rankstream.columns.table import filled
from rankstream.columns.text import Text
from rankstream.compiled import Bools, Ints
from rankstream.events.checking import Checked
from rankstream.events.decoding import decode_mixed
from rankstream.events.schema import TELLTALES
from rankstream.files.contents import Contents, Unreadable
from rankstream.files.headers import layouts
from rankstream.files.options import Options

MALFORMED = (msgspec.DecodeError, RecursionError)
OBJECT = msgspec.json.Decoder(dict[str, msgspec.Raw])
_SAMPLE = 1000


class Records(NamedTuple):
    data: bytes
    texts: list[bytes]
    source: Ints
    unit: str = "line"


def split(data: bytes) -> Records:
    if data.lstrip().startswith(b"["):
        return _split_array(data)
    with suppress(*MALFORMED):
        OBJECT.decode(data)
        return Records(data, [data], np.array([data.count(b"\n", 0, data.index(b"{")) + 1]))
    lines = data.split(b"\n")
    kept = np.fromiter(map(bool, map(bytes.strip, lines)), bool, len(lines))
    return Records(data, list(compress(lines, kept.tolist())), np.flatnonzero(kept) + 1)


def _split_array(data: bytes) -> Records:
    try:
        texts = list(map(bytes, msgspec.json.decode(data, type=list[msgspec.Raw])))
    except MALFORMED as error:
        cause, _, byte = str(error).removesuffix(")").partition(" (byte ")
        line = data.count(b"\n", 0, int(byte) if byte else len(data.rstrip())) + 1
        raise Unreadable(cause if "JSON" in cause else f"JSON is malformed: {cause.lower()}", line) from None
    starts, at = [], data.index(b"[") + 1
    for text in texts:
        starts.append(data.index(text, at))
        at = starts[-1] + len(text)
    lines = np.searchsorted(np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")), starts) + 1
    if np.diff(lines).all():
        return Records(data, texts, lines)
    return Records(data, texts, np.arange(len(texts)) + 1, "item")


def in_own_fields(records: Records, options: Options) -> bool:
    """Whether the first objects are events as they stand, with no key or value to translate."""
    keys: dict[str, Any] = {}
    for text in records.texts[:_SAMPLE]:
        with suppress(*MALFORMED):
            keys |= OBJECT.decode(text)
    if not keys:
        return True
    if options.columns or options.starting or options.team_separator or options.dates:
        return False
    if not (found := layouts(list(keys), options)):
        return not keys.keys().isdisjoint(TELLTALES)
    # Beside a and b, `winner` may hold a word such as "tie".
    return not any(layout.renamed or {"a", "winner"} <= layout.headers.keys() for layout in found)


def read(records: Records, contents: Contents, options: Options, now: int, first: int) -> None:
    contents.rows, contents.batches = len(records.texts), _checked(records, options, now, first)


def _checked(records: Records, options: Options, now: int, first: int) -> Iterator[Checked]:
    for batch in decode_mixed(list(records.texts), records.source, now):
        events = batch.events
        rows = np.searchsorted(records.source, events.source)
        events = events.replace(sequence=np.where(_lack(records, rows, "sequence"), rows + first, events.sequence))
        if options.board and (gaps := _lack(records, rows, "board")).any():
            boards = Text.of([options.board])[np.zeros(gaps.sum(), np.int32)]
            events = events.replace(board_name=filled(events.board_name, gaps, boards))
        yield batch._replace(events=events)


def _lack(records: Records, rows: Ints, field: str) -> Bools:
    """Which of some valid records leave a field out. Their events no longer show it: they hold its default."""
    if f'"{field}"'.encode() not in records.data:
        return np.ones(len(rows), bool)
    only = msgspec.defstruct("Only", [(field, Any, None)], gc=False)
    objects = map(msgspec.json.Decoder(only).decode, map(records.texts.__getitem__, rows.tolist()))
    return np.fromiter(map(only().__eq__, objects), bool, len(rows))
