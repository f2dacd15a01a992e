"""The shapes that a table of events can have. Each gives its best layout of the headers, which may lack something."""

from collections.abc import Callable
from itertools import count

from rankstream.files import vocabulary
from rankstream.files.contents import Unreadable
from rankstream.files.search import Layout, Search, simplified


def _pair(search: Search) -> Layout:
    for noun, usual in vocabulary.PAIRED.items():
        search.two((f"{noun}_a", f"{noun}_b"), usual)
    needed = ("item_a", "reviewer_a", "item_b", "reviewer_b")
    # Without a reviewer, two items and their scores are a match.
    return Layout("pair", search.rest("pair") if search.has("reviewer_a", "reviewer_b") else {}, needed)


def _two_sides(search: Search) -> Layout:
    search.two(("a", "b"), list(vocabulary.SIDES))
    a, b = (simplified(search.found.get(side, "")) for side in "ab")
    if (b, a) in vocabulary.SIDES:
        raise Unreadable("--column has a and b the wrong way round for the file's scores and results; swap them")
    if a.startswith("item") and any(search.header(f"reviewer_{side}") for side in "ab"):
        return Layout("match", {}, ("a", "b", "result"))
    search.two(("score_a", "score_b"), vocabulary.SCORES)
    for field in ("result", "neutral", "draw"):
        search.one(field)
    scored = "score_a" in search.found and "score_b" in search.found
    search.one("winner", ["winner"] if scored or search.has("result") else None)
    if not scored and not search.has("result", "winner"):
        search.one("result", ["score", "ft"])
    if not scored and search.has("result", "winner"):
        search.found = {field: header for field, header in search.found.items() if not field.startswith("score")}
        outcome = ["result" if search.has("result") else "winner"]
    else:
        outcome = ["score_a", "score_b"] if search.has("score_a", "score_b") else ["result"]
    return Layout("match", search.rest("match"), ("a", "b", *outcome), vocabulary.SIDES.get((a, b), ("a", "b")))


def _winner_and_loser(search: Search) -> Layout:
    search.two(("winner", "loser"), vocabulary.WINNERS)
    search.two(("score_a", "score_b"), vocabulary.WINNERS_SCORES)
    search.one("draw")
    return Layout("match", search.rest("match"), ("loser", "winner"))


def _race(search: Search) -> Layout:
    search.one("teams")
    search.one("places")
    return Layout("match", search.rest("match"), ("teams", "places"))


def _links(search: Search) -> Layout:
    """A link is a win for its target."""
    if search.methods.get("matches") == "pagerank":
        search.two(("loser", "winner"), vocabulary.LINKS)
    return Layout("match", search.rest("match"), ("loser", "winner"))


def _runners(search: Search) -> Layout:
    """A race, with a row for each runner."""
    search.one("id", vocabulary.RACE_IDS)
    for field in ("race", "runner", "team", "place", "date"):
        search.one(field)
    if not search.has("place"):
        search.one("won")
    if not search.has("place", "won") and (search.wants("matches") or search.chose("score")):
        search.one("score")
    if not search.has("runner", "place"):
        return Layout("match", {}, ("runner", "place", "race"))
    # Beside a date, a column called "time" is how long the runner took; and "weight" is the runner's own.
    headers = search.rest("match", but=["id", "weight", "played", "protected", *(["time"] * search.has("date"))])
    by = next(filter(search.has, ("won", "score")), "place")
    return Layout("match", headers, ("runner", by, "id" if search.has("id") else "race"))


def _review(search: Search) -> Layout:
    needed = ("item", "reviewer", "score")
    for field in needed:
        search.one(field)
    return Layout("review", search.rest("review"), needed)


def _ballot(search: Search) -> Layout:
    """A ballot to a row: in one cell, or with a column for each choice."""
    for place in count(1):
        search.one(f"ranking.{place}", vocabulary.choice(place))
        if not search.has(f"ranking.{place}"):
            break
    if not search.has("ranking.1"):
        search.one("ranking")
    search.one("voter", vocabulary.VOTERS)
    needed = ("ranking.1", "ranking.2") if search.has("ranking.1") else ("ranking",)
    return Layout("ballot", search.rest("ballot", but=["ranking"]), needed)


def _votes(search: Search) -> Layout:
    """A ballot, with a row for each item."""
    search.one("voter", vocabulary.VOTERS)
    search.one("item", [*vocabulary.SINGLE["item"], "option", "choice", "alternative"])
    search.one("rank")
    if not search.has("rank") and search.wants("ballots"):
        search.one("score")
    headers = search.rest("ballot", but=["id", "ranking"])
    return Layout("ballot", headers, ("item", "voter", "score" if search.has("score") else "rank"))


def _score(search: Search) -> Layout:
    # Unless it is asked for, "paper, who, score" is not a table of scores but reviews whose reviewer was not found.
    composite = search.methods.get("scores") == "composite"
    search.one("entry", vocabulary.ENTRIES if composite or search.wants("scores") else None)
    search.one("value", ["value"] if composite else None)
    headers, tentative = search.rest("score"), []
    if composite and search.has("entry") and not search.columns_of("values"):
        # The column of a data frame's row numbers has no header, or is called "Unnamed: 0".
        for header in search.left():
            if simplified(header) not in ("", "unnamed0"):
                search.one(f"values.{header}", [header])
        tentative = search.columns_of("values")
    needed = "entry", next(iter(search.columns_of("values")), "value")
    return Layout("score", headers, needed, tentative=tuple(tentative))


def _command(search: Search) -> Layout:
    headers = search.rest("command")
    target = next((field for field in ("entry", "before", "name", "events") if field in headers), "event")
    return Layout("command", headers if "action" in headers else {}, ("action", target))


def start(search: Search) -> Layout:
    """An old system's ratings. No column says which command they are."""
    search.one("entry", vocabulary.ENTRIES)
    for field in ("rating", "count", "wins", "draws", "losses", "board"):
        search.one(field)
    return Layout("command", search.found, ("entry", "rating"))


SHAPES: list[Callable[[Search], Layout]] = [
    *(_pair, _two_sides, _winner_and_loser, _race, _links),
    *(_review, _command, _votes, _runners, _ballot, _score),
]
