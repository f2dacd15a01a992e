"""What an engine would refuse of some events, found without changing it, so that a shell can take all or none."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache

import numpy as np

from rankstream.boards.log import Log, same_content
from rankstream.boards.names import Names
from rankstream.boards.profiles import scrub
from rankstream.columns.index import Keys, distinct
from rankstream.columns.table import concat
from rankstream.compiled import Ints
from rankstream.engine.admission import Admission, started_kind
from rankstream.engine.applying import Receipt, conflict
from rankstream.engine.directory import KINDS
from rankstream.engine.state import State
from rankstream.events.tables import Action, Commands, Events, Refusal

Apply = Callable[[Events], Receipt]


def rehearse(state: State, batches: Sequence[Events], afresh: Callable[[], Apply]) -> list[Refusal]:
    """Commands must come last. Events for new boards are tried on an empty engine, which `afresh` makes.

    On other boards it carries out no command, so it misses what only an earlier one here would cause to be refused,
    such as a void that reaches back past a fold.
    """
    directory, ledger = state.directory, state.ledger
    admission, empty = Admission(state), cache(afresh)
    known: defaultdict[str, list[Events]] = defaultdict(list)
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
            refusals += [conflict(batch, row) for row in _conflicts(state, batch).tolist()]
            known[batch.kind].append(batch)
            if isinstance(batch, Commands):
                folds = batch.action == Action.FOLD
                refusals += _admit(admission, state, batch[~folds]) + _admit(admission, state, batch[folds])
            else:
                refusals += _admit(admission, state, batch)
    finally:
        directory.facts.kind[:] = kinds
    for alike in known.values():
        refusals += _contradictions(concat(alike), ledger.seed)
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


def _contradictions(batch: Events, seed: int) -> list[Refusal]:
    """The events that conflict with an earlier one of the same batch."""
    if len(distinct(Keys(batch.board, batch.id), seed).fresh) == len(batch):
        return []
    conflicts = Log(type(batch), Names(b"", seed), seed).accept(batch).conflicts
    return [conflict(batch, row) for row in conflicts.tolist()]
