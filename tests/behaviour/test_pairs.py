from math import sqrt
from random import Random

import pytest
from pytest import approx

from tests.behaviour.events import command, pair, review


def about(chance, trials):
    """A frequency within five standard errors: a fair coin strays further less than once in a million runs."""
    return approx(chance, abs=5 * sqrt(chance * (1 - chance) / trials))


def test_swapping_the_sides_or_asking_under_a_new_id_gives_the_same_winner(shell):
    sides = [((f"r{at}", "p", 1), (f"s{at}", "q", 1 + at % 2 / 10)) for at in range(40)]
    shell.send(*(pair(f"first {at}", a, b) for at, (a, b) in enumerate(sides)))
    shell.send(*(pair(f"swapped {at}", b, a) for at, (a, b) in enumerate(sides)))
    shell.send(*(pair(f"rescored {at}", a, (*b[:2], 9)) for at, (a, b) in enumerate(sides)))
    winners = {verdict["id"]: verdict["winner"] for verdict in shell.verdicts()}
    first, *later = ([winners[f"{ask} {at}"] for at in range(40)] for ask in ("first", "swapped", "rescored"))
    assert later == [first, first]
    assert set(first) == {"p", "q"}


def test_equal_scores_are_a_fair_toss(shell):
    shell.send(*(pair(at, (f"r{at}", "p", 3), (f"s{at}", "q", 3)) for at in range(2000)))
    verdicts = shell.verdicts()
    assert [(verdict["probability"], verdict["rule"]) for verdict in verdicts] == [(0.5, "cardinal")] * 2000
    assert sum(verdict["winner"] == "p" for verdict in verdicts) / 2000 == about(0.5, 2000)


def test_a_pair_waits_for_its_reviews_and_has_one_verdict(shell):
    asked = pair("q1", ("r", "p"), ("r", "q"))
    shell.arrive(asked, review("r", "p", 2))
    assert shell.verdicts() == []
    shell.arrive(review("r", "q", 3), asked, review("r", "p", 9))
    verdict = {"board": shell.board, "id": "q1", "winner": "q", "loser": "p", "probability": 1, "rule": "same-reviewer"}
    assert shell.verdicts() == [verdict]


def test_a_pairs_scores_count_as_reviews_and_a_restore_draws_no_second_verdict(shell):
    shell.use("mean")
    shell.arrive(pair("q1", ("r", "p", 1), ("s", "q", 8)), command("void", event="q1", time=1))
    assert shell.ratings() == {}
    shell.send(command("restore", event="q1", time=2))
    assert (shell.ratings(), len(shell.verdicts())) == ({"q": 8, "p": 1}, 1)


@pytest.mark.parametrize(("section", "gamma", "gap"), [("default", 1, 0.25), ("default", 1, 3), ("ranged", 4 / 9, 3)])
def test_the_higher_score_wins_as_often_as_equation_1_says(embedded, section, gamma, gap):
    """Wang and Shah: with probability (1 + w) / 2, where w = γx / (1 + γx)."""
    embedded.use(section)
    trials, chance = 10_000, (1 + gamma * gap / (1 + gamma * gap)) / 2
    sides = [[(f"r{at}", "high", 2 + gap), (f"s{at}", "low", 2)][:: 1 if at % 2 else -1] for at in range(trials)]
    embedded.send(*(pair(at, *each) for at, each in enumerate(sides)))
    verdicts = embedded.verdicts()
    assert sum(verdict["winner"] == "high" for verdict in verdicts) / trials == about(chance, trials)
    stated = {verdict["winner"]: verdict["probability"] for verdict in verdicts}
    assert stated == approx({"high": chance, "low": 1 - chance})


def test_the_papers_example_is_right_19_times_in_32(embedded):
    """Two reviewers, assigned at random, score the worse and the better item (1, 5) and (6, 8)."""
    trials, random, pairs = 20_000, Random(0), []
    for at in range(trials):
        one, other = random.sample([(f"harsh{at}", 1, 5), (f"lenient{at}", 6, 8)], 2)
        pairs.append(pair(at, (one[0], "worse", one[1]), (other[0], "better", other[2])))
    embedded.send(*pairs)
    assert sum(verdict["winner"] == "better" for verdict in embedded.verdicts()) / trials == about(19 / 32, trials)
