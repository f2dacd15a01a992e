import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rankstream.columns.ordering import Order
from rankstream.columns.text import Text

majors = st.sampled_from([-(2**63), -1, 0, 1, 2**63 - 1])
minors = st.sampled_from([-(10**15), 0, 0, 1, 10**15])
tables = st.lists(st.tuples(majors, minors, st.text("\0aé\uffff😀", max_size=10)), min_size=1, max_size=60, unique=True)


def order_of(table):
    major, minor, words = zip(*table, strict=True)
    text = Text.of(words)
    return Order(np.array(major), np.array(minor), text.starts, text.items)


def in_order(table, rows):
    return np.array(sorted(rows, key=table.__getitem__), np.int32)


@given(tables)
def test_rows_sort_as_tuples_do(table):
    rows = np.arange(len(table), dtype=np.int32)
    assert [table[row] for row in order_of(table).sort(rows)] == sorted(table)


@given(tables, st.integers(0, 60))
def test_two_sorted_runs_merge_into_one(table, cut):
    rows = range(len(table))
    merged = order_of(table).merge(in_order(table, rows[:cut]), in_order(table, rows[cut:]))
    assert [table[row] for row in merged] == sorted(table)


@given(tables, st.booleans())
def test_a_position_counts_the_rows_before(table, among_them):
    others = in_order(table, range(not among_them, len(table)))
    assert order_of(table).position(others, 0) == sum(row < table[0] for row in table)
