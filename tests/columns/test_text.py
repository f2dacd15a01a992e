import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rankstream.columns.text import Text

values = st.lists(st.binary(max_size=20), max_size=12)


@given(values, st.data())
def test_rows_are_taken_as_from_a_list(values, data):
    rows = data.draw(st.lists(st.integers(0, len(values) - 1))) if values else []
    first, last = sorted(data.draw(st.tuples(st.integers(0, 14), st.integers(0, 14))))
    assert Text.of(values)[np.array(rows, np.int32)].raw() == [values[row] for row in rows]
    assert Text.of(values)[first:last].raw() == values[first:last]


@given(st.lists(st.tuples(st.text("a\0", max_size=18), st.text("a\0", max_size=2), st.text("a\0", max_size=2))))
def test_rows_are_the_same_when_all_their_bytes_are(rows):
    one, other = Text.of(stem + end for stem, end, _ in rows), Text.of(stem + end for stem, _, end in rows)
    assert one.same(other).tolist() == [end == other_end for _, end, other_end in rows]


def splitmix(value):
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        value = (value ^ value >> shift) * factor % 2**64
    return value


def documented_hash(data, seed):
    value = len(data) * 0x9E3779B97F4A7C15 % 2**64
    for at in range(0, len(data), 8):
        value = splitmix((value + seed) % 2**64 ^ int.from_bytes(data[at : at + 8], "little"))
    return value


@given(values, st.integers(0, 2**56))
def test_the_hash_is_the_one_that_the_stored_format_describes(values, seed):
    assert Text.of(values).hashes(seed).tolist() == [documented_hash(value, seed) for value in values]
