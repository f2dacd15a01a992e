"""The HTTP API as a user's program sees it, through the standard library, which shares no code with the server."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPMessage
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from testbed.waiting import PATIENCE, until


class Answer(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    def ok(self) -> Any:
        assert self.status == 200, (self.status, self.body)
        return self.json()


def path(*segments: str, **query: Any) -> str:
    return "".join(f"/{quote(each, safe='')}" for each in segments) + (f"?{urlencode(query, True)}" if query else "")


class Api:
    def __init__(self, url: str) -> None:
        self.url = url

    def connect(self) -> HTTPConnection:
        return HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE)

    def ask(self, target: str, body: Any = None, headers: Mapping[str, str] | None = None) -> Answer:
        """A GET; or with a body, as bytes or for JSON, a POST."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(self.connect()) as connection:
            connection.request("GET" if body is None else "POST", target, data, headers or {})
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read())

    def get(self, *segments: str, **query: Any) -> Any:
        """As a client would, it asks again after a 503."""

        def answered() -> Answer | None:
            return answer if (answer := self.ask(path(*segments, **query))).status != 503 else None

        return until(answered, f"an answer for {segments}").ok()

    def post(self, events: Any) -> Any:
        return self.ask("/events", events).ok()

    def live(self, board: str) -> Iterator[Any]:
        """Each leaderboard, until the stream ends or is cut."""
        with closing(self.connect()) as connection:
            connection.request("GET", path("boards", board, "live"))
            answer = connection.getresponse()
            assert (answer.status, answer.headers["Content-Type"]) == (200, "text/event-stream")
            yield from (json.loads(line[5:]) for line in answer if line.startswith(b"data:"))

    def metrics(self) -> dict[str, float]:
        lines = (line.rpartition(" ") for line in self.ask("/metrics").body.decode().splitlines() if line[0] != "#")
        return {name: float(value) for name, _, value in lines}
