"""A board's matches, each predicted from those before it."""

from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Any

import numpy as np

from rankstream.boards.matches import MatchBoard, compact
from rankstream.compiled import Floats
from rankstream.evaluation.tuning import search
from rankstream.methods import METHODS, method_class
from rankstream.methods.families import Sequential
from rankstream.methods.matches import FittedMatches
from rankstream.settings import BoardSettings

_REFITS = 30
_TUNING_REFITS = 4

Keys = dict[str, Any]


def predicting() -> list[str]:
    """The methods for matches that give a chance of a win."""
    classes = {name: method_class("matches", name) for name in METHODS["matches"]}
    return [name for name, each in classes.items() if getattr(each, "predict", None) is not FittedMatches.predict]


class History:
    """`tick` is called after each piece of work."""

    def __init__(self, board: MatchBoard, tick: Callable[[], None] = lambda: None) -> None:
        self.board, self._tick = board, tick
        matches, rows = board.events(), board.timeline.rows
        self.outcome = matches.result[rows]
        races = np.flatnonzero(matches.side[matches.starts[rows + 1] - 1] > 1)
        if len(races):
            # A team's seats are together, so the second team starts at the first seat whose side is 1.
            first, seconds = matches.starts[rows[races]], np.flatnonzero(matches.side == 1)
            second = seconds[seconds.searchsorted(first)]
            self.outcome[races] = (np.sign(matches.place[second] - matches.place[first]) + 1) / 2

    def chances(self, keys: Keys, start: int, stop: int, refits: int = _REFITS) -> Floats:
        """Side 0's chance in the matches from `start` to `stop`, with these keys over the board's own settings."""
        settings = self._settings(keys)
        _, method = settings.method("matches")
        if isinstance(method, Sequential):
            self._tick()
            return self.board.forecast(settings)[start:stop]
        assert isinstance(method, FittedMatches)
        resets = [self.board.timeline.position(season.start) for season in self.board.seasons.all]
        edges = np.union1d(np.linspace(start, stop, refits + 1), resets).astype(int).clip(start, stop)
        return np.concatenate([self._refit(method, *span) for span in pairwise(np.unique(edges).tolist())])

    def tune(self, name: str, stop: int, held: Collection[str] = ()) -> dict[str, float]:
        """The method's best settings for the matches before `stop`, other than those that are held."""
        method = self._settings({"method": name}).method("matches")[1]
        ranges = {key: ends for key, ends in getattr(method, "tunable", {}).items() if key not in held}
        # A fit to the first few matches says little about the settings for a fit to many.
        start = 0 if isinstance(method, Sequential) else stop // 2

        def forecast(keys: Keys) -> Floats:
            return self.chances({"method": name} | keys, start, stop, _TUNING_REFITS)

        return search(forecast, self.outcome[start:stop], {key: getattr(method, key) for key in ranges}, ranges)

    def _settings(self, keys: Keys) -> BoardSettings:
        return BoardSettings(self.board.settings.keys | keys)

    def _refit(self, method: FittedMatches, start: int, stop: int) -> Floats:
        """Fit to the season's matches before `start`, and predict from there to `stop`."""
        self._tick()
        board, timeline = self.board, self.board.timeline
        log, season = (
            board.log.rows.replace(id=None),
            timeline.position(board.seasons.reset_at(timeline.time_at(start))),
        )
        if season == start:
            return np.full(stop - start, 0.5)
        past, known = compact(log[timeline.rows[season:start]])
        lineups, playing = compact(log[timeline.rows[start:stop]])
        fit, fields = method.fit(past), {}
        for field, values in {"rating": fit.rating, **fit.fields}.items():
            by_entry = np.full(board.size, np.nan)
            by_entry[known] = values
            fields[field] = by_entry[playing]
        return method.predict(fields, lineups)["chance"]
