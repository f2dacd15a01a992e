"""Giving a table's headers to the fields of an event."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from rankstream.events.schema import SCHEMAS, Event, Type
from rankstream.files import vocabulary
from rankstream.files.options import OBJECT_FIELDS, Options
from rankstream.files.vocabulary import Pair

_WAYS_TO_WRITE_A_MATCH = {"a", "b", "winner", "loser", "teams", "places", "result"}


class Layout(NamedTuple):
    """One way to read a table's rows as events."""

    kind: Type
    headers: dict[str, str]  # by field; one of several columns for a field is such as "features.length" or "ranking.2"
    needed: tuple[str, ...]  # the fields without which it cannot be used; the first marks a row as its own
    marks: Pair = ("a", "b")  # what the file calls the two sides
    tentative: tuple[str, ...] = ()  # the fields that are dropped if their columns turn out not to hold numbers

    @property
    def missing(self) -> list[str]:
        return [field for field in self.needed if field not in self.headers]

    @property
    def renamed(self) -> dict[str, str]:
        """The headers that an event's JSON would not have."""
        own = SCHEMAS[self.kind].__struct_fields__
        return {field: header for field, header in self.headers.items() if field != header or field not in own}


@cache
def simplified(header: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold())


class Search:
    """Gives each header out once. The user's choices come first."""

    def __init__(self, headers: Sequence[str], options: Options) -> None:
        self._headers, self._chosen, self.methods = headers, options.columns, options.methods
        self._simple = {simplified(header): header for header in reversed(headers)}
        self._taken = {self.header(header) for header in self._chosen.values() if header}
        self.found: dict[str, str] = {}

    def header(self, name: str) -> str | None:
        return name if name in self._headers else self._simple.get(simplified(name) or name)

    def has(self, *fields: str) -> bool:
        return not self.found.keys().isdisjoint(fields)

    def chose(self, field: str) -> bool:
        return field in self._chosen

    def wants(self, kind: str) -> bool:
        """Whether the user has chosen a method for this kind of board."""
        return kind in self.methods and len(self.methods) < len(vocabulary.BOARDS)

    def left(self) -> list[str]:
        return [header for header in self._headers if header not in self._taken]

    def columns_of(self, field: str) -> list[str]:
        return [each for each in self.found if each.partition(".")[0] == field]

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

    def keyed(self, field: str) -> None:
        """The column of an object, and those of its single keys."""
        self.one(field, [field])
        for each in (*self._chosen, *([] if self.chose(field) else self._headers)):
            name, _, key = each.partition(".")
            if key and simplified(name) == field:
                self.one(f"{field}.{key}", [each])

    def rest(self, kind: Type, but: Iterable[str] = ()) -> dict[str, str]:
        """Take the optional fields too. Those in `but` are taken only if the user names their columns."""
        for field in SCHEMAS[kind].__struct_fields__:
            if field in self.found or field in _WAYS_TO_WRITE_A_MATCH:
                continue
            if field in but:
                self.one(field, [])
            elif field in OBJECT_FIELDS:
                self.keyed(field)
            else:
                self.one(field, None if field in (*Event.__struct_fields__, "voter") else [field])
        if not self.has("date") and (self.chose("date") or not self.chose("time")):
            self.one("date", [] if "date" in but else None)
        return self.found
