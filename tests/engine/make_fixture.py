"""Write the fixture of this release's stored format: `python -m tests.engine.make_fixture`.

Once a format is released its fixture never changes, since it stands for the state that users hold.
"""

import json
from pathlib import Path
from random import Random

from rankstream.engine.records import FORMAT
from tests.engine.histories import BOARDS, at_once, command, history, match, person
from tests.engine.shell import Shell


def main():
    boards = {board: BOARDS[board] for board in ("chess", "league", "papers")}
    events = history(Random(1), 24, boards, corrections=0.25)
    waiting = {"type": "pair", "board": "papers", "id": "waiting", "time": 1, "score_a": 3}
    events += [
        match("named", 11, "forgotten", person(5), context="clay"),
        command("erase", 0, "erase", entry="forgotten"),
        waiting | {"item_a": "p", "reviewer_a": person(6), "item_b": "awaited", "reviewer_b": "slow"},
    ]
    shell = Shell(boards)
    at_once(shell, events[::2]).publish()
    shell.commit()
    at_once(shell, events[1::2]).send(command("fold", 0, "fold", before=6))
    shell.publish()
    shell.commit(snapshots=True)

    folder = Path(__file__).parent / f"format-{FORMAT}"
    folder.mkdir(exist_ok=True)
    files = {
        "records.json": {key.decode(): value.hex() for key, value in sorted(shell.store.items())},
        "settings.json": boards,
        "events.json": events,
        "leaderboards.json": {board: json.loads(table)[0] for board, table in shell.tables().items()},
        "verdicts.json": {verdict.id: verdict.winner for verdict in shell.verdicts},
    }
    for name, content in files.items():
        listed = isinstance(content, list)
        lines = map(json.dumps, content) if listed else (json.dumps({key: content[key]})[1:-1] for key in content)
        (folder / name).write_text(("[\n%s\n]\n" if listed else "{\n%s\n}\n") % ",\n".join(lines))


if __name__ == "__main__":
    main()
