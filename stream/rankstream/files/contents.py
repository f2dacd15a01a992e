"""What comes of reading one file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rankstream.events.checking import Checked


@dataclass
class Contents:
    batches: Iterable[Checked] = ()  # made as they are taken, once; `notes` is complete only after the last
    rows: int = 0  # good, bad and unplayed, but not empty
    unplayed: int = 0
    notes: list[str] = field(default_factory=list)  # what was assumed, and what looks like a slip
    name: str = ""
    unit: str = "line"  # what an event's `source` counts

    def place(self, source: int | None) -> str:
        return self.name if source is None else f"{self.name} {self.unit} {source}"


class Unreadable(Exception):
    """A fault of the whole file, which skipping rows cannot cure. `source` is where it shows."""

    def __init__(self, cause: str, source: int | None = None) -> None:
        super().__init__(cause)
        self.source = source


def missing_extra(what: str, extra: str) -> Unreadable:
    return Unreadable(f"reading {what} needs the extra {extra}: pip install 'rankstream[{extra}]'")
