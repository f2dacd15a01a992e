"""The arrays that fitted methods take, from results and ballots as a person would write them."""

import numpy as np

from rankstream.columns.text import Text
from rankstream.methods.ballots import Ballots
from rankstream.methods.matches import Matches


def team(side):
    return side if isinstance(side, list) else [side]


def matches(*games, entries=None, **columns):
    """Each game is its sides, the winner first. `place` is by seat, and any other column by game."""
    seats = [(player, side) for game in games for side, members in enumerate(game) for player in team(members)]
    player, side = np.array(seats).T
    starts = np.cumsum([0, *(sum(len(team(members)) for members in game) for game in games)])
    zeros = np.zeros(len(games))
    usual = Matches(
        entries or int(player.max()) + 1,
        starts,
        player.astype(np.int32),
        side.astype(np.uint16),
        place=side * 1.0,
        missed=np.zeros(len(seats)),
        protected=np.zeros(len(seats), bool),
        result=zeros + 1,
        time=zeros.astype(np.int64),
        home=zeros > 0,
        scored=zeros + ("score_a" in columns) > 0,
        score_a=zeros,
        score_b=zeros,
        weight=zeros,
        context=Text.of([""] * len(games)),
        features={},
    )
    return usual._replace(**{name: np.array(each, getattr(usual, name).dtype) for name, each in columns.items()})


def ballots(*rankings):
    """Each ranking is its items, the best first, with tied ones in a list."""
    seats = [(item, place) for ranking in rankings for place, level in enumerate(ranking) for item in team(level)]
    item, place = np.array(seats).T
    starts = np.cumsum([0, *(sum(len(team(level)) for level in ranking) for ranking in rankings)])
    return Ballots(int(item.max()) + 1, starts, item.astype(np.int32), place * 1.0)
