"""Questions about a board of reviews: its reviewers, its scores, and A/B tests."""

from typing import Any

import numpy as np

from rankstream.boards.board import Board
from rankstream.boards.ranking import Run
from rankstream.boards.reviews import ReviewBoard
from rankstream.boards.standings import Standings
from rankstream.columns.arrays import renumbered
from rankstream.compiled import Ints
from rankstream.errors import BadInput, NotFound
from rankstream.events.form import quoted
from rankstream.outputs import ABTest, AdjustedReview, Reviewer


def reviewers(standings: Standings, limit: int, offset: int) -> list[Reviewer]:
    entries = np.flatnonzero(standings.columns.get("_reviews", []))
    entries = entries[standings.public(entries)]
    by_id = Run.sorted(np.zeros(len(entries), np.int64), entries, standings.ids).entries
    return _reviewers(standings, by_id[offset : offset + limit if limit else None])


def reviewer(standings: Standings, id: str) -> Reviewer:
    entry, counts = standings.names.entry(standings.number, str(id)), standings.columns.get("_reviews", ())
    if not (0 <= entry < len(counts) and counts[entry] and standings.public(np.array([entry]))[0]):
        raise NotFound(f"board {quoted(standings.name)} has no reviewer {quoted(str(id))}")
    return _reviewers(standings, np.array([entry]))[0]


def _reviewers(standings: Standings, entries: Ints) -> list[Reviewer]:
    if not len(entries):
        return []
    columns = (standings.columns[name][entries].tolist() for name in ("_reviews", "_mean", "_spread", "_offset"))
    return list(map(Reviewer, standings.names.of(standings.number, entries).strings(), *columns))


def reviews(board: Board[Any], item: int | None) -> list[AdjustedReview]:
    standings = board.display.standings
    if not isinstance(board, ReviewBoard) or "_offset" not in standings.columns:
        return []
    voices = board.voices()
    named, scores = voices.named, voices.score
    wanted = standings.columns["_shown"][named[:, 0]] if item is None else named[:, 0] == item
    named, scores = named[wanted], scores[wanted]
    offsets = standings.columns["_offset"][named[:, 1]]
    items, authors = map(standings.ids_or_none, named.T)
    rows = map(AdjustedReview, items, authors, scores.tolist(), offsets.tolist(), (scores - offsets).tolist())
    return sorted((row for row in rows if row.item is not None), key=lambda row: (row.item, row.reviewer or ""))


def ab(board: Board[Any], entries: dict[str, int], a: str, b: str) -> ABTest:
    from rankstream.methods.ab import ab_test

    if not isinstance(board, ReviewBoard):
        raise BadInput(f"board {quoted(board.name)} holds {board.kind}; an A/B test needs reviews")
    if a == b:
        raise BadInput("a and b are the same item")
    voices = board.voices()
    first, second = sorted([a, b])  # in a fixed order, so that swapping them draws nothing new
    sides = [voices.named[:, 0] == entries[id] for id in (first, second)]
    if not all(side.any() for side in sides):
        raise NotFound("one of the items has no reviews")
    reviewer = renumbered(voices.named[:, 1])[0]
    one, other = ((reviewer[side], voices.score[side]) for side in sides)
    wins = ab_test(board.settings.cardinal, *one, *other, board.seed(first, second))
    counts = {id: int(side.sum()) for id, side in zip((first, second), sides, strict=True)}
    return ABTest(a, b, counts[a], counts[b], *(first if won else second for won in wins))
