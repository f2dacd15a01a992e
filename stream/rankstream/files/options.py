"""What a user can say about a file that the file does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)  # the header of a field; an empty one ignores the field
    board: str | None = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    team_separator: str | None = None
    encoding: str = "utf-8-sig"
