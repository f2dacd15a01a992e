from pytest import approx

from tests.behaviour.events import command, pair, review


def test_a_harsh_reviewers_favourites_rank_above_a_lenient_ones(shell):
    harsh = [review("H", item, score) for item, score in zip("pqrst", (6, 5, 4, 3, 2), strict=True)]
    lenient = [review("L", item, score) for item, score in zip("rstuv", (9, 8, 7, 6, 5), strict=True)]
    shell.send(*harsh, *lenient)
    assert [(entry["rank"], entry["id"]) for entry in shell.leaderboard()["entries"]] == list(enumerate("pqrstuv", 1))
    first, second = shell.reviewers()
    assert (first.id, first.count, first.mean, first.spread) == ("H", 5, 4, approx(2**0.5))
    assert first.offset < 0 < second.offset


def test_on_zscore_a_reviewer_who_never_varies_says_nothing(shell):
    shell.use("zscore")
    shell.send(review("once", "p", 9), review("flat", "p", 5), review("flat", "q", 5))
    shell.send(review("varied", "p", 1), review("varied", "q", 3))
    assert shell.ratings() == approx({"q": 1 / 2, "p": -1 / 3})


def test_a_reviewers_later_score_replaces_the_earlier_unless_they_are_averaged(shell):
    for section, rating in (("default", 5), ("averaged", 3.5)):
        shell.use(section)
        shell.arrive(review("r", "p", 5, time=2), review("r", "p", 2, time=1))
        assert [(entry["rating"], entry["count"]) for entry in shell.leaderboard()["entries"]] == [(rating, 1)]


def test_a_score_that_is_not_a_finite_number_is_refused(shell):
    record = '{"board":"%s","item":"p","reviewer":"r","score":%s}'
    shell.send_records([("review", (record % (shell.board, s)).encode()) for s in ("NaN", "1e999", "true", '""', 4)])
    assert (len(shell.refusals()), shell.ratings()) == (4, {"p": 4})


def test_a_score_outside_the_range_is_refused(shell):
    shell.use("ranged")
    shell.send(review("r", "p", 1), review("r", "q", 10), review("r", "s", 10.5), pair("q1", ("r", "t"), ("r", "u", 0)))
    assert ["range of 1 to 10" in cause for cause in shell.refusals()] == [True, True]
    assert list(shell.ratings()) == ["q", "p"]


def test_a_ban_takes_out_a_reviewers_scores_and_an_erasure_only_their_name(shell):
    shell.use("mean")
    shell.send(review("r", "p", 2), review("cheat", "p", 9), review("rosalind", "p", 4), review("r", "cheat", 1))
    shell.send(command("ban", entry="cheat"), command("erase", entry="rosalind"))
    assert shell.ratings() == {"p": 3, "cheat": 1}
    assert b"rosalind" not in shell.everything()
