"""What an engine would refuse of some events, found without changing it, so that a shell can take all or none."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cache

import numpy as np

from rankstream.boards.log import Log, same_content
from rankstream.boards.names import Names
from rankstream.boards.profiles import scrub
from rankstream.compiled import Ints
from rankstream.engine.admission import Admission, started_kind
from rankstream.engine.applying import Receipt, conflict
from rankstream.engine.directory import KINDS
from rankstream.engine.state import State
from rankstream.events.form import quoted
from rankstream.events.tables import Action, Commands, Events, Refusal

Apply = Callable[[Events], Receipt]


def rehearse(state: State, batches: Sequence[Events], afresh: Callable[[], Apply]) -> list[Refusal]:
    """If this finds nothing, applying the batches in order refuses nothing. Commands must come last.

    Events for new boards are tried on an empty engine, which `afresh` makes.
    """
    directory, ledger = state.directory, state.ledger
    admission, empty = Admission(directory, ledger, state.folded), cache(afresh)
    own: dict[str, Log[Events]] = {}  # the batches' own events, which may contradict each other
    refusals: list[Refusal] = []
    kinds = directory.facts.kind.copy()
    try:
        for batch in batches:
            batch = batch.replace(board=directory.find(batch.board_name))
            if (new := batch.board < 0).any():
                refusals += empty()(batch[new]).refusals
                batch = batch[~new]
            if not len(batch):
                continue
            if batch.kind not in own:
                own[batch.kind] = Log(type(batch), Names(ledger.secret, ledger.seed), ledger.seed)
            repeats = np.union1d(own[batch.kind].accept(batch).conflicts, _conflicts(state, batch))
            refusals += [conflict(batch, row) for row in repeats.tolist()]
            if isinstance(batch, Commands):
                refusals += _out_of_turn(batch)
                folds = batch.action == Action.FOLD
                refusals += _admit(admission, state, batch[~folds]) + _admit(admission, state, batch[folds])
            else:
                refusals += _admit(admission, state, batch)
    finally:
        directory.facts.kind[:] = kinds
    return sorted({each.source: each for each in refusals}.values())


def _admit(admission: Admission, state: State, batch: Events) -> list[Refusal]:
    """A board that has had only commands takes its kind from these, until the rehearsal ends."""
    causes, directory = admission.refused(batch), state.directory
    unborn = directory.facts.kind[batch.board] == 0
    unborn[list(causes)] = False
    if isinstance(batch, Commands):
        starts = batch[unborn & (batch.action == Action.START)]
        for board, method in zip(starts.board.tolist(), starts.label.strings(), strict=True):
            directory.facts.kind[board] = KINDS.index(started_kind(directory.settings[board], method))
    else:
        directory.facts.kind[batch.board[unborn]] = KINDS.index(batch.kind)
    return [Refusal(int(batch.source[row]), cause) for row, cause in causes.items()]


def _conflicts(state: State, batch: Events) -> Ints:
    """The rows whose id and revision are stored with other content."""
    log = state.ledger.logs[batch.kind]
    held = log.find(batch.board, batch.id)
    rows = np.flatnonzero(held >= 0)
    rows = rows[log.rows.revision[held[rows]] == batch.revision[rows]]
    if not len(rows):
        return rows
    twins = log.numbered(batch[rows], create=False)
    if isinstance(twins, Commands):
        twins = deepcopy(twins)
        scrub(twins, state.ledger.erased_profiles(twins))
    return rows[~same_content(twins, log.rows[held[rows]])]


def _out_of_turn(commands: Commands) -> Iterator[Refusal]:
    """The commands whose fate would depend on a fold or a freeze that has not been carried out yet."""
    if not np.isin(commands.action, [Action.FOLD, Action.FREEZE]).any():
        return
    folded: set[int] = set()
    frozen: dict[tuple[int, str], str] = {}
    columns = commands.source, commands.board, commands.action, commands.revision
    for source, board, action, revision, id, name in zip(
        *(each.tolist() for each in columns), commands.id.strings(), commands.label.strings(), strict=True
    ):
        if board in folded and (action != Action.FOLD or revision):
            yield Refusal(source, "a fold must be the last of its board's commands in a request")
        elif action == Action.FOLD:
            folded.add(board)
        elif action == Action.FREEZE and frozen.setdefault((board, name), f"{revision} {id}") != f"{revision} {id}":
            yield Refusal(source, f"the request freezes a table {quoted(name)} twice")
