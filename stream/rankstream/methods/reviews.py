"""What a method for reviews takes and gives."""

from typing import NamedTuple

import msgspec

from rankstream.compiled import Floats, Ints


class Reviews(NamedTuple):
    """At least one review, and at most one for each item and reviewer. Both are numbered from 0 without gaps."""

    item: Ints  # int32
    reviewer: Ints  # int32
    score: Floats
    items: int
    reviewers: int


class Fit(NamedTuple):
    rating: Floats  # of each item
    offset: Floats  # of each reviewer: how far above the panel they score, on the scores' scale


class ReviewMethod(msgspec.Struct, frozen=True, kw_only=True):
    """A method's fields are its settings."""

    def fit(self, reviews: Reviews) -> Fit:
        raise NotImplementedError
