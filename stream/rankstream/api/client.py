"""The API from the other side, for the command line."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from itertools import groupby
from typing import Any

import aiohttp
import msgspec
import numpy as np

from rankstream.columns.arrays import starts_of
from rankstream.errors import BadInput, RankstreamError
from rankstream.events.encoding import encode
from rankstream.events.tables import Events
from rankstream.outputs import Leaderboard, read_leaderboard
from rankstream.settings import Http

_PATIENCE = 60.0  # seconds, for a rebalance to end
_EVENTS_AT_ONCE, _BYTES_AT_ONCE = 1 << 14, 8 << 20


class Client:
    def __init__(self, url: str, http: Http) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._write_token, self._read_token = http.token("write"), http.token("read")

    async def send(self, events: Events) -> None:
        for first in range(0, len(events), _EVENTS_AT_ONCE):
            records = [record for _, record in encode(events[first : first + _EVENTS_AT_ONCE])]
            requests = starts_of(np.array(list(map(len, records)))) // _BYTES_AT_ONCE
            for _, share in groupby(zip(requests.tolist(), records, strict=False), lambda each: each[0]):
                body, key = b"\n".join(record for _, record in share), {"Idempotency-Key": secrets.token_hex()}
                async with self._answer("/events", self._write_token, headers=key, data=body):
                    pass

    async def leaderboards(self, board: str, watch: bool = False) -> AsyncIterator[Leaderboard]:
        """The board's current leaderboard and, with `watch`, each later one."""
        token, named = self._read_token or self._write_token, {"board": board}
        if not watch:
            async with self._answer("/boards/-", token, params=named) as answer:
                yield read_leaderboard(await answer.read())
        while watch:
            async with self._answer("/boards/-/live", token, params=named, read_bufsize=4 << 20) as answer:
                with suppress(aiohttp.ClientPayloadError):  # the board has moved; ask again
                    async for line in answer.content:
                        if line.startswith(b"data:"):
                            yield read_leaderboard(line.removeprefix(b"data:"))

    async def export(self, board: str) -> AsyncIterator[bytes]:
        async with self._answer("/boards/-/export", self._write_token, params={"board": board}) as answer:
            async for piece in answer.content.iter_any():
                yield piece

    @asynccontextmanager
    async def _answer(
        self, path: str, token: str | None, headers: Mapping[str, str] = {}, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {**headers, **({"Authorization": f"Bearer {token}"} if token else {})}
        method, deadline = "POST" if "data" in options else "GET", time.monotonic() + _PATIENCE
        try:
            async with aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(connect=10)) as session:
                while True:
                    answer = await session.request(method, self._url + path, allow_redirects=False, **options)
                    if answer.status != 503 or time.monotonic() > deadline:
                        break
                    answer.release()
                    await asyncio.sleep(1)
                if answer.status != 200:
                    raise self._error(answer.status, await answer.read())
                yield answer
        except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError):
            raise BadInput(f"--url is {self._url}; expected one such as http://127.0.0.1:8080") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise RankstreamError(f"no whole answer from {self._url}: {error}") from None

    def _error(self, status: int, body: bytes) -> RankstreamError:
        try:
            cause = msgspec.json.decode(body)["error"]
        except (msgspec.DecodeError, TypeError, KeyError):
            return RankstreamError(f"{self._url} answered with status {status}; is it rankstream?")
        if status in (401, 403):
            cause += "; tokens are read from RANKSTREAM_HTTP__READ_TOKEN and RANKSTREAM_HTTP__WRITE_TOKEN"
        return (BadInput if status < 500 else RankstreamError)(f"{self._url}: {cause}")
