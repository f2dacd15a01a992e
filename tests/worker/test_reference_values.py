"""Real data and the paper's example, through Kafka."""

import csv
import json
from math import sqrt
from random import Random

import pytest
from pytest import approx

FOOTBALL = {"Spain": 2112.0645, "Argentina": 2083.3120, "France": 2011.1881}
SPEECH = {"team34_intra": 4.30378, "team34_cross": 4.30168, "ref": 4.28906}


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def scatter(system, topic, events):
    random = Random(0)
    for event in events:
        system.writer.put(system.prefix + topic, event, key=random.randbytes(8))
    system.writer.flush()
    assert len({record.partition() for record in system.reader(topic).read()}) == 8


def podium(leaderboard):
    return {entry["id"]: entry["rating"] for entry in leaderboard["entries"][:3]}


def test_football_gives_the_reference_ratings_however_it_is_sent(running, data):
    played = [row for row in rows(data / "football.csv") if row["home_score"] not in ("", "NA")]
    events = [
        {"board": "scattered", "time": row["date"], "sequence": number, "a": row["home_team"], "b": row["away_team"]}
        | {"score_a": int(row["home_score"]), "score_b": int(row["away_score"])}
        for number, row in enumerate(played)
    ]
    scatter(running, "match-results", events)
    running.run("send", data / "football.csv", "--board", "sent")
    rated = json.loads(running.run("rate", data / "football.csv", "--format", "json", "--limit", 100))

    assert podium(rated) == approx(FOOTBALL, abs=1e-4)
    for board in ("scattered", "sent"):
        published = running.leaderboard(board, len(played))
        assert (published["size"], published["entries"]) == (337, rated["entries"])


def test_listeners_scores_give_the_reference_ratings_however_they_are_sent(running, data):
    reviews = rows(data / "speech-ja.csv")
    events = [
        row | {"board": "speech-scattered", "time": 0, "sequence": number, "score": float(row["score"])}
        for number, row in enumerate(reviews)
    ]
    scatter(running, "review-scores", events)
    running.run("send", data / "speech-ja.csv", "--board", "speech-sent")
    rated = running.run("rate", data / "speech-ja.csv", "--board", "speech-rated", "--format", "json")

    published = [running.leaderboard(board, len(reviews)) for board in ("speech-scattered", "speech-sent")]
    for leaderboard in (json.loads(rated), *published):
        assert podium(leaderboard) == approx(SPEECH, abs=1e-5)


def share_won_by_the_better(system, board, scores):
    """Each pair has items of its own, since a verdict is drawn once for two given reviews."""
    pairs = [
        {"board": board, "id": number, "item_a": f"better{number}", "reviewer_a": "r", "score_a": better}
        | {"item_b": f"worse{number}", "reviewer_b": "s", "score_b": worse}
        for number, (better, worse) in enumerate(scores)
    ]
    system.send("reviewer-pairs", *pairs)
    verdicts = system.verdicts(board, len(pairs))
    assert sorted(int(verdict["id"]) for verdict in verdicts) == list(range(len(pairs)))
    return sum(verdict["winner"].startswith("better") for verdict in verdicts) / len(pairs), verdicts


@pytest.mark.parametrize("gap", [0, 0.25, 1, 7])
def test_verdicts_come_as_often_as_equation_1_says(running, gap):
    chance, pairs = (1 + gap / (1 + gap)) / 2, 4000
    share, verdicts = share_won_by_the_better(running, f"pairs-{gap}", [(1 + gap, 1)] * pairs)
    assert share == approx(chance, abs=4 * sqrt(chance * (1 - chance) / pairs))
    stated = [each["probability"] if "better" in each["winner"] else 1 - each["probability"] for each in verdicts]
    assert stated == approx([chance] * pairs)


def test_the_papers_example_is_right_19_times_in_32(running):
    # The reviewers would give the better item 5 and 8, and the worse one 1 and 6. Either may get either item.
    share, verdicts = share_won_by_the_better(running, "pairs-paper", [(8, 1), (5, 6)] * 10_000)
    assert share == approx(19 / 32, abs=4 * sqrt(0.25 / len(verdicts)))
