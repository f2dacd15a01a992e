"""A board of reviews and pairs."""

import numpy as np

from rankstream.boards.board import Board, Snapshot
from rankstream.boards.ledger import Ledger
from rankstream.boards.log import LISTED
from rankstream.boards.names import is_mask
from rankstream.boards.pairs import draw
from rankstream.boards.standings import Standings
from rankstream.boards.timeline import Change
from rankstream.boards.verdicts import Answers
from rankstream.boards.voices import Voices
from rankstream.columns.arrays import NO_ROWS, padded
from rankstream.columns.packing import pack, unpack
from rankstream.columns.table import Table, numbers
from rankstream.compiled import Floats, Ints
from rankstream.events.tables import Reviews
from rankstream.methods.reviewers import describe
from rankstream.methods.reviews import ReviewMethod
from rankstream.outputs import Reviewer, Verdict
from rankstream.settings import BoardSettings


class Panel(Table):
    """A row for each reviewer."""

    entry: Ints = numbers(np.int32)
    count: Ints = numbers(np.int32)
    mean: Floats = numbers(np.float64)
    spread: Floats = numbers(np.float64)
    offset: Floats = numbers(np.float64)


class ReviewBoard(Board[Reviews]):
    kind = Reviews.kind
    bannable = slice(1, None, 2)  # the reviewers: an item may well have the same id as one of them
    _method: ReviewMethod

    def __init__(self, number: int, name: str, settings: BoardSettings, ledger: Ledger) -> None:
        super().__init__(number, name, settings, ledger)
        self._panel = Panel(0)
        self._waiting = NO_ROWS  # pairs in force that have no verdict yet

    def reviewers(self) -> list[Reviewer]:
        panel = self._panel[~is_mask(self.names(self._panel.entry))]
        columns = (getattr(panel, field).tolist() for field in Reviewer.__struct_fields__[1:])
        return sorted(map(Reviewer, self.names(panel.entry).strings(), *columns), key=lambda reviewer: reviewer.id)

    def decide(self) -> list[Verdict]:
        if not len(self._waiting):
            return []
        pairs = self._log.rows[self._waiting]
        parts = pairs.parts.items.entry.reshape(-1, 4)
        scores = np.stack([pairs.score_a, pairs.score_b], 1)
        if (unscored := np.stack([pairs.unscored_a, pairs.unscored_b], 1)).any():
            scores[unscored] = self._voices().scores(parts.reshape(-1, 2, 2)[unscored])
        ready = ~np.isnan(scores).any(axis=1)
        ids, parts, scores = pairs.id[ready], parts[ready], scores[ready]
        self._ledger.verdicts.load_answers(Answers(len(ids), pair=self._waiting[ready]))
        self._waiting = self._waiting[~ready]

        seed = self.settings.reviewing.seed
        key = self._ledger.secret if seed is None else str(seed).encode()
        decisions = self._ledger.verdicts.decide(
            self.number,
            parts,
            lambda new: draw(
                self.settings.cardinal, key, self.name, parts[new], self.names(parts[new].ravel()), scores[new]
            ),
        )
        winners, losers = self.names(decisions.winner), self.names(parts[:, 0] + parts[:, 2] - decisions.winner)
        shown = ~is_mask(winners) & ~is_mask(losers)
        rules = ["same-reviewer" if same else "cardinal" for same in (parts[:, 1] == parts[:, 3])[shown].tolist()]
        texts = (column[shown].strings() for column in (ids, winners, losers))
        return list(map(Verdict, [self.name] * len(rules), *texts, decisions.probability[shown].tolist(), rules))

    def _rate(self, entries: int, change: Change, actions: set[int], snapshot: Snapshot | None) -> Standings:
        self._await_verdicts(change.added)
        if snapshot and snapshot.events == len(self._timeline.rows):
            known, self._panel = unpack(Standings, snapshot.tables[0]), unpack(Panel, snapshot.tables[1])
        elif len(change.added) or len(change.removed):
            known, self._panel = self._fit(entries)
        else:
            known = self.standings
        return Standings(entries, rating=padded(known.rating, entries), count=padded(known.count, entries))

    def _fit(self, entries: int) -> tuple[Standings, Panel]:
        if not len(voices := self._voices()):
            return Standings(0), Panel(0)
        reviews, items, reviewers = voices.dense()
        fit, habits = self._method.fit(reviews), describe(reviews)
        standings = Standings(entries, rating=np.zeros(entries), count=np.zeros(entries, np.int32))
        standings.rating[items], standings.count[items] = fit.rating, np.bincount(reviews.item)
        return standings, Panel(len(reviewers), entry=reviewers, offset=fit.offset, **habits._asdict())

    def _voices(self) -> Voices:
        return Voices(self._log.rows, self._timeline.rows, self.settings.reviewing.repeats, self._ledger.seed)

    def _await_verdicts(self, added: Ints) -> None:
        starts = self._log.rows.parts.starts
        pairs = added[starts[added + 1] - starts[added] == 4]
        if len(pairs) or len(self._waiting):
            waiting = self._waiting[self._log.marks[self._waiting] & LISTED != 0]
            self._waiting = self._log.order.merge(waiting, pairs[~self._ledger.verdicts.answered(pairs)])

    def _tables(self) -> list[bytes]:
        return [pack(self.standings), pack(self._panel)]
