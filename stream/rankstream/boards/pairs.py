"""Drawing verdicts: the cardinal estimator, with a coin that depends only on the board and the two reviews."""

from hashlib import blake2b

import msgspec
import numpy as np

from rankstream.columns.text import Text
from rankstream.compiled import Floats, Ints
from rankstream.methods.cardinal import Cardinal


def draw(estimator: Cardinal, key: bytes, board: str, parts: Ints, names: Text, scores: Floats) -> tuple[Ints, Floats]:
    """The winner and its probability, for rows of item, reviewer, item and reviewer with their two scores."""
    spelled = iter(names.raw())
    sides = list(zip(spelled, spelled, strict=True))
    pairs = list(zip(sides[::2], sides[1::2], strict=True))
    swapped = np.array([a > b for a, b in pairs], bool)
    keyed = blake2b(msgspec.msgpack.encode(board), digest_size=8, key=key)

    def toss(reviews: tuple[tuple[bytes, bytes], ...]) -> bytes:
        coin = keyed.copy()
        coin.update(msgspec.msgpack.encode(sorted(reviews)))
        return coin.digest()

    coins = (np.frombuffer(b"".join(map(toss, pairs)), "<u8") >> 11) / 2.0**53
    first, second = np.where(swapped, scores.T[::-1], scores.T)
    first_wins, probability = estimator.decide(first, second, parts[:, 1] == parts[:, 3], coins)
    return np.where(first_wins != swapped, parts[:, 0], parts[:, 2]), probability
