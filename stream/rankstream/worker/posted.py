"""Posted events go to the input topics like any producer's, so that those topics can rebuild the boards."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np
from aiokafka import AIOKafkaProducer

from rankstream.api.routes import slowly
from rankstream.columns.table import concat
from rankstream.events.schema import Type
from rankstream.events.tables import Commands, Events
from rankstream.kafka.topics import Topics
from rankstream.kafka.writing import Record, write

_TYPES: dict[str, Type] = {
    "matches": "match",
    "reviews": "review",
    "ballots": "ballot",
    "scores": "score",
    "commands": "command",
}


async def produce(
    producer: AIOKafkaProducer, topics: Topics, batches: Sequence[Events], texts: Sequence[bytes]
) -> None:
    """Returns once they are stored. Each event's `source` is the index of its text."""
    moments = [int(batch.time[batch.undated].min()) for batch in batches if batch.undated.any()]
    timestamp = min(moments, default=time.time_ns() // 1000) // 1000
    for (kind, later), records in (await slowly(_records, batches, texts, timestamp)).items():
        await asyncio.gather(*await write(producer, topics.inputs[kind], records, timestamp=timestamp + later))


def _records(batches: Sequence[Events], texts: Sequence[bytes], timestamp: int) -> dict[tuple[Type, int], list[Record]]:
    """The texts as they came, which is far cheaper than writing them anew, with what they have been given since.

    A time in the text would make a retry a conflict. So an undated event takes its record's timestamp, which is in
    milliseconds, and `sequence` keeps its place. Only time places a season or an adjustment among such events, so
    each of those starts a later millisecond. The records are given by type and by how many milliseconds later.
    """
    breaks = np.empty(0, np.int64)
    if any(batch.undated.any() for batch in batches if not isinstance(batch, Commands)):
        breaks = concat([breaks, *(batch.source[batch.unplaced] for batch in batches if isinstance(batch, Commands))])
    records: dict[tuple[Type, int], list[Record]] = defaultdict(list)
    for batch in batches:
        pairs = (batch.parts.lengths == 4) & (batch.kind == "reviews")
        places, delays = batch.time - 1000 * timestamp, breaks.searchsorted(batch.source, "right")
        columns = (each.tolist() for each in (batch.source, pairs, batch.undated, places, delays))
        for board, id, source, pair, undated, place, later in zip(
            batch.board_name.raw(), batch.id.raw(), *columns, strict=True
        ):
            text = texts[source]
            added = b"" if id in text else b',"id":' + msgspec.json.encode(id.decode())
            added += b',"sequence":%d' % place if undated else b""
            value = b"%b%b}" % (text.rstrip()[:-1], added) if added else text
            records["pair" if pair else _TYPES[batch.kind], later].append((board, value, []))
    return records
