"""Choosing among the ways to read a table's headers."""

from collections.abc import Sequence

from rankstream.events.form import quoted
from rankstream.events.schema import SCHEMAS
from rankstream.files import shapes, vocabulary
from rankstream.files.contents import Unreadable
from rankstream.files.options import Options
from rankstream.files.search import Layout, Search

FIELDS = (
    *dict.fromkeys(field for schema in SCHEMAS.values() for field in schema.__struct_fields__),
    *("date", "neutral", "draw", "race", "runner", "team", "place", "won", "rank"),
)
_LEAST = {
    "matches": "a match (a, b, result)",
    "reviews": "a review (item, reviewer, score)",
    "ballots": "a ballot (ranking)",
    "scores": "a score (entry, value)",
}


def layouts(headers: Sequence[str], options: Options) -> list[Layout]:
    """The layout that fits best, and then any others that the table has under the fields' own names."""
    fitting = [layout for layout in _candidates(headers, options) if not layout.missing]
    return fitting[:1] + [layout for layout in fitting[1:] if layout.renamed.keys().isdisjoint(layout.needed)]


def required_layouts(headers: Sequence[str], options: Options) -> list[Layout]:
    listed, flag = ", ".join(map(quoted, headers[:50])), "--column start." if options.starting else "--column "
    for field, header in options.columns.items():
        if header and Search(headers, options).header(header) is None:
            raise Unreadable(f"{flag}{field}: there is no column {quoted(header)}; the headers are {listed}")
    if not (found := layouts(headers, options)):
        nearest = max(_suitable(headers, options), key=_nearness)
        if len(nearest.missing) == len(nearest.needed) and not options.starting:
            wanted, field = " or ".join(_LEAST[kind] for kind in options.methods or _LEAST), "FIELD"
        else:
            wanted, field = " or ".join(nearest.missing), nearest.missing[0]
        raise Unreadable(f"no column for {wanted}; the headers are {listed}. Name one with {flag}{field}=HEADER")
    for header in found[0].headers.values():
        if headers.count(header) > 1:
            raise Unreadable(f"two columns have the header {quoted(header)}; rename one")
    return found


def recognised(headers: Sequence[str], options: Options) -> int:
    return max(len(layout.headers) for layout in _suitable(headers, options))


def _nearness(layout: Layout) -> tuple[int, int]:
    return len(layout.needed) - len(layout.missing), -len(layout.missing)


def _suitable(headers: Sequence[str], options: Options) -> list[Layout]:
    return [layout for layout in _candidates(headers, options) if _suits(layout, options)]


def _candidates(headers: Sequence[str], options: Options) -> list[Layout]:
    """First those that suit the board's method, and among them those that use most of the user's choices."""
    found = [shape(Search(headers, options)) for shape in ([shapes.start] if options.starting else shapes.SHAPES)]
    return sorted(found, key=lambda each: (not _suits(each, options), -len(options.columns.keys() & each.headers)))


def _suits(layout: Layout, options: Options) -> bool:
    return not options.methods or not any(
        layout.kind in types for kind, types in vocabulary.BOARDS.items() if kind not in options.methods
    )
