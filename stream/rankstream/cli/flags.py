"""The flags that several commands share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter, validators

from rankstream.errors import BadInput
from rankstream.files.options import DateOrder, DecimalMark, Options

if TYPE_CHECKING:
    from rankstream.settings import Settings

Format = Literal["table", "json", "csv"]
Count = Annotated[int, Parameter(validator=validators.Number(gte=0))]


def assignments(flag: str, texts: list[str], form: str) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise BadInput(f"{flag} {text}: expected {form}")
    return {key.strip(): value for key, _, value in (text.partition("=") for text in texts)}


@Parameter(name="*", group=Group("Reading files", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Reading:
    column: Annotated[list[str], Parameter(show_default=False)] = field(default_factory=list)
    """FIELD=HEADER: the column that holds a field. An empty header ignores the field. May be repeated."""
    board: str | None = None
    """The board of rows that name none. Without it, "matches" or "reviews"."""
    dates: DateOrder | None = None
    """How to read 03/04/2026 where no row settles it."""
    decimal: DecimalMark | None = None
    """The decimal mark, where no number settles what 1,234 is."""
    team_separator: str | None = None
    """What stands between a team's players in a cell, such as +."""
    encoding: Annotated[str, Parameter(show_default=False)] = Options.encoding
    """The text's encoding, if it is not UTF-8, such as cp1252."""
    skip_bad: Annotated[bool, Parameter(show_default=False)] = False
    """Skip and count bad rows instead of stopping."""

    def options(self) -> Options:
        from rankstream.events.schema import MAX_NAME_BYTES
        from rankstream.files.headers import FIELDS

        columns = assignments("--column", self.column, "FIELD=HEADER")
        if unknown := next((name for name in columns if name not in FIELDS), None):
            raise BadInput(f"--column {unknown}={columns[unknown]}: the field must be one of {', '.join(FIELDS)}")
        if self.board is not None and not (self.board.isprintable() and 0 < len(self.board.encode()) <= MAX_NAME_BYTES):
            raise BadInput(f"--board must be a name of 1 to {MAX_NAME_BYTES} bytes")
        return Options(columns, self.board, self.dates, self.decimal, self.team_separator, self.encoding)


@Parameter(name="*", group=Group("Kafka", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Connection:
    brokers: str | None = None
    """HOST:PORT of one or more brokers, with commas. Without it, the settings' or localhost:9092."""
    prefix: str | None = None
    """What goes before every topic's name and the group's id."""
    config: Path | None = None
    """The settings file. Without it, rankstream.toml if there is one."""

    def settings(self) -> "Settings":
        from rankstream.settings import load

        given = {"brokers": self.brokers, "prefix": self.prefix}
        return load(self.config, {"kafka": {key: value for key, value in given.items() if value is not None}})


NO_READING_FLAGS, NO_CONNECTION_FLAGS = Reading(), Connection()
