"""A real server, and a real browser that fails any test in which the page logs an error or reaches elsewhere."""

import json
import re
import shutil
import sys
import urllib.request
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from testbed.child import Child
from testbed.waiting import PATIENCE, until
from tests.conftest import unavailable

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

SETTINGS = """
[boards."ladder-*"]
min_count = 2
tiers = [{name = "Gold", min = 1520}, {name = "Bronze"}]

[boards."<img src=x>*"]
tiers = [{name = "<img src=x>tier"}]

[boards.composite]
method = "composite"
"""


class Server:
    def __init__(self, folder, settings):
        self.folder, self.port = folder, 0
        (folder / "rankstream.toml").write_text(settings)

    def start(self):
        log = self.folder / "log"
        log.write_text("")
        command = [sys.executable, "-m", "rankstream", "serve", "--data", "data", "--port", str(self.port)]
        self.process = Child(command, log, cwd=self.folder)
        found = until(lambda: re.search(r"http://127\.0\.0\.1:(\d+)", log.read_text()), self.process.tail)
        self.url, self.port = found[0], int(found[1])

    def stop(self):
        self.process.kill()

    def post(self, board, *events, token=None):
        body = json.dumps([{"board": board} | event for event in events]).encode()
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        request = urllib.request.Request(f"{self.url}/events", body, headers)
        urllib.request.urlopen(request, timeout=PATIENCE).close()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        unavailable("no chromium on PATH; on Debian, apt-get install chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    # Not for the whole session: while Playwright runs, no other test could start an event loop.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def start_server(browser, tmp_path_factory):
    with ExitStack() as stack:

        def start(settings=SETTINGS):
            server = Server(tmp_path_factory.mktemp("server"), settings)
            server.start()
            stack.callback(server.stop)
            return server

        yield start


@pytest.fixture(scope="module")
def server(start_server):
    return start_server()


@pytest.fixture
def visit(browser):
    """Opens the page at an address. `failing` lets requests fail, which the browser logs as errors."""
    faults, contexts = [], []

    def visit(server, *, width=1400, failing=False, motion="no-preference", password=None, **address):
        def logged(message):
            if message.type == "error" and not (failing and message.text.startswith("Failed to load resource")):
                faults.append(f"{message.text} at {message.location['url']}")

        viewport = {"width": width, "height": 800}
        options = {"http_credentials": {"username": "any", "password": password}} if password else {}
        contexts.append(browser.new_context(viewport=viewport, locale="en-GB", reduced_motion=motion, **options))
        contexts[-1].set_default_timeout(PATIENCE * 1000)
        page = contexts[-1].new_page()
        page.on("console", logged)
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(f"{server.url}/") or faults.append(request.url))
        page.goto(f"{server.url}/#{urlencode(address)}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
