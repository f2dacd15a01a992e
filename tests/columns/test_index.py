import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankstream.columns.index import Index, Keys, distinct, unscoped
from rankstream.columns.text import Text

texts = st.sampled_from([b"", b"\0", b"a", b"a\0", b"12345678", b"123456789"]) | st.binary(max_size=20)
batches = st.lists(st.lists(st.tuples(st.integers(0, 2), texts, st.integers(0, 3)), max_size=30), max_size=5)


def keys(rows):
    scope, text, revision = zip(*rows, strict=True) if rows else ((), (), ())
    return Keys(np.array(scope, np.int32), Text.of(text), np.array(revision, np.int64))


@pytest.mark.parametrize("colliding", [False, True])
@given(batches)
def test_the_index_is_a_dict_in_which_the_highest_revision_holds_each_key(colliding, batches):
    index, table, holders = Index(7), [], {}
    with pytest.MonkeyPatch.context() as patch:
        if colliding:
            patch.setattr(Text, "hashes", lambda text, _: np.zeros(len(text), np.uint64))
        for batch in batches:
            found = index.find(keys(table), keys(batch))
            assert found.tolist() == [holders.get((scope, text), -1) for scope, text, _ in batch]

            claims = index.claim(keys(table), keys(batch))
            fresh, rows, displaced = [], [], []
            for at, (scope, text, revision) in enumerate(batch):
                holder = holders.get((scope, text))
                if holder is None or revision > table[holder][2]:
                    displaced += [] if holder is None else [holder]
                    holders[scope, text] = len(table)
                    table.append(batch[at])
                    fresh.append(at)
                rows.append(holders[scope, text])
            assert [column.tolist() for column in claims] == [fresh, rows, displaced]


def test_distinct_keys_are_numbered_by_first_appearance():
    words = [str(number) for number in np.random.default_rng(0).integers(0, 150_000, 300_000)]
    numbers = {}
    expected = [numbers.setdefault(word, len(numbers)) for word in words]
    assert distinct(unscoped(Text.of(words)), 1).row.tolist() == expected
