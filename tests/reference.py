"""What a board must be, in dicts and loops. It shares no code with rankstream, and reads events as JSON objects.

Every event here has a `type`, a `board`, an `id` and a `time` in Unix seconds.
"""

from collections import Counter, defaultdict
from statistics import fmean


def standing(events):
    """The highest revision of each id, in the order of rating. Of two with one revision, the first stands."""
    highest = {}
    for event in events:
        if event["id"] not in highest or event.get("revision", 0) > highest[event["id"]].get("revision", 0):
            highest[event["id"]] = event
    return sorted(highest.values(), key=lambda event: (event["time"], event.get("sequence", 0), event["id"]))


def in_force(history, board):
    """The board's events that no revision, void or ban has taken out, in order."""
    commands = standing(event for event in history if event["board"] == board and event["type"] == "command")
    events = standing(event for event in history if event["board"] == board and event["type"] != "command")
    void, bans = {}, defaultdict(list)
    for command in commands:
        if command["action"] in ("void", "restore"):
            void[command["event"]] = command["action"] == "void"
        elif command["action"] in ("ban", "unban"):
            bans[command["entry"]].append(command)

    def banned(person, time):
        covering = [command for command in bans[person] if command.get("since", time) <= time]
        return bool(covering) and covering[-1]["action"] == "ban"

    return [
        event
        for event in events
        if not void.get(event["id"]) and not any(banned(person, event["time"]) for person in people(event))
    ]


def erased(history, board):
    return {event["entry"] for event in history if event["board"] == board and event.get("action") == "erase"}


def people(event):
    """Those whose ban takes the event out."""
    if event["type"] == "match":
        return [player for team in teams(event) for player in team]
    return [event[field] for field in ("reviewer", "reviewer_a", "reviewer_b") if field in event]


def teams(match):
    sides = match.get("teams") or [match.get("winner", match.get("a")), match.get("loser", match.get("b"))]
    return [side if isinstance(side, list) else [side] for side in sides]


def share(match, one, other):
    """The result of one team against another, from 0 to 1."""
    if "places" in match:
        return _compare(match["places"][other], match["places"][one])
    if "winner" in match:
        first = 1
    elif "result" in match:
        first = {"a": 1, "b": 0, "draw": 0.5}.get(match["result"], match["result"])
    else:
        first = _compare(match["score_a"], match["score_b"])
    return first if one == 0 else 1 - first


def _compare(one, other):
    return 1 if one > other else 0 if one < other else 0.5


def elo(matches, k=32, initial=1500, scale=400, home_advantage=0):
    """Each player's rating, count, wins, draws and losses. A race is the mean of a team's games against each other."""
    ratings, outcomes = defaultdict(lambda: initial), defaultdict(Counter)
    for match in matches:
        sides = teams(match)
        strengths = [fmean(ratings[player] for player in team) for team in sides]
        if match.get("home") and len(sides) == 2:
            strengths[0] += home_advantage
        for one, team in enumerate(sides):
            others = [other for other in range(len(sides)) if other != one]
            results = [share(match, one, other) for other in others]
            expected = [1 / (1 + 10 ** ((strengths[other] - strengths[one]) / scale)) for other in others]
            outcome = "wins" if min(results) > 0.5 else "draws" if min(results) == 0.5 else "losses"
            for player in team:
                ratings[player] += k * (fmean(results) - fmean(expected))
                outcomes[player].update(["count", outcome])
    return {
        player: {"rating": ratings[player]} | {field: tally[field] for field in ("count", "wins", "draws", "losses")}
        for player, tally in outcomes.items()
    }


def voices(events, repeats="latest"):
    """One score for each item and reviewer."""
    scores = defaultdict(list)
    for event in events:
        for side in ("", "_a", "_b"):
            if "score" + side in event:
                scores[event["item" + side], event["reviewer" + side]].append(event["score" + side])
    return {voice: fmean(given) if repeats == "mean" else given[-1] for voice, given in scores.items()}


def mean(events, repeats="latest"):
    """Each item's mean score and count."""
    scores = defaultdict(list)
    for (item, _), score in voices(events, repeats).items():
        scores[item].append(score)
    return {item: {"rating": fmean(given), "count": len(given)} for item, given in scores.items()}


def entries(history, board, method, **settings):
    """What the board shows of each entry."""
    rated = {"elo": elo, "mean": mean}[method](in_force(history, board), **settings)
    return {name: rated[name] for name in rated.keys() - erased(history, board)}
