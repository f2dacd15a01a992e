from pytest import approx

COMPACTED = {"rankstream-state-changelog", "leaderboards", "ratings"}
NAME = "someone-to-forget"


def topics_that_hold(name, cluster, system):
    """Judged by every byte in the broker's folders, of which no consumer sees the aborted and the superseded."""
    holding = set()
    for topic in COMPACTED:
        for file in cluster.folder.glob(f"1/{system.prefix}{topic}-*/*"):
            try:
                if name.encode() in file.read_bytes():
                    holding.add(topic)
            except FileNotFoundError:  # the cleaner has just renamed it
                return topics_that_hold(name, cluster, system)
    return holding


def test_an_erased_id_leaves_the_brokers_files_though_nothing_more_is_written(cluster, isolated):
    isolated.configure("publish_ratings = true", compaction_lag="2s", partitions=3)
    worker = isolated.start().ready()
    match = {"id": "m1", "time": 2, "winner": NAME, "loser": "someone-to-keep"}
    review = {"item": "paper", "reviewer": NAME, "score": 3}
    isolated.send("match-results", match)
    isolated.send("review-scores", review)
    isolated.leaderboard("reviews", 1)
    isolated.leaderboard("matches", 1)
    assert topics_that_hold(NAME, cluster, isolated) == COMPACTED
    assert "WARNING" not in worker.said()

    erase = {"action": "erase", "entry": NAME}
    isolated.send("board-commands", erase | {"board": "matches"}, erase | {"board": "reviews"})
    isolated.until(lambda: not topics_that_hold(NAME, cluster, isolated), "the id to go")
    assert topics_that_hold("someone-to-keep", cluster, isolated) == COMPACTED

    # The next worker recovers from what compaction has left, and still knows whose these matches are.
    assert worker.stop() == 0
    isolated.start()
    isolated.send("match-results", match, {"id": "m0", "time": 1, "winner": NAME, "loser": "b"})
    assert isolated.ratings("matches", 2) == approx({"b": 1484, "someone-to-keep": 1484.74}, abs=0.01)
    assert not topics_that_hold(NAME, cluster, isolated)


def test_topics_that_would_keep_an_erased_id_for_too_long_are_named(system):
    system.run("topics", "--create")
    system.configure(compaction_lag="1h")
    warnings = [line for line in system.start().ready().said().splitlines() if "WARNING" in line]
    assert len(warnings) == len(COMPACTED)
    for topic in COMPACTED:
        assert f"{topic} needs max.compaction.lag.ms=3600000, delete.retention.ms=3600000" in "".join(warnings)
