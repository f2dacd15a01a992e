"""Folding: a board's old events become `start` commands, and leave its log."""

from collections.abc import Mapping

import numpy as np

from rankstream.boards.inboxes import by_board
from rankstream.boards.ledger import Ledger
from rankstream.boards.log import REPLACED
from rankstream.boards.matches import MatchBoard
from rankstream.columns.arrays import NO_ROWS, starts_of
from rankstream.columns.growing import Growing
from rankstream.columns.index import Index, Keys
from rankstream.columns.table import Nested, Table, concat, numbers, text
from rankstream.columns.text import Text
from rankstream.compiled import Bools, Ints
from rankstream.engine.directory import Directory
from rankstream.events.defaults import with_ids
from rankstream.events.tables import Action, Commands, Matches, Parts

REMEMBERED_IDS = 100_000  # for each board; a bound, or folding could not keep memory flat


class IdPrints(Table):
    board: Ints = numbers(np.int32)
    print: Text = text()  # eight bytes of the id's hash


class FoldedIds:
    """Enough of folded events' ids to tell a correction that comes too late from one that comes early."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._table, self._index = Growing(IdPrints(0)), Index(seed)

    @property
    def rows(self) -> IdPrints:
        return self._table.rows

    def prints(self, boards: Ints, ids: Text) -> IdPrints:
        return IdPrints(len(ids), board=boards, print=Text.of_rows(ids.hashes(self._seed).astype("<u8")[:, None]))

    def holds(self, boards: Ints, ids: Text) -> Bools:
        return self._index.find(_keys(self.rows), _keys(self.prints(boards, ids))) >= 0

    def load(self, more: IdPrints) -> None:
        self._table.extend(more[self._index.claim(_keys(self.rows), _keys(more)).fresh])

    def keep(self, kept: Bools) -> None:
        rows = self.rows[kept]
        self._table, self._index = Growing(IdPrints(0)), Index(self._seed)
        self.load(rows)


def _keys(prints: IdPrints) -> Keys:
    return Keys(prints.board, prints.print)


def fold(boards: Mapping[int, MatchBoard], directory: Directory, ledger: Ledger, ids: FoldedIds) -> dict[str, Bools]:
    """Fold rated boards up to their horizons. Returns which rows of each table are kept; new ones follow those."""
    log, facts = ledger.logs[Matches.kind], directory.facts
    folding = np.zeros(len(facts), bool)
    folding[list(boards)] = True
    matches, replaced = log.rows, log.marks & REPLACED != 0
    old = folding[matches.board] & ~replaced & (matches.time < facts.horizon[matches.board])
    leaving = by_board(np.flatnonzero(old).astype(np.int32), matches.board)

    remembered = np.bincount(ids.rows.board, minlength=len(facts))
    made = []
    for number, board in boards.items():
        rows = leaving.get(number, NO_ROWS)
        made.append(_starts(board, int(facts.horizon[number]), np.unique(matches.parts[rows].items.entry)))
        if not made[-1].events[-1] <= remembered[number] + len(rows) <= REMEMBERED_IDS:
            directory.note(number, forgetful=True)
    starts, commands = concat(made), ledger.commands.rows

    superseded = (commands.action == Action.START) & np.isin(commands.subjects(), starts.subjects())
    kept = {
        Matches.kind: ~(old | (folding[matches.board] & replaced)),
        Commands.kind: ~(superseded | (folding[commands.board] & (ledger.commands.marks & REPLACED != 0))),
        "folded": ~facts.forgetful[ids.rows.board],
    }
    memorable = old & ~facts.forgetful[matches.board]
    ids.keep(kept["folded"])
    ids.load(ids.prints(matches.board[memorable], matches.id[memorable]))
    ledger.rewrite(matches[kept[Matches.kind]])
    ledger.rewrite(concat([commands[kept[Commands.kind]], starts]))
    return kept


def _starts(board: MatchBoard, horizon: int, entries: Ints) -> Commands:
    """A command for each of these entries, and a last one that counts the board's folded events."""
    standings, events, latest = board.before(horizon)
    own, size = standings[entries], len(entries) + 1
    starts = Commands(
        size,
        board=np.full(size, board.number, np.int32),
        action=np.full(size, Action.START, np.uint8),
        time=np.append(np.full(len(entries), horizon), latest),
        parts=Nested(starts_of(np.arange(size) < len(entries)), Parts(len(entries), entry=entries)),
        events=np.append(np.zeros(len(entries), np.int64), events),
        rating=np.append(own.rating, 0),
        **{tally: np.append(getattr(own, tally), 0).astype(np.int64) for tally in ("wins", "draws", "losses")},
    )
    # The last id must not depend on the size, or it would meet an entry's when an imported board folds again.
    return with_ids(starts, "s", (horizon, 16), (np.append(np.arange(len(entries)), 0xFFFFFFFF), 8))
