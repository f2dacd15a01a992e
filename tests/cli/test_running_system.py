"""The commands that talk to Kafka, against a real broker and a real worker."""

import json
import signal
import socket
import subprocess
import sys
import time
import uuid
from subprocess import PIPE

import pytest
from pytest import approx

from testbed.waiting import until

COMMAND = [sys.executable, "-m", "rankstream"]
PATIENCE = 120  # seconds; a worker may have to compile first


@pytest.fixture(scope="module")
def system(brokers, tmp_path_factory):
    """The flags that reach a running worker. Each test uses boards of its own."""
    folder = tmp_path_factory.mktemp("system")
    (folder / "small.toml").write_text("[kafka]\nshards = 2\npartitions = 2\n")
    flags = ["--brokers", brokers, "--prefix", f"cli-{uuid.uuid4().hex[:12]}-", "--config", str(folder / "small.toml")]
    with subprocess.Popen([*COMMAND, "worker", *flags], cwd=folder) as worker:
        yield flags
        worker.kill()


def published(run, system, board, events):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        result = run("top", board, "--format", "json", "--limit", 3, *system)
        if result.status == 0 and result.records[0]["events"] >= events:
            return result
    pytest.fail(f"{board} never had {events} events: {result}")


def test_football_sent_and_exported_gives_the_reference_ratings(run, system, data):
    expected = approx({"Spain": 2112.0645, "Argentina": 2083.3120, "France": 2011.1881}, abs=1e-4)
    assert "49,520 events sent" in run("send", data / "football.csv", "--board", "football", *system).err
    assert published(run, system, "football", 49_520).ratings == expected
    assert run("top", "football", *system).out.splitlines()[2].split()[:3] == ["1", "Spain", "2112.1"]
    exported = run("export", "football", *system).out
    assert run("rate", "f", "--format", "json", "--limit", 3, f=exported).ratings == expected


def test_starting_ratings_are_sent_with_the_matches(run, system):
    files = {"f": "date,winner,loser\n2024-01-31,x,y\n", "s": "player,rating\nx,1000\ny,1000\n"}
    assert "3 events sent" in run("send", "f", "--start", "s", "--board", "started", *system, **files).err
    until(lambda: published(run, system, "started", 1).ratings == {"x": 1016, "y": 984}, "the starting ratings")


def test_top_keeps_what_a_method_adds(run, system):
    run("send", "f", "--board", "poll", *system, f="voter,ranking\nv,A > B\n")
    run("send", "f", "--board", "papers", *system, f="item,reviewer,score\np,r,2\np,s,5\n")
    assert published(run, system, "poll", 1).records[0]["condorcet_winner"] == "A"
    assert published(run, system, "papers", 2).records[0]["entries"][0]["raw_mean"] == 3.5


def test_nothing_is_sent_unless_every_file_is_sound(run, system):
    files = {"f": "id,winner,loser\n1,x,y\n", "g": "id,winner,loser\n2,x,y\n1,y,x\n"}
    refused = run("send", "f", "g", "--board", "sound", *system, **files)
    assert (refused.status, 'g line 3: id "1" repeats' in refused.err) == (2, True)
    run("send", "h", "--board", "sound", *system, h="winner,loser\nann,bob\n")
    assert published(run, system, "sound", 1).ratings == {"ann": 1516, "bob": 1484}


def test_undated_rows_keep_their_order_and_are_new_each_time(run, system):
    command = ("send", "f", "--board", "undated", "--skip-bad", *system)
    assert "2 events sent" in run(*command, f="winner,loser\nann,bob\nx,x\nbob,ann\n").err
    assert published(run, system, "undated", 2).ratings == approx({"ann": 1498.53, "bob": 1501.47}, abs=0.01)
    run(*command)
    published(run, system, "undated", 4)
    times = [event["time"] for event in run("export", "undated", *system).records]
    assert times[0] == times[1] != times[2] == times[3]


def test_a_watch_shows_the_demos_feed_and_ends_cleanly_on_ctrl_c(run, system):
    assert run("demo", "--seconds", 0.1, "--speed", 90, *system).status == 0
    watching = [*COMMAND, "top", "demo-chess", "--watch", "--format", "json", *system]
    with subprocess.Popen(watching, stdout=PIPE, stderr=PIPE) as watch:
        try:
            counts = (json.loads(line)["events"] for line in watch.stdout)
            assert 7 in counts
            run("demo", "--seconds", 0.1, "--speed", 90, *system)
            assert 14 in counts
        finally:
            watch.send_signal(signal.SIGINT)
        assert (len(watch.communicate(timeout=30)[1].splitlines()), watch.returncode) == (1, 0)


def test_an_unknown_board_is_named(run, system):
    run("topics", "--create", *system)
    for command in ("top", "export"):
        result = run(command, "nowhere", *system)
        assert (result.status, '"nowhere"' in result.err) == (2, True)


def test_topics_are_made_once(run, brokers, prefix):
    command = ("topics", "--create", "--brokers", brokers, "--prefix", prefix, "--config", "c")
    first = run(*command, c="[kafka]\nshards = 1\npartitions = 1")
    assert f"{prefix}match-results" in first.out
    assert (first.err, run(*command).err) == (
        "13 topics created, 0 already there\n",
        "0 topics created, 13 already there\n",
    )


def test_a_broker_that_is_away_is_one_line_and_status_1(run):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert "cleanup.policy=compact" in run("topics", "--brokers", address).out
        result = run("top", "chess", "--brokers", address)
    assert (result.status, len(result.err.splitlines())) == (1, 1)
    assert f"no Kafka broker answers at {address}" in result.err
