"""What a user can say about a file that the file does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]

OBJECT_FIELDS = ("features", "values", "played", "tags")  # each key of these may have a column of its own


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)  # the header of a field; an empty one ignores the field
    board: str | None = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    team_separator: str | None = None
    encoding: str = "utf-8-sig"
    # For each kind of board that the settings allow, its method. It settles what the headers leave open.
    methods: Mapping[str, str] = field(default_factory=dict)
    starting: bool = False  # the rows are starting ratings
