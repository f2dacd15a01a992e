"""State that earlier releases stored. `make_fixture.py` wrote each folder."""

import json
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from pytest import approx

from rankstream.boards.frozen import FrozenRows
from rankstream.boards.names import NameRows
from rankstream.boards.verdicts import Answers, Decisions
from rankstream.engine.directory import Facts
from rankstream.engine.folding import IdPrints
from rankstream.engine.records import FORMAT, Records
from rankstream.engine.state import State
from rankstream.events.tables import TABLES, Events, Parts, Values
from rankstream.settings import parse
from tests.engine.histories import TICK, at_once, match
from tests.engine.shell import Shell, bits


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request):
    folder = Path(__file__).parent / f"format-{request.param}"
    files = SimpleNamespace(**{file.stem: json.loads(file.read_text()) for file in folder.glob("*.json")})
    records = {key.encode(): bytes.fromhex(value) for key, value in files.records.items()}
    files.shell = Shell(files.settings, store=records)
    return files


def columns(table):
    """Those of a packed table, with those of the tables in it."""
    nested = {
        name: column[1]
        for name, column in table[1].items()
        if isinstance(column[1][0], int) and isinstance(column[1], list)
    }
    return {*table[1], *(f"{name}.{inner}" for name, items in nested.items() for inner in columns(items))}


def test_the_fixture_of_this_format_has_every_table_and_column():
    records = json.loads((Path(__file__).parent / f"format-{FORMAT}/records.json").read_text())
    tables = dict(TABLES, boards=Facts, names=NameRows, decisions=Decisions, answers=Answers)
    tables |= {"frozen": FrozenRows, "folded": IdPrints}
    assert {key.partition("/")[0] for key in records} == {
        "manifest",
        "ratings",
        *State(parse({}), b"", Records()).chunks,
    }
    held = {name: set() for name in tables}
    for key, value in records.items():
        if (name := key.partition("/")[0]) in tables:
            held[name] |= columns(msgspec.msgpack.decode(bytes.fromhex(value)[8:]))
    for name, table in tables.items():
        assert held[name] >= set(table.columns()) - set(Events.columns() if name in TABLES else []), name
    shared = {
        *Events.columns(),
        *(f"parts.{each}" for each in Parts.columns()),
        *(f"values.{each}" for each in Values.columns()),
    }
    assert shared - set().union(*(held[kind] for kind in TABLES)) == {
        "source",
        "board_name",
        "voter_name",
        "parts.name",
    }


def test_it_gives_the_leaderboards_that_it_gave(stored):
    assert stored.shell.queries.boards() == sorted([*stored.leaderboards, "imported"])
    for board, expected in stored.leaderboards.items():
        stored.shell.assert_as_reference(stored.events, board)
        # To a tolerance, since exp() differs in its last bit between platforms.
        entries = [entry | {"rating": approx(entry["rating"], abs=1e-9)} for entry in expected["entries"]]
        assert json.loads(stored.shell.table(board))[0] == expected | {"entries": entries}
    assert json.loads(bits(stored.shell.queries.leaderboard("chess", 0, snapshot="payday"))) == [stored.frozen]


def test_it_still_knows_its_ids_its_fold_and_whom_it_has_erased(stored):
    shell, again = stored.shell, [event for event in stored.events if event["board"] not in ("chess", "bank")]
    assert shell.send(*again).duplicates == len(again)
    assert len(shell.send(match("old", 5, "a", "b")).refusals) == 1
    folded = {event["id"] for event in stored.events if event["board"] == "chess" and event["type"] == "match"}
    folded -= {event["id"] for event in shell.export("chess")}
    assert len(shell.send(*(match(id, 20 * TICK, "a", "b", revision=9) for id in folded)).refusals) == len(folded) > 0
    late = match("late", 20 * TICK, "newcomer", "forgotten")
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
