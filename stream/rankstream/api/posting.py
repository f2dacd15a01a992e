"""The routes that take events: all of a request, or none."""

from hashlib import blake2b
from typing import TypedDict

import numpy as np

from rankstream.api.routes import Call, Denied, Routes, slowly
from rankstream.arrivals import Arrivals
from rankstream.errors import BadInput
from rankstream.events.schema import Ballot, Command, Match, Pair, Review, Score
from rankstream.events.tables import Events, Refusal
from rankstream.files.contents import Unreadable
from rankstream.files.records import split

KEY = "Idempotency-Key"
_MOST_EVENTS = 1 << 20  # more than 16 MiB of valid ones
_LISTED = 100  # of a request's refusals
_ONE_OR_MANY = (Match, Review, Pair, Ballot, Score, Command)

route = Routes()


class Stored(TypedDict):
    stored: int
    ids: list[str]


class Cause(TypedDict):
    index: int
    cause: str


class Trial(TypedDict):
    refused: list[Cause]


@route("/events", "POST", "write", takes=_ONE_OR_MANY)
async def post(call: Call) -> Stored:
    """Store one event, an array or JSON Lines, durably. One bad event refuses them all."""
    texts, batches, refusals = await _read(call)
    refusals = refusals or await _refused_elsewhere(call, batches) or await call.shell.store(batches, texts)
    if refusals:
        (index, cause), *others = sorted(refusals)
        more = f" (and {len(others):,} more)" if others else ""
        raise Denied(422, f"event {index}: {cause}{more}", refused=_listed(refusals))
    ids = np.empty(sum(map(len, batches)), object)
    for batch in batches:
        ids[batch.source] = batch.id.strings()
    return {"stored": len(ids), "ids": ids.tolist()}


@route("/events/check", "POST", "write", takes=_ONE_OR_MANY)
async def check(call: Call) -> Trial:
    """Say which of these events would be refused, and store none."""
    _, batches, refusals = await _read(call)
    return {
        "refused": _listed(refusals or await _refused_elsewhere(call, batches) + await call.shell.refusals(batches))
    }


async def _read(call: Call) -> tuple[list[bytes], list[Events], list[Refusal]]:
    key = call.request.headers.get(KEY)
    digest = blake2b(key.encode(errors="surrogateescape"), digest_size=16).digest() if key else None
    return await slowly(_checked, await call.body(), call.arrivals, digest)


def _checked(body: bytes, arrivals: Arrivals, key: bytes | None) -> tuple[list[bytes], list[Events], list[Refusal]]:
    try:
        records = split(body.removeprefix(b"\xef\xbb\xbf")).texts
    except (Unreadable, UnicodeDecodeError) as error:
        raise Denied(422, str(error)) from None
    if len(records) > _MOST_EVENTS:
        raise BadInput(f"the request has more than {_MOST_EVENTS:,} events")
    return records, *arrivals.checked(records, key)


async def _refused_elsewhere(call: Call, batches: list[Events]) -> list[Refusal]:
    trials = await call.peers.ask(call.request, call.shell.peers(batches), "/events/check")
    return [Refusal(each["index"], each["cause"]) for trial in trials for each in trial["refused"]]


def _listed(refusals: list[Refusal]) -> list[Cause]:
    return [{"index": index, "cause": cause} for index, cause in sorted(refusals)[:_LISTED]]
