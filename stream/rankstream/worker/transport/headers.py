"""Reading batches in which a header's name is not UTF-8. Brokers store them, and aiokafka raises on them."""

from collections.abc import Collection, Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record import MemoryRecords
from aiokafka.record.default_records import _DefaultRecordBatchPy

_LENGTH_AT, _LENGTH_END = 8, 12  # in a batch, which starts with its offset and then the length of the rest


class Received:
    """aiokafka's `MemoryRecords`, but with the bytes in reach."""

    def __init__(self, raw: bytes) -> None:
        self.raw, parsed = raw, MemoryRecords(raw)
        self.has_next, self.next_batch, self.size_in_bytes = parsed.has_next, parsed.next_batch, parsed.size_in_bytes


fetcher.MemoryRecords = Received


class _Forgiving(bytearray):
    def __getitem__(self, at: Any) -> Any:
        item = super().__getitem__(at)
        return _Forgiving(item) if isinstance(at, slice) else item

    def decode(self, *_: Any, **__: Any) -> str:
        return super().decode(errors="replace")


def forgivingly(raw: bytes, wanted: Collection[int]) -> Iterator[Any]:
    """The records of the batches that start at these offsets, by way of aiokafka's slow parser."""
    start = 0
    while start + _LENGTH_END <= len(raw):
        end = start + _LENGTH_END + int.from_bytes(raw[start + _LENGTH_AT : start + _LENGTH_END])
        if int.from_bytes(raw[start : start + _LENGTH_AT]) in wanted:
            batch = _DefaultRecordBatchPy(raw[start:end])
            batch._maybe_uncompress()
            batch._buffer = _Forgiving(batch._buffer)
            yield from batch
        start = end
