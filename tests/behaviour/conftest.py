import uuid
from contextlib import ExitStack

import pytest

from rankstream.settings import load
from testbed.clients import Reader, Writer
from testbed.server import Server
from testbed.worker import Worker, settled
from tests.behaviour.shells import OUTPUTS, SETTINGS, Embedded, OnKafka, OnWorkers, OverHttp


@pytest.fixture(scope="session")
def settings_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("behaviour") / "rankstream.toml"
    file.write_text(SETTINGS)
    return file


@pytest.fixture(scope="session")
def system(brokers, settings_file):
    prefix = f"behaviour-{uuid.uuid4().hex[:12]}-"
    settings = load(settings_file, {"kafka": {"brokers": brokers, "prefix": prefix}})
    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(brokers, prefix, settings_file.parent)) for _ in range(2)]
        settled(workers)
        readers = {topic: stack.enter_context(Reader(brokers, prefix + topic)) for topic in OUTPUTS}
        yield workers, settings, Writer(brokers), readers


@pytest.fixture(scope="session")
def server(settings_file):
    with Server(settings_file.parent) as server:
        yield server.ready()


@pytest.fixture
def embedded(settings_file):
    return Embedded(settings_file)


@pytest.fixture(params=["embedded", "kafka", "serve", "workers"])
def shell(request, embedded):
    if request.param == "embedded":
        return embedded
    if request.param == "serve":
        return OverHttp([request.getfixturevalue("server")])
    return (OnKafka if request.param == "kafka" else OnWorkers)(*request.getfixturevalue("system"))
