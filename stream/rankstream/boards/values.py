"""Events' named numbers, gathered by name."""

from collections.abc import Iterator

from rankstream.columns.arrays import grouped
from rankstream.columns.index import distinct, unscoped
from rankstream.columns.table import Nested
from rankstream.compiled import Floats, Ints
from rankstream.events.tables import Values


def by_key(values: Nested[Values]) -> Iterator[tuple[str, Ints, Floats]]:
    """Each name in sorted order, with the events that have it and their numbers."""
    firsts, name, _ = distinct(unscoped(values.items.key), 0)
    order, starts = grouped(name, len(firsts))
    owners, keys = values.owners, values.items.key[firsts].strings()
    for at in sorted(range(len(keys)), key=keys.__getitem__):
        items = order[starts[at] : starts[at + 1]]
        yield keys[at], owners[items], values.items.number[items]
