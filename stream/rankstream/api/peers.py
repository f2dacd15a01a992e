"""Passing requests to the processes that hold other boards. Each request carries its own credentials."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

import aiohttp
import msgspec
from aiohttp import web
from yarl import URL

from rankstream.api.shell import Shell, Unavailable

FORWARDED = "Rankstream-Forwarded"

_SENT = ("Authorization", "Content-Type", "Idempotency-Key")
_RETURNED = ("Content-Type", "Retry-After", "WWW-Authenticate", "X-Accel-Buffering")
_LOOK_EVERY = 0.5  # seconds

T = TypeVar("T")


class Peers:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),  # each live stream holds a connection
            timeout=aiohttp.ClientTimeout(sock_connect=2),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def close(self) -> None:
        await self._session.close()

    async def forward(self, request: web.Request, url: str, body: bytes) -> web.StreamResponse:
        if FORWARDED in request.headers:
            raise Unavailable("the board is moving to another worker")
        async with await self._from(url, lambda: self._send(request, url, request.rel_url.raw_path_qs, body)) as answer:
            headers = {name: answer.headers[name] for name in _RETURNED if name in answer.headers}
            if answer.content_length is not None:
                return web.Response(status=answer.status, headers=headers, body=await self._from(url, answer.read))
            response = web.StreamResponse(status=answer.status, headers=headers)
            await response.prepare(request)
            try:
                while piece := await self._from(url, answer.content.readany):
                    await response.write(piece)
            except Unavailable:
                # Cut off and not ended, so that a part of an export cannot pass for the whole.
                assert request.transport
                request.transport.abort()
            return response

    async def ask(self, request: web.Request, urls: Collection[str], path: str) -> list[Any]:
        """Each one's own part of an answer; nothing if this process is itself being asked for its part."""
        if FORWARDED in request.headers or not urls:
            return []
        body = await request.read() if request.method == "POST" else b""

        async def part(url: str) -> Any:
            async with await self._from(url, lambda: self._send(request, url, path, body)) as answer:
                if answer.status != 200:
                    raise Unavailable(f"the worker at {url} answered with status {answer.status}")
                return msgspec.json.decode(await self._from(url, answer.read))

        return await asyncio.gather(*map(part, urls))

    async def _send(self, request: web.Request, url: str, path: str, body: bytes) -> aiohttp.ClientResponse:
        headers = {name: request.headers[name] for name in _SENT if name in request.headers} | {FORWARDED: "1"}
        target = URL(url + path, encoded=True)
        return await self._session.request(
            request.method, target, headers=headers, data=body or None, allow_redirects=False
        )

    async def _from(self, url: str, step: Callable[[], Awaitable[T]]) -> T:
        """Wait for as long as that process holds boards. One that has been paused neither answers nor hangs up."""
        loop = asyncio.get_running_loop()
        timer: asyncio.TimerHandle

        def look() -> None:
            nonlocal timer
            try:
                holds = url in self._shell.peers()
            except Unavailable:
                holds = False
            if holds:
                timer = loop.call_later(_LOOK_EVERY, look)
            else:
                patience.reschedule(0)

        timer = loop.call_later(_LOOK_EVERY, look)
        try:
            async with asyncio.timeout(None) as patience:
                return await step()
        except (aiohttp.ClientError, TimeoutError):
            raise Unavailable(f"the worker at {url} does not answer") from None
        finally:
            timer.cancel()
