import json
import resource
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import count

import pytest

from rankstream.embedded.database import Database
from testbed.server import Server
from testbed.waiting import PATIENCE, until
from tests.behaviour.events import command, win

SIZE = 50


def post_until_stopped(api, client, acknowledged):
    for number in count():
        request = f"{client}.{number}"
        try:
            answer = api.ask("/events", [win(f"p{at}", f"q{number}", f"{request}/{at}") for at in range(SIZE)])
        except (OSError, HTTPException):
            return
        if answer.status != 200:
            return
        acknowledged.add(request)


def assert_whole(api, acknowledged):
    """Every acknowledged request is stored, and no request is stored in part."""
    ids = [json.loads(line)["id"] for line in api.ask("/boards/matches/export").body.splitlines()]
    requests = {id.partition("/")[0] for id in ids}
    assert acknowledged <= requests
    assert len(ids) == SIZE * len(requests) == api.get("boards", "matches")["events"]


def test_kill_9_under_load_loses_no_acknowledged_event_and_versions_never_fall(tmp_path):
    acknowledged = set()
    for round in (1, 2):
        with ThreadPoolExecutor() as pool, Server(tmp_path) as server:
            clients = [
                pool.submit(post_until_stopped, server.ready().api, f"{round}.{each}", acknowledged) for each in "abcd"
            ]
            until(lambda round=round: len(acknowledged) > 100 * round, "requests to be acknowledged")
            version = server.api.get("boards", "matches")["version"]
            assert not any(client.done() for client in clients)
    with Server(tmp_path) as server:
        assert_whole(server.ready().api, acknowledged)
        assert server.api.get("boards", "matches")["version"] >= version


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_failed_write_stops_the_server_and_is_not_acknowledged(tmp_path):
    acknowledged = set()
    with Server(tmp_path) as server:
        resource.prlimit(server.ready().pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        post_until_stopped(server.api, "a", acknowledged)
        assert server.wait(PATIENCE) == 1
        assert "rankstream.sqlite" in server.tail(1)
    with Server(tmp_path) as server:
        assert_whole(server.ready().api, acknowledged)


def test_a_second_process_on_the_same_data_is_refused(tmp_path):
    first = Database(tmp_path / "data")
    with Server(tmp_path) as second:
        assert second.wait(PATIENCE) == 1
        assert "another process is using" in second.said()
    first.close()


def test_an_erased_name_is_in_no_file_once_the_erase_is_acknowledged(server, api, board):
    def files():
        return b"".join(file.read_bytes() for file in (server.log.parent / "data").iterdir())

    api.post([win("Xanthippe", "b", board=board), command("describe", entry="Xanthippe", name="Mrs S", board=board)])
    for number in range(80):  # so that records merge, and leave old copies behind
        api.post([win(f"a{number}.{at}", "Xanthippe", board=board) for at in range(100)])
    assert b"Xanthippe" in files()
    assert b"Mrs S" in files()
    api.post(command("erase", entry="Xanthippe", board=board))
    assert b"Xanthippe" not in files()
    assert b"Mrs S" not in files()
