from random import Random

import numpy as np
import pytest

from rankstream.boards.ranking import UNRANKED, Ids, Ranking, Run, keys_of
from rankstream.columns.text import Text


@pytest.mark.parametrize("ascending", [False, True])
def test_keys_order_as_their_ratings_do(ascending):
    ratings = [-1e300, -1.5, -5e-324, -0.0, 0.0, 5e-324, 1.0, 1e300]
    keys = keys_of(np.array(ratings), ascending).tolist()
    for one, one_key in zip(ratings, keys, strict=True):
        assert [one_key < key for key in keys] == [one < other if ascending else one > other for other in ratings]


@pytest.mark.parametrize(("size", "spread"), [(1, 2), (40, 3), (500, 20), (500, 10**6)])
def test_the_index_follows_any_moves_as_sorted_does(size, spread):
    random = Random(size)
    names = [str(number) for number in random.sample(range(10 * size), size)]
    ids, keys = Ids(np.arange(size, dtype=np.int32), Text.of(names)), np.full(size, UNRANKED)
    ranking, woven = Ranking(), set()
    for _ in range(150):
        moving = np.array(random.sample(range(size), min(size, random.choice([0, 1, 1, 2, 5, 5, size // 3]))), np.int64)
        old = Run.sorted(keys[moving], moving, ids)
        keys[moving] = [UNRANKED if random.random() < 0.2 else random.randrange(spread) for _ in moving]
        ranking = ranking.moved(old, Run.sorted(keys[moving], moving, ids), ids)
        woven.add(len(ranking.extra_at) > 0)

        listed = [
            entry for key, _, entry in sorted(zip(keys.tolist(), names, range(size), strict=True)) if key != UNRANKED
        ]
        assert (ranking.size, ranking.page(0, size).tolist()) == (len(listed), listed)
        start = random.randrange(size + 2)
        assert ranking.page(start, start + 7).tolist() == listed[start : start + 7]
        for entry in random.sample(listed, min(len(listed), 5)):
            assert ranking.position(keys[entry], entry, ids) == listed.index(entry)
            assert ranking.better(keys[entry]) == (keys < keys[entry]).sum()
    assert size == 1 or woven == {False, True}
