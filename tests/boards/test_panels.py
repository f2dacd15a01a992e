from pytest import approx

from rankstream import Rater


def panel():
    rater = Rater({"boards": {"reviews": {"method": "mean"}}})
    rater.add({"item": item, "reviewer": by, "score": score} for item, by, score in [("p", "H", 2), ("p", "L", 9)])
    rater.add({"item": item, "reviewer": by, "score": score} for item, by, score in [("q", "H", 1), ("p", "H", 3)])
    return rater


def test_each_latest_score_is_listed_with_its_reviewers_offset():
    everyone = 13 / 3
    rows = [(each.item, each.reviewer, each.score, each.offset, each.adjusted) for each in panel().reviews("reviews")]
    assert rows == [
        approx(("p", "H", 3, 2 - everyone, 1 + everyone)),
        approx(("p", "L", 9, 9 - everyone, everyone)),
        approx(("q", "H", 1, 2 - everyone, everyone - 1)),
    ]
    assert [each.reviewer for each in panel().reviews("reviews", "q")] == ["H"]


def test_an_ab_test_is_the_same_whichever_way_it_is_asked():
    rater = panel()
    forth, back = rater.ab("reviews", "p", "q"), rater.ab("reviews", "q", "p")
    assert (forth.reviews_a, forth.reviews_b, forth.mean, forth.winner) == (2, 1, "p", back.winner)


def test_a_pair_waits_for_its_verdict_while_an_item_is_hidden():
    rater = panel()
    rater.add({"board": "reviews", "action": "hide", "entry": "q"})
    rater.add({"item_a": "p", "reviewer_a": "H", "item_b": "q", "reviewer_b": "H"})
    assert rater.verdicts() == []
    rater.add({"board": "reviews", "action": "show", "entry": "q"})
    assert [verdict.winner for verdict in rater.verdicts()] == ["p"]
