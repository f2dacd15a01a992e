"""The routes whose answers are written a piece at a time. Each write waits for the reader, which bounds memory."""

import asyncio

import msgspec
from aiohttp import web

from rankstream.api.routes import Call, Routes, slowly
from rankstream.api.shell import Elsewhere, Unavailable
from rankstream.engine import Engine
from rankstream.events.encoding import json_lines
from rankstream.events.tables import Events

_EVENT_STREAM, _JSON_LINES = "text/event-stream", "application/jsonl"
_LOOK_EVERY = 1.0  # seconds, for a board that has moved away
_QUIET_LOOKS = 15  # and then a comment, since proxies close a silent connection

route = Routes()


@route("/boards/{board}/live", media=_EVENT_STREAM)
async def live(call: Call, board: str) -> web.StreamResponse:
    """Server-sent events: the leaderboard record as it stands, and then each new one. A slow reader skips some."""
    with call.shell.news.following(board) as follower:
        first = call.queries.leaderboard(board)
        response = await _begin(call, _EVENT_STREAM)
        record, quiet = msgspec.json.encode(first), 0
        await response.write(b"retry: 1000\n")
        while _holds(call, board):
            if record or quiet >= _QUIET_LOOKS:
                await response.write(b"data: %b\n\n" % record if record else b":\n\n")
                quiet = 0
            try:
                async with asyncio.timeout(_LOOK_EVERY):
                    record = await follower.next() or b""
            except TimeoutError:
                record, quiet = b"", quiet + 1
    return response


@route("/boards/{board}/export", right="write", media=_JSON_LINES)
async def export(call: Call, board: str) -> web.StreamResponse:
    """The board's events and commands as JSON Lines. They name voters and hidden entries, so this is for writers."""
    batches = await slowly(_copy, call.engine, board)
    response = await _begin(call, _JSON_LINES)
    for events in batches:
        await response.write(await slowly(json_lines, events))
    return response


async def _begin(call: Call, media: str) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": media, "X-Accel-Buffering": "no"})
    await response.prepare(call.request)
    return response


def _holds(call: Call, board: str) -> bool:
    try:
        return call.shell.engine(board) is call.engine
    except (Elsewhere, Unavailable):
        return False


def _copy(engine: Engine, board: str) -> list[Events]:
    """All in one turn, since a fold renumbers the log and a reader must not hold up the engine."""
    with engine.turn:
        return list(engine.export(board))
