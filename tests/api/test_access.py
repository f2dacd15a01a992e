import socket
from base64 import b64encode

import pytest
from aiohttp.test_utils import make_mocked_request

from rankstream.api import Listener
from rankstream.api.access import Access
from rankstream.api.routes import Denied
from rankstream.errors import BadInput, RankstreamError
from rankstream.settings import Http
from testbed.api import path
from testbed.server import Server
from tests.behaviour.events import win

READ, WRITE = "1234567890123456789", "the-token-for-writing"
ELSEWHERE = "192.0.2.1"  # only ever a setting: nothing listens on it


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def basic(token):
    return {"Authorization": f"Basic {b64encode(f'anyone:{token}'.encode()).decode()}"}


def statuses(headers, **settings):
    """Of a probe, a read and a write."""
    access, request = Access(Http(**settings)), make_mocked_request("GET", "/", {"Host": "localhost"} | headers)

    def status(right):
        try:
            access.admit(request, right)
        except Denied as denied:
            return denied.status
        return 200

    return tuple(map(status, ("none", "read", "write")))


@pytest.mark.parametrize("host", [ELSEWHERE, "0.0.0.0", "::", "example.test"])
@pytest.mark.parametrize("tokens", [{}, {"read_token": READ}, {"write_token": WRITE}])
def test_listening_beyond_loopback_needs_both_tokens_or_public_reads(host, tokens):
    with pytest.raises(BadInput, match="public_reads"):
        Access(Http(host=host, **tokens))


@pytest.mark.parametrize(
    "tokens", [{"read_token": READ, "write_token": READ}, {"read_token": "tiny"}, {"write_token": ""}]
)
def test_equal_or_short_tokens_are_refused_without_being_shown(tokens):
    with pytest.raises(BadInput) as error:
        Access(Http(**tokens))
    assert not any(token and token in f"{error.value} {Http(**tokens)}" for token in tokens.values())


@pytest.mark.parametrize("host", [ELSEWHERE, "127.0.0.1"])
@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, (200, 401, 401)),
        (bearer(READ[:-1]), (200, 401, 401)),
        ({"Authorization": "Basic é"}, (200, 401, 401)),
        ({"Rankstream-Forwarded": "1"}, (200, 401, 401)),
        (bearer(READ), (200, 200, 403)),
        (basic(READ), (200, 200, 403)),
        (basic(WRITE), (200, 200, 401)),
        (bearer(WRITE), (200, 200, 200)),
    ],
)
def test_each_token_gives_its_own_right(host, headers, expected):
    assert statuses(headers, host=host, read_token=READ, write_token=WRITE) == expected


def test_public_reads_never_open_writes():
    assert statuses({}, host=ELSEWHERE, public_reads=True) == (200, 200, 403)
    assert statuses(bearer(""), host=ELSEWHERE, public_reads=True) == (200, 200, 403)
    assert statuses({}, host=ELSEWHERE, public_reads=True, write_token=WRITE) == (200, 200, 401)


def test_a_proxys_name_can_be_allowed():
    proxied = {"Host": "ranks.test", "Origin": "https://ranks.test"}
    assert statuses(proxied) == (403, 403, 403)
    assert statuses(proxied, hosts=("ranks.test",)) == (200, 200, 200)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "rebound.test", "Origin": "http://rebound.test"},
        {"Host": "127.0.0.1.rebound.test"},
    ],
)
def test_another_sites_page_can_neither_post_nor_read(api, board, headers):
    assert api.ask("/events", win("a", "b", board=board), headers | {"Content-Type": "text/plain"}).status == 403
    assert api.ask("/boards", None, headers).status == 403
    assert api.ask(path("boards", board)).status == 404
    api.ask("/events", win("a", "b", board=board), {"Origin": api.url}).ok()


def test_tokens_from_a_variable_and_a_file_guard_every_route_and_are_never_logged(tmp_path):
    (tmp_path / "token").write_text(WRITE + "\n")
    variables = {"RANKSTREAM_HTTP__READ_TOKEN": READ, "RANKSTREAM_HTTP__WRITE_TOKEN_FILE": "token"}
    with Server(tmp_path, environment=variables) as server:
        api = server.ready().api
        paths = api.get("openapi.json")["paths"]
        routes = [(each, b"" if method == "post" else None) for each in paths for method in paths[each]]
        assert {each for each, body in routes if api.ask(each, body).status != 401} == {
            "/healthz",
            "/readyz",
            "/openapi.json",
        }
        writers = {each for each, body in routes if api.ask(each, body, bearer(READ)).status == 403}
        assert writers == {"/events", "/events/check", "/boards/{board}/export"}
        api.ask("/events", win("a", "b"), bearer(WRITE)).ok()
        assert api.ask("/boards", None, bearer(WRITE + "\0")).status == 400
        assert server.stop() == 0
        assert READ not in server.said()
        assert WRITE not in server.said()


def test_a_busy_port_is_an_error_if_it_was_chosen_and_otherwise_gives_way_to_a_free_one(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port, said = busy.getsockname()[1], []
        with pytest.raises(RankstreamError, match=f"port {port}: Address already in use"):
            Listener(Http(port=port), said.append)
        monkeypatch.setattr("rankstream.api.listening._PORT", port)
        assert not Listener(Http(), said.append).url.endswith(f":{port}")
        assert said == [f"port {port} is busy, so a free one is used; choose one with --port"]
