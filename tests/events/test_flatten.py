import msgspec
from hypothesis import given
from hypothesis import strategies as st

from rankstream.events.cells import LIST, NOTHING, NUMBER, TEXT
from rankstream.events.flatten import flatten

# Both sides of each change of width in MessagePack.
edges = [sign * 2**bits + step for bits in (5, 7, 8, 15, 16, 31, 32, 63) for sign in (1, -1) for step in (-1, 0)]
integers = st.sampled_from([edge for edge in edges if edge >= -(2**63)] + [0, 9, 10, 2**64 - 1])
texts = st.text(max_size=5) | st.sampled_from([31, 32, 255, 256, 65_536]).map("x".__mul__)
scalars = integers | texts | st.floats(allow_nan=False)
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.just([7] * 16), max_leaves=5)
FIELDS = ["id", "time", "teams", "places"]


def listed(cells):
    def one(row):
        if cells.kind[row] == LIST:
            return listed(cells.items[row : row + 1].items)
        return {NOTHING: None, TEXT: cells.text.at(row).decode(), NUMBER: cells.number[row]}[cells.kind[row]]

    return [one(row) for row in range(len(cells))]


def expected(value, integer):
    if isinstance(value, list):
        return [expected(each, integer) for each in value]
    return integer(value) if isinstance(value, int) else value


@given(st.lists(st.fixed_dictionaries({}, optional=dict.fromkeys(FIELDS, values)), max_size=5), st.integers(0, 5))
def test_cells_hold_each_value_and_an_integer_id_becomes_its_digits(events, cut):
    events = [{field: event[field] for field in FIELDS if field in event} for event in events]
    packed = bytearray(msgspec.msgpack.encode(events[:cut]) + msgspec.msgpack.encode(events[cut:]))
    assert {field: listed(cells) for field, cells in flatten(packed, len(events), FIELDS).items()} == {
        field: [expected(event.get(field), str if field in ("id", "teams") else float) for event in events]
        for field in FIELDS
        if any(field in event for event in events)
    }
