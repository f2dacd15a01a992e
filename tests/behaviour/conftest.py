import uuid
from contextlib import ExitStack

import pytest

from rankstream.settings import load
from testbed.clients import Reader, Writer
from testbed.worker import Worker
from tests.behaviour.shells import OUTPUTS, SETTINGS, Embedded, OnKafka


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
        worker = stack.enter_context(Worker(brokers, prefix, settings_file.parent)).ready()
        readers = {topic: stack.enter_context(Reader(brokers, prefix + topic)) for topic in OUTPUTS}
        yield worker, settings, Writer(brokers), readers


@pytest.fixture
def embedded(settings_file):
    return Embedded(settings_file)


@pytest.fixture(params=["embedded", "kafka"])
def shell(request, embedded):
    return embedded if request.param == "embedded" else OnKafka(*request.getfixturevalue("system"))
