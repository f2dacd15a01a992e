"""The headers that people use, best first. They are compared without case, spaces or punctuation."""

from collections.abc import Iterable

Pair = tuple[str, str]

# The types of event that each kind of board takes.
BOARDS = {"matches": ["match"], "reviews": ["review", "pair"], "ballots": ["ballot"], "scores": ["score"]}

# What tells one side's columns from the other's.
MARKS: list[Pair] = [
    ("a", "b"),
    ("home", "away"),
    ("home", "visitor"),
    ("white", "black"),
    ("left", "right"),
    ("1", "2"),
    ("one", "two"),
    ("red", "blue"),
    ("x", "y"),
]


def _named(*nouns: str) -> list[str]:
    return [noun + ending for noun in nouns for ending in ("", "name", "id")]


def _marked(marks: Pair, nouns: Iterable[str]) -> list[Pair]:
    """The headers for both sides, with the mark after the noun or before it: team1, home_team, team1_name."""
    a, b = marks
    forms = [form for noun in nouns for form in (noun + "{}", "{}" + noun, noun + "{}name", noun + "{}id")]
    return [(form.format(a), form.format(b)) for form in forms if not form.format(a).isdigit()]


_PLAYERS = _named("team", "player", "model", "fighter", "user", "system", "option", "item")
_POINTS = ["score", "goals", "points", "pts", "runs", "teamscore", "teamgoals", "teamgoal", "teampoints"]
_ITEMS = _named(
    *("item", "paper", "submission", "proposal", "project", "product", "movie", "film", "book", "song", "wine"),
    *("business", "restaurant", "candidate", "applicant", "contestant", "athlete", "skater", "student", "essay"),
    *("system", "model", "entry", "team", "player", "title", "asin", "isbn"),
)
_REVIEWERS = _named(
    *("reviewer", "judge", "rater", "referee", "grader", "annotator", "evaluator", "critic", "listener", "juror"),
    *("worker", "voter", "user", "customer"),
)
_SCORES = ["score", "rating", "stars", "grade", "mark", "overall", "overallscore", "reviewscore", "points", "value"]
_RUNNERS = _named(
    *("runner", "driver", "rider", "horse", "athlete", "swimmer", "skier", "competitor", "contestant", "participant"),
    *("player", "user"),
)
_PLACES = ["place", "positionorder", "position", "pos", "placement", "finish", "finishposition", "rank", "ranking"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]

SIDES: dict[Pair, Pair] = {
    ("a", "b"): ("a", "b"),
    **{headers: marks for marks in MARKS for headers in _marked(marks, [*_PLAYERS, "name", "p", ""])},
    **{(noun, "opponent"): (noun, "opponent") for noun in ("team", "player", "name")},
}
SCORES: list[Pair] = [
    *(headers for marks in MARKS for headers in _marked(marks, _POINTS)),
    *((f"{noun}{a}score", f"{noun}{b}score") for noun in ("team", "player", "p") for a, b in MARKS),
    *(("fthg", "ftag"), ("hg", "ag"), ("gf", "ga"), ("goalsfor", "goalsagainst"), ("pointsfor", "pointsagainst")),
    *((own, "opponentscore") for own in ("teamscore", "playerscore")),
]

_DECIDED = [("winner", "loser"), ("winning", "losing"), ("w", "l")]
WINNERS: list[Pair] = [headers for marks in _DECIDED for headers in _marked(marks, ["", *_PLAYERS])]
WINNERS_SCORES: list[Pair] = [("scorea", "scoreb"), *(pair for marks in _DECIDED for pair in _marked(marks, _POINTS))]

PAIRED: dict[str, list[Pair]] = {
    field: [headers for marks in (("a", "b"), ("1", "2")) for headers in _marked(marks, nouns)]
    for field, nouns in {"item": _ITEMS, "reviewer": _REVIEWERS, "score": _SCORES}.items()
}

LINKS: list[Pair] = [
    headers
    for marks in (("source", "target"), ("from", "to"), ("src", "dst"), ("source", "destination"), ("citing", "cited"))
    for headers in _marked(marks, ["", "node", "nodeid", "page", "url", "paper"])
]
RACE_IDS = ["raceid", "matchid", "gameid", "heatid", "contestid", "eventid"]
VOTERS = [*_named("voter", "respondent", "ballot"), *_REVIEWERS]
ENTRIES = [*_named("entry"), *_RUNNERS, "name", *_ITEMS, *_named("country", "city", "school", "company"), "id"]


def choice(place: int) -> list[str]:
    """The headers for a ballot's choice at this place, counted from 1."""
    ordinals = [f"{place}{ending}" for ending in ("st", "nd", "rd", "th")] + _ORDINALS[place - 1 : place]
    nouns = ("choice", "preference", "pref", "rank", "ranking", "place", "pick")
    return [f"{noun}{place}" for noun in nouns] + [each + noun for each in ordinals for noun in (*nouns, "")]


# Beside the events' own fields: `date` goes with a `time` of day, `neutral` is the opposite of `home`, and `draw`
# marks a drawn match.
SINGLE: dict[str, list[str]] = {
    "id": ["matchid", "gameid", "reviewid", "pairid"],
    "time": ["timestamp", "datetime", "tstamp", "playedat", "createdat", "starttime", "utctime", "unixreviewtime"],
    "date": ["matchdate", "gamedate", "reviewdate", "eventdate", "utcdate", "tourneydate", "scheduledate", "gameday"],
    "result": ["result1", "resulta", "outcome", "ftr", "res", "won", "winnermodela"],
    "winner": ["winnername", "winnerid", "winningteam", "preferred", "preference", "choice", "vote", "label"],
    "neutral": ["neutralsite", "neutralvenue", "isneutral", "stadiumneutral"],
    "draw": ["tie", "isdraw", "istie", "winnertie"],
    "item": _ITEMS,
    "reviewer": _REVIEWERS,
    "score": [*_SCORES, "recommendation", "overallevaluation"],
    "voter": _named("voter", "judge", "annotator", "rater", "worker"),
    "ranking": ["rankings", "preferences", "choices", "ballot"],
    "rank": [*_PLACES, "preference"],
    "race": [*_named("race", "heat", "contest", "match", "game", "event"), "round"],
    "runner": [*_RUNNERS, "name", *_named("team", "entry")],
    "team": ["teamid", "teamname", "side"],
    "place": _PLACES,
    "won": ["win", "iswinner", "result", "outcome"],
    "entry": [*_named("entry", "player", "user"), "name", *_named("team")],
    "value": ["score", "points", "highscore", "total"],
    "rating": ["elo", "mmr", "elorating", "initial", "initialrating", "startingrating", "score", "value", "points"],
    "count": ["games", "matches", "played", "gamesplayed", "matchesplayed"],
}
