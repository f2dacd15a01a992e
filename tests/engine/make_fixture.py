"""Write the fixture of this release's stored format: `python -m tests.engine.make_fixture`.

Once a format is released its fixture never changes, since it stands for the state that users hold.
"""

import json
from pathlib import Path
from random import Random

from rankstream.engine.records import FORMAT
from tests.engine.histories import BOARDS, TICK, at_once, command, fold, lively, match, person
from tests.engine.shell import Shell, bits


def main():
    boards = {board: BOARDS[board] for board in ("chess", "league", "bank", "papers", "poll")}
    boards["grades"] = {"method": "composite"}
    events = lively(Random(1), 16, list(boards)[:-1], corrections=0.25)
    waiting = {"type": "pair", "board": "papers", "id": "waiting", "time": 1, "score_a": 3}
    marked = {"played": {"x": 0.5}, "protected": ["y"], "voter": "v", "weight": 2, "features": {"length": 1}}
    events += [
        match("named", 11 * TICK, "forgotten", person(5), context="clay"),
        match("marked", 11 * TICK, "x", "y", **marked),
        command("erase", 0, "erase", entry="forgotten"),
        command("profile", 0, "describe", entry="x", name="Xavier", tags={"land": "NO"}),
        waiting | {"item_a": "p", "reviewer_a": person(6), "item_b": "awaited", "reviewer_b": "slow"},
        {"type": "score", "board": "grades", "id": "g", "time": 1, "entry": "ann", "values": {"exam": 71}},
    ]
    shell = Shell(boards)
    at_once(shell, events[::2]).publish()
    shell.commit()
    at_once(shell, events[1::2]).send(
        command("freeze", 9 * TICK, "freeze", name="payday"), fold(6 * TICK), fold(6 * TICK, "bank")
    )
    # A board imported from a folded one, and a command without a time of its own.
    shell.send(command("start", 1, "start", events=9, board="imported"), fold(2, "imported"))
    shell.send({"type": "command", "board": "imported", "id": "undated", "action": "hide", "entry": "x"})
    shell.publish()
    shell.commit(snapshots=True)

    folder = Path(__file__).parent / f"format-{FORMAT}"
    folder.mkdir(exist_ok=True)
    files = {
        "records.json": {key.decode(): value.hex() for key, value in sorted(shell.store.items())},
        "settings.json": boards,
        "events.json": events,
        "leaderboards.json": {board: json.loads(shell.table(board))[0] for board in boards},
        "frozen.json": json.loads(bits(shell.queries.leaderboard("chess", 0, snapshot="payday")))[0],
        "verdicts.json": {verdict.id: verdict.winner for verdict in shell.verdicts},
    }
    for name, content in files.items():
        listed = isinstance(content, list)
        lines = map(json.dumps, content) if listed else (json.dumps({key: content[key]})[1:-1] for key in content)
        (folder / name).write_text(("[\n%s\n]\n" if listed else "{\n%s\n}\n") % ",\n".join(lines))


if __name__ == "__main__":
    main()
