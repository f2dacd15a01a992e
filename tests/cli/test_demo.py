import re


def test_the_demo_ends_by_itself_having_rated_every_event(run):
    result = run("demo", "--seconds", 0.3, "--speed", 90)
    assert (result.status, result.err) == (0, "")
    # Seven in nine events are matches.
    assert re.findall(r"demo-chess: elo, (\d+) events", result.out) == ["7", "21"]
    assert "demo-papers: calibrated" in result.out
    assert "\x1b" not in result.out
