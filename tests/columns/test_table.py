"""Tables against lists of tuples. A column of zeros is left out, so that tables differ in the columns they have."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rankstream.columns.arrays import starts_of
from rankstream.columns.fingerprints import fingerprints
from rankstream.columns.growing import Growing
from rankstream.columns.packing import pack, pieces, unpack
from rankstream.columns.table import Nested, Table, concat, nested, numbers, same, text
from rankstream.columns.text import Text


class Tags(Table):
    tag = text()


class Things(Table):
    whole = numbers(np.int64)
    real = numbers(np.float64)
    flag = numbers(bool)
    name = text()
    tags = nested(Tags)


wholes = st.sampled_from([0, 0, -1, 255, 256, 65_535, 65_536, 2**31 - 1, 2**31, -(2**31) - 1, -(2**63)])
reals = st.sampled_from([0.0, 0.0, 0.5, 0.1, 1e300, 5e-324])
names = st.sampled_from([b"", b"", b"\0", b"a", b"ninebytes"])
rows = st.lists(st.tuples(wholes, reals, st.booleans(), names, st.lists(names, max_size=2).map(tuple)), max_size=5)


def table(rows):
    whole, real, flag, name, tags = zip(*rows, strict=True) if rows else [()] * 5
    every_tag = [tag for own in tags for tag in own]
    items = Tags(len(every_tag)).replace(tag=Text.of(every_tag) if any(every_tag) else None)
    return Things(len(rows)).replace(
        whole=np.array(whole) if any(whole) else None,
        real=np.array(real) if any(real) else None,
        flag=np.array(flag) if any(flag) else None,
        name=Text.of(name) if any(name) else None,
        tags=Nested(starts_of(np.array([len(own) for own in tags])), items) if every_tag else None,
    )


def listed(things):
    tags = [tuple(things.tags[row : row + 1].items.tag.raw()) for row in range(len(things))]
    return list(zip(things.whole, things.real, things.flag, things.name.raw(), tags, strict=True))


@given(rows)
def test_packing_loses_nothing(rows):
    unpacked = unpack(Things, pack(table(rows)))
    assert listed(unpacked) == rows
    assert (unpacked.whole.dtype, unpacked.real.dtype, unpacked.flag.dtype) == (np.int64, np.float64, bool)


@given(st.lists(rows, min_size=1, max_size=4))
def test_joining_and_growing_append_rows_and_leave_earlier_views_alone(batches):
    growing, views = Growing(Things(0)), []
    for batch in batches:
        growing.extend(table(batch))
        views.append(growing.rows)
    for count, view in enumerate(views, 1):
        expected = [row for batch in batches[:count] for row in batch]
        assert listed(view) == listed(concat([table(batch) for batch in batches[:count]])) == expected


@given(rows, st.randoms())
def test_rows_are_taken_by_number_or_by_mask(rows, random):
    chosen, mask = random.sample(range(len(rows)), len(rows) // 2) * 2, [random.random() < 0.7 for _ in rows]
    assert listed(table(rows)[np.array(chosen, np.int32)]) == [rows[row] for row in chosen]
    assert listed(table(rows)[np.array(mask, bool)]) == [row for row, kept in zip(rows, mask, strict=True) if kept]


@given(rows, rows, st.integers(0, 4))
def test_rows_and_their_fingerprints_are_the_same_when_every_column_is(one, other, column):
    other = [(*row[:column], new[column], *row[column + 1 :]) for row, new in zip(one, other, strict=False)]
    one = one[: len(other)]
    expected = [a == b for a, b in zip(one, other, strict=True)]
    assert same(table(one), table(other)).tolist() == expected
    assert (fingerprints(table(one), 1) == fingerprints(table(other), 1)).tolist() == expected


def test_pieces_cover_a_table_and_only_a_row_alone_passes_the_limit():
    rows = [(at, 0.1, True, b"n" * (at * 37 % 300), (b"t" * (3000 if at == 50 else 9),)) for at in range(100)]
    runs = list(pieces(table(rows), 2000))
    assert [row for run in runs for row in rows[run]] == rows
    assert [run for run in runs if len(pack(table(rows[run]))) > 2100] == [slice(50, 51)]
