import uuid

import pytest

from testbed.server import Server

SETTINGS = """
publish_every = 0

[boards."ranged-*"]
range = [1, 10]

[boards."ladder-*"]
publish_changes = true
tiers = [{name = "Gold", min = 1510}, {name = "Iron", min = 0}]

[boards."monthly-*"]
seasons = "monthly"

[boards."wide-*"]
top = 1000
"""


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    (folder / "rankstream.toml").write_text(SETTINGS)
    with Server(folder) as server:
        yield server.ready()
        assert "Traceback" not in server.said()


@pytest.fixture
def api(server):
    return server.api


@pytest.fixture
def board():
    return uuid.uuid4().hex
