"""A board of reviews and pairs."""

from hashlib import blake2b

import msgspec
import numpy as np

from rankstream.boards.board import Job
from rankstream.boards.fitted import FittedBoard, by_entry, scattered
from rankstream.boards.ledger import Ledger
from rankstream.boards.log import LISTED
from rankstream.boards.names import is_mask
from rankstream.boards.pairs import draw
from rankstream.boards.standings import Ratings
from rankstream.boards.timeline import Change
from rankstream.boards.verdicts import Answers, Decisions
from rankstream.boards.voices import Voices
from rankstream.columns.arrays import NO_ROWS, renumbered
from rankstream.columns.text import Text
from rankstream.compiled import Floats, Ints
from rankstream.events.tables import Reviews
from rankstream.methods import reviews as methods
from rankstream.methods.families import Fit
from rankstream.methods.reviewers import describe, means
from rankstream.outputs import Verdict
from rankstream.settings import BoardSettings


class ReviewBoard(FittedBoard[Reviews]):
    """Each reviewer's state is in the hidden columns "_reviews", "_mean", "_spread" and "_offset"."""

    kind = Reviews.kind
    bannable = 1, 2  # the reviewers: an item may well have the same id as one of them
    _method: methods.ReviewMethod

    def __init__(self, number: int, name: str, settings: BoardSettings, ledger: Ledger) -> None:
        super().__init__(number, name, settings, ledger)
        self._key = ledger.secret if settings.reviewing.seed is None else str(settings.reviewing.seed).encode()
        self._waiting = NO_ROWS  # pairs in force that have no verdict yet: a review is missing, or an item is hidden

    def seed(self, *about: str) -> int:
        """For a draw that must come out the same whenever it is asked for."""
        return int.from_bytes(
            blake2b(msgspec.msgpack.encode([self.name, *about]), digest_size=7, key=self._key).digest()
        )

    def voices(self, rows: Ints | None = None) -> Voices:
        """Those of some rows, or of the ratings on display."""
        rows = self.fitted_rows if rows is None else rows
        return Voices(self.log.rows.replace(id=None)[rows], self.settings.reviewing.repeats, self.ledger.seed)

    def verdicts(self) -> list[Verdict]:
        if not len(self._waiting):
            return []
        pairs = self.log.rows[self._waiting]
        parts = pairs.parts.items.entry.reshape(-1, 4)
        scores = np.stack([pairs.score_a, pairs.score_b], 1)
        if (unscored := np.stack([pairs.unscored_a, pairs.unscored_b], 1)).any():
            scores[unscored] = self.voices(self.timeline.rows).scores(parts.reshape(-1, 2, 2)[unscored])
        ready = ~np.isnan(scores[:, 0] + scores[:, 1]) & ~np.isin(parts[:, ::2], self._hidden).any(axis=1)
        ids, parts, scores = pairs.id[ready], parts[ready], scores[ready]
        self.ledger.verdicts.load_answers(Answers(len(ids), pair=self._waiting[ready]))
        self._waiting = self._waiting[~ready]

        def drawn(new: Ints) -> tuple[Ints, Floats]:
            names = self._names(parts[new].ravel())
            return draw(self.settings.cardinal, self._key, self.name, parts[new], names, scores[new])

        return self._told(ids, parts, self.ledger.verdicts.decide(self.number, parts, drawn))

    def past_verdicts(self, start: int, stop: int | None) -> list[Verdict]:
        """In the order in which they were made."""
        rows = self.ledger.verdicts.answers.pair
        pairs = self.log.rows[rows[self.log.rows.board[rows] == self.number][start:stop]]
        parts = pairs.parts.items.entry.reshape(-1, 4)
        decisions = self.ledger.verdicts.decide(self.number, parts, lambda none: (none, np.empty(0)))
        return self._told(pairs.id, parts, decisions)

    def _told(self, ids: Text, parts: Ints, decisions: Decisions) -> list[Verdict]:
        """Less those about an item that is hidden or erased."""
        winners, losers = self._names(decisions.winner), self._names(parts[:, 0] + parts[:, 2] - decisions.winner)
        shown = np.flatnonzero(~(is_mask(winners) | is_mask(losers) | np.isin(parts[:, ::2], self._hidden).any(axis=1)))
        rules = ["same-reviewer" if same else "cardinal" for same in (parts[:, 1] == parts[:, 3])[shown].tolist()]
        texts = (column[shown].strings() for column in (ids, winners, losers))
        return list(map(Verdict, [self.name] * len(rules), *texts, decisions.probability[shown].tolist(), rules))

    def _rate(self, change: Change, actions: set[int], saved: tuple[int, Ratings] | None, announce: bool) -> Job | None:
        starts, added = self.log.rows.parts.starts, change.added
        pairs = added[starts[added + 1] - starts[added] == 4]
        if len(pairs) or len(self._waiting):
            waiting = self._waiting[self.log.marks[self._waiting] & LISTED != 0]
            self._waiting = self.log.order.merge(waiting, pairs[~self.ledger.verdicts.answered(pairs)])
        return super()._rate(change, actions, saved, announce)

    def _fit(self, events: Reviews) -> Ratings:
        voices = Voices(events, self.settings.reviewing.repeats, self.ledger.seed)
        if not len(voices.score):
            return scattered(Fit(np.empty(0)), NO_ROWS, NO_ROWS)
        (item, items), (reviewer, reviewers) = renumbered(voices.named[:, 0]), renumbered(voices.named[:, 1])
        reviews = methods.Reviews(item, reviewer, voices.score, len(items), len(reviewers), voices.weight, self.seed())
        fit, habits, count = self._method.fit(reviews), describe(reviews), np.bincount(item)

        adjusted = voices.score - fit.offset[reviewer]
        deviations = adjusted - (np.bincount(item, adjusted) / count)[item]
        plain = {
            "raw_mean": means(item, voices.score),
            "disagreement": np.sqrt(np.bincount(item, deviations**2) / count),
        }
        ratings = scattered(Fit(fit.rating, fit.fields, fit.facts), items, count, plain)
        panel = {"_reviews": habits.count, "_mean": habits.mean, "_spread": habits.spread, "_offset": fit.offset}
        ratings.columns |= {name: by_entry(column, reviewers) for name, column in panel.items()}
        return ratings

    def _names(self, entries: Ints) -> Text:
        return self.ledger.names.of(self.number, entries)
