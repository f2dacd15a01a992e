"""The boards that an engine has, as columns, so that a batch is checked against all of them at once."""

import threading
from typing import Any

import numpy as np

from rankstream.columns.growing import Growing
from rankstream.columns.index import Index, distinct, unscoped
from rankstream.columns.table import Table, numbers, text
from rankstream.columns.text import Text
from rankstream.compiled import Array, Bools, Floats, Ints
from rankstream.errors import BadState
from rankstream.events.form import quoted
from rankstream.events.times import NO_TIME
from rankstream.settings import BoardSettings, Settings, seconds

# Stored by position. A board that has had only commands has no kind yet.
KINDS = ["", "matches", "reviews", "ballots", "scores"]


class Quota:
    """How many more boards may be made. The engines of one process share it, each from its own thread."""

    def __init__(self, left: int) -> None:
        self.left = left
        self._lock = threading.Lock()

    def take(self, wanted: int) -> int:
        with self._lock:
            granted = max(min(wanted, self.left), 0)
            self.left -= granted
            return granted


class Facts(Table):
    """What is stored about each board."""

    name: Text = text()
    kind: Array = numbers(np.uint8)
    horizon: Ints = numbers(np.int64)  # its events before this time are folded
    forgetful: Bools = numbers(bool)  # it has folded more ids than it remembers
    mirrored: Bools = numbers(bool)  # it has at some time published to the `ratings` topic


class Status(Table):
    """What follows from the settings, and where publishing stands."""

    kinds: Array = numbers(np.uint8)  # a bit for each kind that its settings allow
    low: Floats = numbers(np.float64)
    high: Floats = numbers(np.float64)
    pause: Floats = numbers(np.float64)
    stale: Bools = numbers(bool)  # it has changes that are not published
    unrated: Bools = numbers(bool)  # nor even rated
    announces: Bools = numbers(bool)
    due: Floats = numbers(np.float64)


class Directory:
    def __init__(self, settings: Settings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._facts, self._status, self._index = Growing(_writable(Facts)), Growing(_writable(Status)), Index(seed)
        self.names: list[str] = []
        self.settings: list[BoardSettings] = []
        self.touched: set[int] = set()  # the boards whose facts have changed

    @property
    def facts(self) -> Facts:
        return self._facts.rows

    @property
    def status(self) -> Status:
        return self._status.rows

    def find(self, names: Text) -> Ints:
        return self._index.find(unscoped(self.facts.name), unscoped(names))

    def make(self, names: Text, quota: Quota) -> None:
        """Make a board for each of these new names, while the quota lasts."""
        new = names[distinct(unscoped(names), self._seed).fresh]
        new = new[: quota.take(len(new))]
        self.load(Facts(len(new), name=new, horizon=np.full(len(new), NO_TIME)))

    def load(self, facts: Facts) -> None:
        names = facts.name.strings()
        settings = list(map(self._settings.board, names))
        for name, kind, each in zip(names, facts.kind.tolist(), settings, strict=True):
            if kind and KINDS[kind] not in each.kinds:
                raise BadState(
                    f"board {quoted(name)} holds {KINDS[kind]}, but its method {each.keys['method']} is for "
                    f"{each.kinds[0]}; set a method for {KINDS[kind]}"
                )
        for name, kind, horizon, each in zip(names, facts.kind.tolist(), facts.horizon.tolist(), settings, strict=True):
            if horizon > NO_TIME and not each.is_sequential(KINDS[kind]):
                raise BadState(f"board {quoted(name)} is folded, so its method must be one that rates event by event")
        ranges = np.array([each.reviewing.range or (-np.inf, np.inf) for each in settings]).reshape(-1, 2)
        kinds = np.array([sum(1 << KINDS.index(kind) for kind in each.kinds) for each in settings], np.uint8)
        pause = np.array([seconds(each.publishing.publish_every) for each in settings])
        self._index.claim(unscoped(self.facts.name), unscoped(facts.name))
        self._facts.extend(facts)
        announces = np.array([each.publishing.publish_changes for each in settings], bool)
        status = Status(len(facts), kinds=kinds, low=ranges[:, 0], high=ranges[:, 1], pause=pause, announces=announces)
        self._status.extend(status)
        self.names += names
        self.settings += settings

    def sequential(self, boards: Ints, kind: str | None = None) -> Bools:
        """Whether each board's method, for its own kind or for this one, is sequential."""
        answers = np.zeros(len(self.names), bool)
        for board in np.unique(boards).tolist():
            of, settings = kind or KINDS[self.facts.kind[board]], self.settings[board]
            answers[board] = of in settings.kinds and settings.is_sequential(of)
        return answers[boards]

    def note(self, boards: Ints | int, **facts: Any) -> None:
        for name, value in facts.items():
            column = getattr(self.facts, name)
            self.touched.update(np.atleast_1d(boards)[np.atleast_1d(column[boards] != value)].tolist())
            column[boards] = value


def _writable(table: type[Any]) -> Any:
    """An empty table that has all its columns, so that each gets memory of its own as it grows."""
    return table(0, **{name: getattr(table(0), name) for name in table.columns()})
