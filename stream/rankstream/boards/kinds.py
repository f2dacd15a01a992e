"""Which class of board serves each kind of event and family of method."""

from typing import Any

from rankstream.boards.ballots import BallotBoard
from rankstream.boards.board import Board
from rankstream.boards.matches import FittedMatchBoard, MatchBoard
from rankstream.boards.reviews import ReviewBoard
from rankstream.boards.scores import FeatureBoard, ScoreBoard
from rankstream.boards.sequential import SequentialBoard
from rankstream.settings import BoardSettings

_BOARDS: list[type[Board[Any]]] = [MatchBoard, FittedMatchBoard, ReviewBoard, BallotBoard, ScoreBoard, FeatureBoard]


def board_class(kind: str, settings: BoardSettings) -> type[Board[Any]]:
    sequential = settings.is_sequential(kind)
    return next(each for each in _BOARDS if each.kind == kind and issubclass(each, SequentialBoard) == sequential)
