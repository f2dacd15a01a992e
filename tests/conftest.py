"""What tests need from outside: a Kafka broker and the real data files."""

import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import pytest
from hypothesis import settings

from rankstream.columns.arrays import blank
from testbed.cluster import Cluster, missing

ROOT = Path(__file__).parent.parent

# Each test draws the same examples on every run. No deadline: a kernel's first call compiles it.
settings.register_profile("repeatable", derandomize=True, deadline=None)
settings.load_profile("repeatable")


def unavailable(reason: str) -> NoReturn:
    """Skip the test; in CI fail it, since there a skip would pass unseen."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def can_start_kafka() -> None:
    """For tests that need a cluster of their own."""
    if reason := missing():
        unavailable(f"cannot start Kafka: {reason}")


@pytest.fixture(scope="session")
def brokers() -> Iterator[str]:
    """The bootstrap servers of a real Kafka."""
    if existing := os.environ.get("RANKSTREAM_TEST_BROKERS"):
        yield existing
        return
    if reason := missing():
        unavailable(f"no Kafka to test against: {reason}. Install it, or set RANKSTREAM_TEST_BROKERS")
    # Tests of compacted topics wait for the cleaner, which by default sleeps 15 s between rounds.
    with Cluster(properties={"log.cleaner.backoff.ms": 200}) as cluster:
        yield cluster.brokers


@pytest.fixture
def prefix() -> str:
    """A prefix for topics and groups that no other test shares."""
    return f"test-{uuid.uuid4().hex[:12]}-"


@pytest.fixture(scope="session")
def data() -> Path:
    """The folder of the real data files, such as football.csv."""
    folder = Path(os.environ.get("RANKSTREAM_TEST_DATA") or ROOT / "../shared/data").resolve()
    if not folder.is_dir():
        unavailable(f"no real data in {folder}; set RANKSTREAM_TEST_DATA to the folder that holds it")
    return folder


@pytest.fixture(scope="session", autouse=True)
def shared_zeros_stay_zero() -> Iterator[None]:
    """Absent columns share their memory, which has to be writable or numba would compile each kernel twice."""
    yield
    for bits in range(20, 27):
        assert not blank((1 << bits) - 1, "u1").any(), "something has written to an absent column"
