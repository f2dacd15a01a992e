import pytest

REVIEWS = "item,reviewer,score\np,r1,1\np,r2,1\np,r3,10\nq,r4,2\nq,r5,2\nq,r6,2\nq,r7,2\n"


def ask(run, a, b, *flags):
    return run("ab", "reviews", "--a", a, "--b", b, "--format", "json", *flags, reviews=REVIEWS)


def test_names_the_winner_under_each_rule(run):
    # With so large a gamma the estimator follows the higher score, as the sign test does.
    assert ask(run, "p", "q", "--set", "gamma=1e12").records == [
        {"a": "p", "b": "q", "reviews_a": 3, "reviews_b": 4, "winner": "q", "sign": "q", "mean": "p", "median": "q"}
    ]


def test_only_the_seed_can_change_the_winner(run):
    def winner(a, b, seed):
        return ask(run, a, b, "--set", "gamma=1e-9", *(["--set", f"seed={seed}"] if seed else [])).records[0]["winner"]

    winners = [winner("p", "q", seed) for seed in range(12)]
    assert [winner("q", "p", seed) for seed in range(12)] == winners
    assert set(winners) == {"p", "q"}


@pytest.mark.parametrize(("b", "cause"), [("p", "the same item"), ("nobody", "nobody")])
def test_an_item_that_cannot_be_tested_is_refused(run, b, cause):
    result = ask(run, "p", b)
    assert result.status == 2
    assert cause in result.err
