"""The Python API."""

import json
import secrets
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
import numpy as np

from rankstream.arrivals import Arrivals
from rankstream.engine import Engine, Queries, Receipt
from rankstream.errors import BadInput
from rankstream.events.encoding import encode
from rankstream.events.schema import Event
from rankstream.events.tables import Events, Refusal
from rankstream.outputs import Verdict
from rankstream.settings import Settings, parse

Given = Mapping[str, Any] | Event | bytes | str


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a value of type {type(value).__name__} has no form in JSON")


_ENCODER = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")


class Refused(BadInput):
    """Some events were not taken. `receipt` lists each with its index and cause, and counts those that were."""

    def __init__(self, receipt: Receipt) -> None:
        (index, cause), others = receipt.refusals[0], len(receipt.refusals) - 1
        super().__init__(f"event {index}: {cause}" + (f" (and {others:,} more)" if others else ""))
        self.receipt = receipt


class Rater(Queries):
    """Boards in memory, rated by the same engine as a worker's. Use one from one thread at a time.

    >>> rater = Rater({"boards": {"chess": {"k": 32}}})
    >>> _ = rater.add([{"board": "chess", "winner": "ann", "loser": "bob"}])
    >>> rater.leaderboard("chess").entries[0].rating
    1516.0
    """

    def __init__(self, settings: Settings | Mapping[str, Any] | None = None) -> None:
        """`settings` has the shape of the settings file."""
        super().__init__(
            Engine(settings if isinstance(settings, Settings) else parse(settings or {}), secrets.token_bytes())
        )
        self._verdicts: list[Verdict] = []
        self._unrated = False
        self._arrivals = Arrivals()

    def add(self, events: Given | Iterable[Given], *, skip_bad: bool = False) -> Receipt:
        """Take one event or many, each a mapping, a typed event or JSON.

        Good events are taken whatever their neighbours are. If any is refused this raises `Refused`, unless `skip_bad`.
        An event without a time happens now, in the order given; one without an id is new.
        """
        given = [events] if isinstance(events, Mapping | Event | bytes | str) else events
        records, unwritable = _as_json(given)
        batches, refusals = self._arrivals.checked(records)
        total = Receipt(refusals=[Refusal(index, unwritable.get(index, cause)) for index, cause in refusals])
        for batch in batches:
            total += self.apply(batch)
        total.refusals.sort()
        if total.refusals and not skip_bad:
            raise Refused(total)
        return total

    def apply(self, events: Events) -> Receipt:
        """Take events that are already checked columns with ids, as `rankstream.files` reads them."""
        self._unrated = True
        return self._engine.apply(events)

    def verdicts(self) -> list[Verdict]:
        """The verdicts made since the last call."""
        self._current()
        verdicts, self._verdicts = self._verdicts, []
        return verdicts

    def export(self, board: str) -> Iterator[bytes]:
        """The board's events and commands as JSON, which `add` reads."""
        return (record for events in self._engine.export(board) for _, record in encode(events))

    def board(self, name: str) -> Any:
        """The board itself, for tools that work on its events."""
        return self._current().board(name)

    def _current(self) -> Engine:
        if self._unrated:
            self._verdicts += self._engine.publish().verdicts
            self._unrated = False
        return self._engine


def _encoded(event: Any) -> bytes:
    record = _ENCODER.encode(event)
    # msgspec writes NaN and the infinities as null, which would pass for a field that was left out.
    if b"null" in record:
        try:
            json.dumps(msgspec.to_builtins(event, enc_hook=_plain), allow_nan=False)
        except ValueError:
            raise ValueError("a number is NaN or infinite; leave the field out, or give None") from None
    return record


def _as_json(events: Iterable[Given]) -> tuple[list[bytes], dict[int, str]]:
    """An event with no form in JSON becomes an empty record, which is refused, and its cause is given by index."""
    records: list[bytes] = []
    causes = {}
    for event in events:
        try:
            record = event.encode() if isinstance(event, str) else event
            records.append(record if isinstance(record, bytes) else _encoded(record))
        except (TypeError, ValueError, RecursionError) as error:
            causes[len(records)] = f"the event cannot be written as JSON: {error}"
            records.append(b"")
    return records, causes
