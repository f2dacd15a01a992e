"""Which shard holds a board. A match moves two players at once, so a board is never split."""

import numpy as np

from rankstream.columns.text import Text
from rankstream.compiled import Ints

_SEED = 0x72616E6B  # part of the stored format: another seed would look for boards in the wrong shards


def shard_of(boards: Text, shards: int) -> Ints:
    return (boards.hashes(_SEED) % np.uint64(shards)).astype(np.int32)
