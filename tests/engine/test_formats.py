"""State that earlier releases stored. `make_fixture.py` wrote each folder."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from pytest import approx

from rankstream.engine.records import FORMAT
from tests.engine.histories import at_once, match
from tests.engine.shell import Shell


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request):
    folder = Path(__file__).parent / f"format-{request.param}"
    files = SimpleNamespace(**{file.stem: json.loads(file.read_text()) for file in folder.glob("*.json")})
    records = {key.encode(): bytes.fromhex(value) for key, value in files.records.items()}
    files.shell = Shell(files.settings, store=records)
    return files


def test_the_fixture_has_every_table(stored):
    tables = {"boards", "names", "matches", "reviews", "commands", "decisions", "answers", "folded", "ratings"}
    assert {key.partition("/")[0] for key in stored.records} == {"manifest", *tables}


def test_it_gives_the_leaderboards_that_it_gave(stored):
    assert stored.shell.queries.boards() == sorted(stored.leaderboards)
    for board, expected in stored.leaderboards.items():
        stored.shell.assert_as_reference(stored.events, board)
        # To a tolerance, since exp() differs in its last bit between platforms.
        entries = [approx(entry, abs=1e-9) for entry in expected["entries"]]
        assert json.loads(stored.shell.table(board))[0] == expected | {"entries": entries}


def test_it_still_knows_its_ids_its_fold_and_whom_it_has_erased(stored):
    shell, again = stored.shell, [event for event in stored.events if event["board"] != "chess"]
    assert shell.send(*again).duplicates == len(again)
    assert len(shell.send(match("old", 5, "a", "b")).refusals) == 1
    folded = {event["id"] for event in stored.events if event["board"] == "chess" and event["type"] == "match"}
    folded -= {event["id"] for event in shell.export("chess")}
    assert len(shell.send(*(match(id, 20, "a", "b", revision=9) for id in folded)).refusals) == len(folded) > 0
    late = match("late", 20, "newcomer", "forgotten")
    at_once(shell, [late]).restart()
    shell.assert_as_reference([*stored.events, late], "chess")


def test_it_keeps_its_verdicts_and_the_pair_that_waits(stored):
    shell = stored.shell
    pairs = [event for event in shell.export("papers") if event["id"] in stored.verdicts and event["type"] == "pair"]
    review = {"type": "review", "board": "papers", "id": "awaited", "time": 1, "item": "awaited", "reviewer": "slow"}
    shell.send(review | {"score": 1}, *(pair | {"id": f"again {pair['id']}"} for pair in pairs))
    shell.publish()
    winners = {verdict.id: verdict.winner for verdict in shell.verdicts}
    assert winners.pop("waiting") in ("p", "awaited")
    assert winners
    assert winners.items() <= {f"again {id}": winner for id, winner in stored.verdicts.items()}.items()
