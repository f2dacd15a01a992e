"""Events into boards that are kept for their history."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from rankstream.boards.matches import MatchBoard
from rankstream.columns.table import Nested
from rankstream.embedded import Rater
from rankstream.engine import Receipt
from rankstream.evaluation.history import History
from rankstream.events.tables import Commands, Events, Matches
from rankstream.settings import Settings


class Archive(Rater):
    """Its boards rate by Elo, which is cheapest. A history can then be run under any method."""

    def __init__(self, settings: Settings) -> None:
        self.settings = replace(settings, every_board=settings.every_board | {"method": "elo"})
        super().__init__(self.settings)

    def apply(self, events: Events) -> Receipt:
        """Events of other kinds of board are passed over."""
        if isinstance(events, Matches):
            return super().apply(_shuffled(events))
        return super().apply(events) if isinstance(events, Commands) else Receipt()

    def histories(self, tick: Callable[[], None] = lambda: None) -> list[History]:
        boards = map(self.board, self.boards())
        return [History(board, tick) for board in boards if isinstance(board, MatchBoard)]


def _shuffled(matches: Matches) -> Matches:
    """Each race with its teams in an order that owes nothing to their places, and is the same on every delivery.

    A race is scored by its first two teams. In order of finish those would be the best two, chosen by the outcome.
    """
    starts, seats = matches.parts.starts, matches.parts.items
    if seats.side.max(initial=0) < 2:
        return matches
    owner = matches.parts.owners
    opens = np.append(True, (seats.side[1:] != seats.side[:-1]) | (owner[1:] != owner[:-1]))
    team, race = opens.cumsum() - 1, seats.side[starts[1:] - 1] > 1
    lot = (seats.name.hashes(0) * (matches.id.hashes(0) | np.uint64(1))[owner])[opens][team]
    # The host stays first, as `home` is about side 0.
    order = np.lexsort((lot * (race[owner] & ~(matches.home[owner] & (seats.side == 0))), owner))
    number = opens[order].cumsum()
    side = (number - number[starts[:-1]][owner]).astype(np.uint16)
    return matches.replace(parts=Nested(starts, seats[order].replace(side=side)))
