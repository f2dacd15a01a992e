import re
import tomllib
from pathlib import Path

import pytest

from rankstream.embedded import Rater

PAGE = Path(__file__).parents[2] / "docs/methods.md"


def entries(board, **values):
    (settings,) = re.findall(rf"```toml\n(\[boards\.{board}\].*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    rater = Rater(tomllib.loads(settings))
    rater.add([{"board": board, "entry": entry, "values": each} for entry, each in values.items()])
    return rater.leaderboard(board).entries


def test_the_bmi_board_gives_skiena_his_own_figure():
    assert entries("bmi", steven={"mass": 68.0, "height": 1.727})[0].rating == pytest.approx(22.8, abs=0.01)


def test_the_grades_board_weighs_the_exam_above_homework_and_absences():
    ann, bob = {"exam": 90, "hw1": 5, "hw2": 6, "absences": 3}, {"exam": 60, "hw1": 9, "hw2": 4, "absences": 0}
    first, _ = entries("grades", ann=ann, bob=bob)
    assert (first.id, first.shares) == ("ann", pytest.approx({"exam": 0.6, "homework": -0.4, "absences": -0.1}))
