"""The socket, and the server on it."""

import errno
import logging
import os
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from rankstream.api.access import Access
from rankstream.api.application import application
from rankstream.api.shell import Shell
from rankstream.errors import RankstreamError
from rankstream.settings import Http

_PORT = 8080
_LONGEST_LINE = 1 << 20  # room for the most ids that `among` takes
_SWITCH_SECONDS = 0.0002

# aiohttp logs each malformed request with its bytes, which may hold a token.
_UNHEARD = logging.Logger("aiohttp.server")
_UNHEARD.disabled = True


class Listener:
    """Checks the settings and takes the port at once, so that a mistake in either stops a process before it works."""

    def __init__(self, http: Http, say: Callable[[str], None]) -> None:
        self._access = Access(http)
        try:
            self._socket = _listen(http.host, _PORT if http.port is None else http.port)
        except OSError as error:
            if http.port is not None or error.errno != errno.EADDRINUSE:
                cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
                raise RankstreamError(f"cannot listen on {http.host} port {http.port or _PORT}: {cause}") from None
            self._socket = _listen(http.host, 0)
            say(f"port {_PORT} is busy, so a free one is used; choose one with --port")
        host, port = self._socket.getsockname()[:2]
        host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = (http.advertise or f"http://{host}:{port}").rstrip("/")

    @asynccontextmanager
    async def serving(self, shell: Shell) -> AsyncIterator[None]:
        # A query gives up the interpreter at each kernel, and by default would wait 5 ms for a busy thread each time.
        sys.setswitchinterval(_SWITCH_SECONDS)
        runner = web.AppRunner(
            application(shell, self._access),
            access_log=None,
            logger=_UNHEARD,
            handler_cancellation=True,
            shutdown_timeout=0.5,
            max_line_size=_LONGEST_LINE,
        )
        await runner.setup()
        try:
            await web.SockSite(runner, self._socket, backlog=1024).start()
            yield
        finally:
            await runner.cleanup()


def _listen(host: str, port: int) -> socket.socket:
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
