"""Which column holds which field."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from rankstream.events.form import quoted
from rankstream.events.schema import SCHEMAS, Event, Type
from rankstream.files import vocabulary
from rankstream.files.contents import Unreadable
from rankstream.files.vocabulary import Pair

FIELDS = (
    *dict.fromkeys(field for schema in SCHEMAS.values() for field in schema.__struct_fields__),
    *("date", "neutral", "draw"),
)
_WAYS_TO_WRITE_A_MATCH = {"a", "b", "winner", "loser", "teams", "places", "result"}


class Layout(NamedTuple):
    """One way to read a table's rows as events."""

    kind: Type
    headers: dict[str, str]  # by field
    needed: tuple[str, ...]  # the fields without which it cannot be used; the first marks a row as its own
    marks: Pair = ("a", "b")  # what the file calls the two sides

    @property
    def missing(self) -> list[str]:
        return [field for field in self.needed if field not in self.headers]

    @property
    def renamed(self) -> dict[str, str]:
        """The headers that an event's JSON would not have."""
        own = SCHEMAS[self.kind].__struct_fields__
        return {field: header for field, header in self.headers.items() if field != header or field not in own}


def simplified(header: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold())


def layouts(headers: Sequence[str], chosen: Mapping[str, str]) -> list[Layout]:
    """The layout that fits best, and then any others that the table has under the fields' own names."""
    fitting = [layout for layout in _candidates(headers, chosen) if not layout.missing]
    return fitting[:1] + [layout for layout in fitting[1:] if layout.renamed.keys().isdisjoint(layout.needed)]


def required_layouts(headers: Sequence[str], chosen: Mapping[str, str]) -> list[Layout]:
    listed = ", ".join(map(quoted, headers[:50]))
    for field, header in chosen.items():
        if header and _Search(headers, {}).header(header) is None:
            raise Unreadable(f"--column {field}: there is no column {quoted(header)}; the headers are {listed}")
    if not (found := layouts(headers, chosen)):
        nearest = max(_candidates(headers, chosen), key=lambda layout: len(layout.needed) - len(layout.missing))
        if len(nearest.missing) == len(nearest.needed):
            wanted, field = "a match (a, b, result) or a review (item, reviewer, score)", "FIELD"
        else:
            wanted, field = " or ".join(nearest.missing), nearest.missing[0]
        raise Unreadable(f"no column for {wanted}; the headers are {listed}. Name one with --column {field}=HEADER")
    for header in found[0].headers.values():
        if headers.count(header) > 1:
            raise Unreadable(f"two columns have the header {quoted(header)}; rename one")
    return found


def recognised(headers: Sequence[str], chosen: Mapping[str, str]) -> int:
    return max(len(layout.headers) for layout in _candidates(headers, chosen))


class _Search:
    """Gives headers to fields, each header once. The user's choices come first."""

    def __init__(self, headers: Sequence[str], chosen: Mapping[str, str]) -> None:
        self._headers, self._chosen = headers, chosen
        self._simple = {simplified(header): header for header in reversed(headers)}
        self._taken = {self.header(header) for header in chosen.values() if header}
        self.found: dict[str, str] = {}

    def header(self, name: str) -> str | None:
        return name if name in self._headers else self._simple.get(simplified(name) or name)

    def has(self, *fields: str) -> bool:
        return not self.found.keys().isdisjoint(fields)

    def chose(self, field: str) -> bool:
        return field in self._chosen

    def one(self, field: str, names: Iterable[str] | None = None) -> None:
        if field in self._chosen:
            header = self._chosen[field] and self.header(self._chosen[field])
        else:
            usual = [field, *vocabulary.SINGLE.get(field, [])] if names is None else names
            header = next((each for each in map(self.header, usual) if each and each not in self._taken), None)
        if header:
            self.found[field] = header
            self._taken.add(header)

    def two(self, fields: Pair, usual: Sequence[Pair]) -> None:
        """Both headers of a pair; or else one, so that a message can name the other."""
        whole = (pair for pair in usual if pair[0] in self._simple and pair[1] in self._simple)
        half = (pair for pair in usual if pair[0] in self._simple or pair[1] in self._simple)
        for field, name in zip(fields, next(chain(whole, half), fields), strict=True):
            self.one(field, [name])

    def rest(self, kind: Type) -> dict[str, str]:
        """Take the optional fields too."""
        for field in SCHEMAS[kind].__struct_fields__:
            if field not in self.found and field not in _WAYS_TO_WRITE_A_MATCH:
                self.one(field, None if field in Event.__struct_fields__ else [field])
        if self.chose("date") or not self.chose("time"):
            self.one("date")
        return self.found


def _candidates(headers: Sequence[str], chosen: Mapping[str, str]) -> list[Layout]:
    found = [shape(_Search(headers, chosen)) for shape in _SHAPES]
    return sorted(found, key=lambda layout: -len(chosen.keys() & layout.headers.keys()))


def _pair(search: _Search) -> Layout:
    for noun, usual in vocabulary.PAIRED.items():
        search.two((f"{noun}_a", f"{noun}_b"), usual)
    needed = ("item_a", "reviewer_a", "item_b", "reviewer_b")
    # Without a reviewer, two items and their scores are a match.
    return Layout("pair", search.rest("pair") if search.has("reviewer_a", "reviewer_b") else {}, needed)


def _two_sides(search: _Search) -> Layout:
    search.two(("a", "b"), list(vocabulary.SIDES))
    a, b = (simplified(search.found.get(side, "")) for side in "ab")
    if (b, a) in vocabulary.SIDES:
        raise Unreadable("--column has a and b the wrong way round for the file's scores and results; swap them")
    if a.startswith("item") and any(search.header(f"reviewer_{side}") for side in "ab"):
        return Layout("match", {}, ("a", "b", "result"))
    search.two(("score_a", "score_b"), vocabulary.SCORES)
    for field in ("result", "neutral", "draw"):
        search.one(field)
    scored = "score_a" in search.found and "score_b" in search.found
    search.one("winner", ["winner"] if scored or search.has("result") else None)
    if not scored and not search.has("result", "winner"):
        search.one("result", ["score", "ft"])
    if not scored and search.has("result", "winner"):
        search.found = {field: header for field, header in search.found.items() if not field.startswith("score")}
        outcome = ["result" if search.has("result") else "winner"]
    else:
        outcome = ["score_a", "score_b"] if search.has("score_a", "score_b") else ["result"]
    return Layout("match", search.rest("match"), ("a", "b", *outcome), vocabulary.SIDES.get((a, b), ("a", "b")))


def _winner_and_loser(search: _Search) -> Layout:
    search.two(("winner", "loser"), vocabulary.WINNERS)
    search.two(("score_a", "score_b"), vocabulary.WINNERS_SCORES)
    search.one("draw")
    return Layout("match", search.rest("match"), ("loser", "winner"))


def _race(search: _Search) -> Layout:
    search.one("teams")
    search.one("places")
    return Layout("match", search.rest("match"), ("teams", "places"))


def _review(search: _Search) -> Layout:
    needed = ("item", "reviewer", "score")
    for field in needed:
        search.one(field)
    return Layout("review", search.rest("review"), needed)


def _command(search: _Search) -> Layout:
    headers = search.rest("command")
    target = next((field for field in ("entry", "before") if field in headers), "event")
    return Layout("command", headers if "action" in headers else {}, ("action", target))


_SHAPES: list[Callable[[_Search], Layout]] = [_pair, _two_sides, _winner_and_loser, _race, _review, _command]
