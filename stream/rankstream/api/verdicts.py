"""A board's verdicts, read back from its stored decisions. A server with no broker has no topic to put them on."""

import numpy as np

from rankstream.boards.reviews import ReviewBoard
from rankstream.engine import Engine
from rankstream.errors import BadInput
from rankstream.events.form import quoted
from rankstream.outputs import Verdict


def made(engine: Engine, name: str, limit: int, offset: int) -> list[Verdict]:
    """In the order in which they were made, less those about an item that is hidden or erased. Slow."""
    with engine.turn:
        board = engine.board(name)
        if not isinstance(board, ReviewBoard):
            raise BadInput(f"board {quoted(name)} holds {board.kind}; only reviews have verdicts")
        stored, log = board.ledger.verdicts, board.log.rows
        rows = stored.answers.pair
        pairs = log[rows[log.board[rows] == board.number][offset : offset + limit]]
        parts = pairs.parts.items.entry.reshape(-1, 4)
        decisions = stored.decide(board.number, parts, lambda none: (none, np.empty(0)))
        sides = decisions.winner, parts[:, 0] + parts[:, 2] - decisions.winner
        winners, losers = map(board.display.standings.ids_or_none, sides)
        rules = np.where(parts[:, 1] == parts[:, 3], "same-reviewer", "cardinal").tolist()
        lines = zip(pairs.id.strings(), winners, losers, decisions.probability.tolist(), rules, strict=True)
        return [Verdict(name, *line) for line in lines if None not in line]
