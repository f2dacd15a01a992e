"""What a board must be, in dicts and loops. It shares no code with rankstream, and reads events as JSON objects.

Every event here has a `type`, a `board`, an `id` and a `time` in Unix seconds.
"""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from math import inf
from statistics import fmean

DAY = 86_400


def standing(events):
    """The highest revision of each id, in the order of rating. Of two with one revision, the first stands."""
    highest = {}
    for event in events:
        if event["id"] not in highest or event.get("revision", 0) > highest[event["id"]].get("revision", 0):
            highest[event["id"]] = event
    return sorted(highest.values(), key=lambda event: (event["time"], event.get("sequence", 0), event["id"]))


def commands(history, board, *actions):
    """Those with these actions, in order. An adjustment or a season may be void."""
    given = standing(event for event in history if event["board"] == board and event["type"] == "command")
    void = _void(given)
    return [
        command
        for command in given
        if command["action"] in actions and not (command["action"] in ("adjust", "season") and command["id"] in void)
    ]


def _void(given):
    latest = {command["event"]: command["action"] for command in given if command["action"] in ("void", "restore")}
    return {id for id, action in latest.items() if action == "void"}


def in_force(history, board):
    """The board's events that no revision, void or ban has taken out, in order."""
    events = standing(event for event in history if event["board"] == board and event["type"] != "command")
    void, bans = _void(commands(history, board, "void", "restore")), defaultdict(list)
    for command in commands(history, board, "ban", "unban"):
        bans[command["entry"]].append(command)

    def banned(person, time):
        covering = [command for command in bans[person] if command.get("since", time) <= time]
        return bool(covering) and covering[-1]["action"] == "ban"

    return [
        event
        for event in events
        if event["id"] not in void and not any(banned(person, event["time"]) for person in people(event))
    ]


def erased(history, board):
    return {event["entry"] for event in history if event["board"] == board and event.get("action") == "erase"}


def secret(history, board):
    """Those who are hidden or erased."""
    latest = {command["entry"]: command["action"] for command in commands(history, board, "hide", "show")}
    return {name for name, action in latest.items() if action == "hide"} | erased(history, board)


def people(event):
    """Those whose ban takes the event out."""
    judges = [event[field] for field in ("voter", "reviewer", "reviewer_a", "reviewer_b") if field in event]
    return judges + (rated(event) if event["type"] in ("match", "score") else [])


def rated(event):
    """Those whom the event is about."""
    if event["type"] in ("match", "ballot"):
        return [
            name for group in (teams(event) if event["type"] == "match" else _lists(event["ranking"])) for name in group
        ]
    return [event[field] for field in ("entry", "item", "item_a", "item_b") if field in event]


def _lists(groups):
    return [group if isinstance(group, list) else [group] for group in groups]


def teams(match):
    return _lists(match.get("teams") or [match.get("winner", match.get("a")), match.get("loser", match.get("b"))])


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


def outcomes(match):
    """Whether the match counts among each player's wins, draws or losses."""
    sides = teams(match)
    worst = [min(share(match, one, other) for other in range(len(sides)) if other != one) for one in range(len(sides))]
    names = ["wins" if each > 0.5 else "draws" if each == 0.5 else "losses" for each in worst]
    return {player: name for team, name in zip(sides, names, strict=True) for player in team}


def play(ratings, match, k=32, initial=1500, scale=400, home_advantage=0):
    """The players' Elo ratings after a match. A race is the mean of a team's games against each other."""
    sides, after = teams(match), {}
    old = {player: ratings.get(player, initial) for player in rated(match)}
    played = {player: match.get("played", {}).get(player, 1) for player in old}
    strengths = [fmean([old[player] for player in team], [played[player] for player in team]) for team in sides]
    if match.get("home") and len(sides) == 2:
        strengths[0] += home_advantage
    for one, team in enumerate(sides):
        surprise = fmean(
            share(match, one, other) - 1 / (1 + 10 ** ((strengths[other] - strengths[one]) / scale))
            for other in range(len(sides))
            if other != one
        )
        for player in team:
            change = k * match.get("weight", 1) * played[player] * surprise
            after[player] = old[player] + (max(change, 0) if player in match.get("protected", []) else change)
    return after


def elo(matches, **settings):
    """Each player's rating, count, wins, draws and losses."""
    ratings, matches = {}, [match | {"type": "match"} for match in matches]
    for match in matches:
        ratings |= play(ratings, match, **settings)
    return {player: {"rating": ratings[player]} | tally for player, tally in tallies(matches).items()}


def voices(events, repeats="latest", field="score"):
    """One score, or one weight, for each item and reviewer."""
    given = defaultdict(list)
    for event in events:
        for side in ("", "_a", "_b"):
            if "score" + side in event and event["type"] != "match":
                given[event["item" + side], event["reviewer" + side]].append(event.get(field + side, 1))
    return {voice: fmean(each) if repeats == "mean" else each[-1] for voice, each in given.items()}


def mean(events, repeats="latest"):
    """Each item's mean score."""
    scores, weights = defaultdict(list), voices(events, repeats, "weight")
    for voice, score in voices(events, repeats).items():
        scores[voice[0]].append((score, weights[voice]))
    return {item: fmean(*zip(*given, strict=True)) for item, given in scores.items()}


def tallies(events):
    """Each entry's count, and in matches its wins, draws and losses."""
    found = defaultdict(Counter)
    ballots = {event["voter"]: event for event in events if event["type"] == "ballot"}
    for event in [*ballots.values(), *(event for event in events if event["type"] in ("match", "score"))]:
        for name in rated(event):
            found[name]["count"] += 1
        for name, outcome in outcomes(event).items() if event["type"] == "match" else []:
            found[name].update({"wins": 0, "draws": 0, "losses": 0} | {outcome: 1})
    for item, _ in voices(events):
        found[item]["count"] += 1
    return {name: dict(tally) for name, tally in found.items()}


class Board:
    """A board up to a time. It knows the ratings of elo, best, latest, sum and mean, and of other methods the counts.

    Its only schedule is "daily" in UTC, and its durations are seconds.
    """

    def __init__(self, history, name, until=inf, **settings):
        self.settings, self.until = settings, until
        self.given = lambda *actions: commands(history, name, *actions)
        self.secret, every = secret(history, name), in_force(history, name)
        self.events = [event for event in every if event["time"] <= until]
        self.starts = {command["entry"]: command for command in self.given("start")}

        days = sorted({event["time"] // DAY * DAY for event in every}) if settings.get("seasons") else []
        scheduled = [{"time": day, "name": str(datetime.fromtimestamp(day, UTC).date())} for day in days]
        seasons = self._so_far(scheduled + self.given("season"))
        self.season = seasons[-1]["name"] if seasons else None
        resets = self._so_far([season | {"action": "season"} for season in scheduled[1:]] + self.given("season"))
        self.steps = self._so_far(resets + self.given("adjust") + self.events)
        since = resets[-1]["time"] if resets and not settings.get("season_keep") else -inf
        self.this_season = [step for step in self.steps if step["time"] >= since]
        self.carried = self.starts if since == -inf else {}

        self.moves = {}  # by event: each player's rating before and after
        self.ratings = self._fit() if settings["method"] == "mean" else self._replay()

    def entries(self):
        """What the board shows of each entry, but for ranks and tiers."""
        shown = tallies([step for step in self.this_season if "action" not in step])
        for name, start in self.carried.items():
            tally = shown.setdefault(name, {"count": 0})
            tally["count"] += start.get("count", 0)
        for name, entry in shown.items():
            entry |= {"rating": self.ratings[name]} if name in self.ratings else {}
        for command in self.given("describe"):
            if command["entry"] in shown:
                shown[command["entry"]] |= {
                    field: command[field] or None for field in ("name", "tags") if field in command
                }
        for name in self._ineligible(shown):
            shown[name]["provisional"] = True
        return {name: entry for name, entry in shown.items() if name not in self.secret}

    def _so_far(self, steps):
        return sorted((step for step in steps if step["time"] <= self.until), key=lambda step: step["time"])

    def _ineligible(self, shown):
        last = {name: start["time"] for name, start in self.starts.items()}
        for event in self.events:
            for name in rated(event):
                last[name] = max(last.get(name, -inf), event["time"])
        lately = max(last.values(), default=0) - self.settings.get("inactive_after", inf)
        return [
            name for name in shown if shown[name]["count"] < self.settings.get("min_count", 0) or last[name] < lately
        ]

    def _fit(self):
        ratings = mean(self.this_season, self.settings.get("repeats", "latest"))
        if (anchor := self.settings.get("anchor")) and anchor["id"] in ratings:
            ratings = {name: each - ratings[anchor["id"]] + anchor["rating"] for name, each in ratings.items()}
        for step in self.this_season:
            if step.get("action") == "adjust" and step["entry"] in ratings:
                ratings[step["entry"]] += step["by"]
        return ratings

    def _replay(self):
        method, keep = self.settings["method"], self.settings.get("season_keep", 0)
        if method not in ("elo", "best", "latest", "sum"):
            return {}
        initial = self.settings.get("initial", 1500) if method == "elo" else 0
        ratings = {name: start["rating"] for name, start in self.starts.items()}
        scored = set(ratings)
        for step in self.steps:
            if step.get("action") == "season":
                ratings = {name: initial + keep * (rating - initial) for name, rating in ratings.items()}
                scored = scored if keep else set()
            elif step.get("action") == "adjust":
                ratings[step["entry"]] = ratings.get(step["entry"], initial) + step["by"]
            else:
                after = self._play(ratings, step) if method == "elo" else self._score(ratings, step, scored)
                self.moves[step["id"]] = {name: (ratings.get(name, initial), after[name]) for name in after}
                ratings |= after
                scored |= after.keys()
        return ratings

    def _play(self, ratings, match):
        settings = self.settings
        for change in sorted(settings.get("changes", []), key=lambda change: change["from"]):
            settings = settings | change if change["from"] <= match["time"] else settings
        own = {key: settings[key] for key in ("k", "initial", "scale", "home_advantage") if key in settings}
        return play(ratings, match, **own)

    def _score(self, ratings, event, scored):
        name, method, new = event["entry"], self.settings["method"], event["value"]
        if method == "sum":
            new += ratings.get(name, 0)
        elif method == "best" and name in scored:
            new = (min if self.settings.get("order") == "ascending" else max)(new, ratings[name])
        return {name: new}


def entries(history, board, method, **settings):
    return Board(history, board, method=method, **settings).entries()


def ranked(ratings, order="descending"):
    """The rank and the id of each, as a leaderboard lists them."""
    sign = 1 if order == "ascending" else -1
    listed, firsts = sorted((sign * rating, name) for name, rating in ratings.items()), {}
    return [(firsts.setdefault(key, at), name) for at, (key, name) in enumerate(listed, 1)]


def tier(tiers, rating, rank):
    """`tiers` are written from the lowest up."""
    reached = [
        each
        for each in tiers
        if each.get("min", -inf) <= rating <= each.get("max", inf) and rank <= each.get("top", inf)
    ]
    return reached[-1]["name"] if reached else None
