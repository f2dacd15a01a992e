import sys

from testbed.child import Child
from testbed.cluster import free_ports
from testbed.waiting import until
from tests.behaviour.events import win
from tests.cli.conftest import run  # noqa: F401


def test_a_file_goes_in_once_and_comes_out_with_the_ratings_that_rate_gives(run, api, board):  # noqa: F811
    board, rows = f"../{board}", "date,winner,loser\n2020-01-01,ann,bob\n2020-01-01,bob,ann\n2020-01-02,cy,ann\n"
    expected = run("rate", "f.csv", "--format", "json", **{"f.csv": rows}).ratings
    for _ in range(2):
        assert run("send", "f.csv", "--board", board, "--url", api.url).status == 0
    assert run("top", board, "--url", api.url, "--format", "json").ratings == expected
    exported = run("export", board, "--url", api.url).out
    assert run("rate", "e.jsonl", "--format", "json", **{"e.jsonl": exported}).ratings == expected


def test_a_refusal_or_no_server_is_one_line(run, api):  # noqa: F811
    assert run("top", "none", "--url", api.url)[::2] == (2, f'rankstream: {api.url}: there is no board "none"\n')
    status, _, err = run("top", "none", "--url", f"127.0.0.1:{free_ports(1)[0]}")
    assert (status, err.count("\n")) == (1, 1)


def test_top_watches_a_board_move(api, board, tmp_path):
    api.post(win("a", "b", board=board))
    command = [sys.executable, "-m", "rankstream", "top", board, "--url", api.url, "--watch", "--format", "json"]
    with Child(command, tmp_path / "log") as top:
        until(lambda: '"events":1' in top.tail(), top.tail)
        api.post(win("a", "b", board=board))
        until(lambda: '"events":2' in top.tail(), top.tail)
