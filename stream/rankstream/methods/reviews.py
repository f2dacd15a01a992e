"""What a method for reviews takes and gives."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rankstream.compiled import Floats, Ints
from rankstream.methods.families import Fields, Method


class Reviews(NamedTuple):
    """At least one review, and at most one for each item and reviewer. Both are numbered from 0 without gaps."""

    item: Ints  # int32
    reviewer: Ints  # int32
    score: Floats
    items: int
    reviewers: int
    weight: Floats | None = None  # how much each counts, where they do not all count once
    seed: int = 0  # for a method that draws at random; fixed for the board


class Fit(NamedTuple):
    rating: Floats  # of each item
    offset: Floats  # of each reviewer: how far above the panel they score, on the scores' scale
    fields: Fields = {}  # of each item
    facts: Mapping[str, Any] = {}  # about the whole board, for its leaderboard, as plain JSON values


class ReviewMethod(Method, frozen=True, kw_only=True):
    def fit(self, reviews: Reviews) -> Fit:
        raise NotImplementedError
