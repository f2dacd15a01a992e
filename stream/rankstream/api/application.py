"""The path of a request: access, parameters, the board's owner, the route, and errors as JSON."""

import logging
import re
import time
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from rankstream.api import posting, questions, streams
from rankstream.api.access import Access
from rankstream.api.metrics import Metrics
from rankstream.api.openapi import document
from rankstream.api.peers import Peers
from rankstream.api.routes import JSON, MAX_REQUEST_BYTES, Call, Denied, Route, Routes
from rankstream.api.shell import Elsewhere, Shell, Unavailable
from rankstream.arrivals import Arrivals
from rankstream.errors import BadInput, NotFound

_PAGE = Path(__file__).with_name("page")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
    "Server": "rankstream",
}
_METRICS = web.AppKey("metrics", Metrics)

Answering = Callable[[web.Request], Awaitable[web.StreamResponse]]

route = Routes()
_json = msgspec.json.Encoder().encode


@route("/healthz", right="none")
async def alive(call: Call) -> dict[str, str]:
    """The process is alive."""
    return {"status": "alive"}


@route("/readyz", right="none")
async def ready(call: Call) -> dict[str, str]:
    """It has recovered its boards, and no rebalance is under way."""
    call.shell.engines()
    return {"status": "ready"}


@route("/metrics", media="text/plain")
async def metrics(call: Call) -> web.Response:
    """This process's Prometheus metrics."""
    body = generate_latest(call.request.app[_METRICS].registry)
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})


@route("/openapi.json", right="none")
async def openapi(call: Call) -> dict[str, Any]:
    """This document."""
    return _document()


ROUTES = [*questions.route, *streams.route, *posting.route, *route]


@cache
def _document() -> dict[str, Any]:
    return document(ROUTES)


def application(shell: Shell, access: Access) -> web.Application:
    peers, arrivals, meter = Peers(shell), Arrivals(), Metrics(shell)

    def handler(route: Route) -> Answering:
        async def handle(request: web.Request) -> web.StreamResponse:
            access.admit(request, route.right)
            return await _answer(route, Call(request, shell, peers, arrivals))

        return handle

    @web.middleware
    async def explained(request: web.Request, handler: Answering) -> web.StreamResponse:
        start = time.perf_counter()
        try:
            response = await handler(request)
        except Exception as error:
            response = _failure(error)
        meter.answered(request.match_info.route.name or "other", response.status, time.perf_counter() - start)
        return response

    async def page(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(_PAGE / "index.html")

    async def protect(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    app = web.Application(middlewares=[explained], client_max_size=MAX_REQUEST_BYTES)
    app[_METRICS] = meter
    for each in ROUTES:
        # aiohttp's own pattern for a segment leaves out braces.
        path = re.sub(r"{(\w+)}", r"{\1:[^/]+}", each.path)
        app.router.add_route(each.method, path, handler(each), name=each.handler.__name__)
    app.router.add_get("/", page)
    if _PAGE.is_dir():
        app.router.add_static("/page", _PAGE)
    app.on_response_prepare.append(protect)
    app.on_cleanup.append(lambda _: peers.close())
    return app


async def _answer(route: Route, call: Call) -> web.StreamResponse:
    arguments = route.arguments(call.request)
    try:
        if "board" in arguments:
            call.engine = call.shell.engine(arguments["board"])
        answer = await route.handler(call, **arguments)
    except Elsewhere as owner:
        return await call.peers.forward(call.request, owner.url, await call.body() if route.takes else b"")
    return answer if isinstance(answer, web.StreamResponse) else web.Response(body=_json(answer), content_type=JSON)


def _failure(error: Exception) -> web.Response:
    match error:
        case Denied():
            denied = error
        case Unavailable():
            denied = Denied(503, str(error), {"Retry-After": "1"})
        case BadInput():
            denied = Denied(404 if isinstance(error, NotFound) else 400, str(error))
        case web.HTTPException():
            allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else None
            denied = Denied(error.status, f"{error.reason.lower()}; /openapi.json lists the routes", allowed)
        case UnicodeError():
            denied = Denied(400, "the request has text that is not UTF-8")
        case ConnectionError() | HttpProcessingError() | web.RequestPayloadError():
            denied = Denied(400, "the request is broken off or malformed")
        case _:
            logging.getLogger("api").error("a request failed", exc_info=error)
            denied = Denied(500, "this is a fault in rankstream; its log has the details")
    body = _json({"error": str(denied).encode(errors="replace").decode(), **denied.more})
    return web.Response(status=denied.status, headers=denied.headers, body=body, content_type=JSON)
