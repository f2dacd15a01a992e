"""Who may read and write."""

import hmac
from base64 import b64decode
from contextlib import suppress
from hashlib import sha256
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web

from rankstream.api.routes import Denied, Right
from rankstream.errors import BadInput
from rankstream.settings import Http


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Access:
    def __init__(self, http: Http) -> None:
        read, write = http.token("read"), http.token("write")
        self._local = is_loopback(http.host)
        if read and read == write:
            raise BadInput("http.read_token and http.write_token must differ")
        if not (self._local or http.public_reads or (read and write)):
            raise BadInput(
                f"listening on {http.host} needs both http.read_token and http.write_token, or http.public_reads = true"
            )
        self._read, self._write = (_digest(token.encode()) if token else None for token in (read, write))
        self._open: set[Right] = {"none"}
        if http.public_reads or not read:
            self._open.add("read")
        if self._local and not (read or write or http.public_reads):
            self._open.add("write")
        self._hosts = {_host(each) for each in (*http.hosts, urlsplit(http.advertise or "").netloc) if each}

    def admit(self, request: web.Request, right: Right) -> None:
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        # Another site can make its own name lead to 127.0.0.1, and is then its own origin.
        if self._local and not (is_loopback(name := _host(host)) or name in self._hosts):
            raise Denied(403, "this server answers only to loopback names; add others to http.hosts")
        if origin is not None and (site := origin.partition("://")[2]) != host and _host(site) not in self._hosts:
            raise Denied(403, "requests from another site's page are refused")
        if right in self._open:
            return
        if right == "write" and not self._write:
            raise Denied(403, "this server has no write token; set http.write_token")
        scheme, token = _credentials(request)
        # A browser repeats a Basic password by itself, so one never allows a write.
        writer = self._write and hmac.compare_digest(token, self._write) and (scheme == "bearer" or right == "read")
        reader = self._read and hmac.compare_digest(token, self._read)
        if reader and right == "write":
            raise Denied(403, "this needs the write token")
        if not (reader or writer):
            # Basic alone, since Chromium ignores a challenge that shares its header with another.
            challenge = 'Basic realm="rankstream"' if right == "read" else "Bearer"
            cause = f"this needs the {right} token, as the header Authorization: Bearer TOKEN"
            raise Denied(401, cause, {"WWW-Authenticate": challenge})


def _host(authority: str) -> str:
    name = authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]
    return name.lower()


def _credentials(request: web.Request) -> tuple[str, bytes]:
    scheme, _, text = request.headers.get("Authorization", "").partition(" ")
    scheme, token = scheme.lower(), b""
    if scheme == "bearer":
        token = text.strip().encode(errors="surrogateescape")
    elif scheme == "basic":
        with suppress(ValueError):
            token = b64decode(text).partition(b":")[2]
    return scheme, _digest(token)


def _digest(token: bytes) -> bytes:
    """Of one length, so that the time of a comparison does not tell the token's."""
    return sha256(token).digest()
