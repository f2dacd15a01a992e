"""Simulated leagues whose players' true skills are known, as the arrays that a method takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankstream.columns.text import Text
from rankstream.methods.families import Sequential, State, Trace
from rankstream.methods.matches import Matches

DAY = 86_400_000_000
UNDATED = np.iinfo(np.int64).min


def matches_of(players: Any, result: Any = None, **columns: Any) -> Matches:
    """Matches of one shape. `players` is indexed by match, team and, if teams have several, member."""
    players = np.atleast_3d(np.asarray(players, np.int32))
    count, teams, members = players.shape
    plain = Matches(
        entries=int(players.max()) + 1,
        starts=np.arange(count + 1) * teams * members,
        player=players.ravel(),
        side=np.tile(np.repeat(np.arange(teams, dtype=np.uint16), members), count),
        place=np.zeros(players.size),
        missed=np.zeros(players.size),
        protected=np.zeros(players.size, bool),
        result=np.zeros(count) if result is None else np.array(result, float),
        time=np.full(count, UNDATED),
        home=np.zeros(count, bool),
        scored=np.full(count, "score_a" in columns),
        score_a=np.zeros(count),
        score_b=np.zeros(count),
        weight=np.zeros(count),
        context=Text.of(columns.pop("context", None) or [""] * count),
        features={name: np.array(lead, float) for name, lead in columns.pop("features", {}).items()},
    )
    return plain._replace(**{key: np.array(value, getattr(plain, key).dtype).ravel() for key, value in columns.items()})


def rated(method: Sequential, matches: Matches, rows: Any = None) -> tuple[State, Trace]:
    """Rate all the matches, from these rows or from none."""
    fresh, count, seats = method.fresh(), len(matches.result), len(matches.player)
    state = State(np.repeat(fresh.entries, matches.entries, 0) if rows is None else rows.copy(), fresh.shared)
    trace = Trace(np.empty(count), np.empty(seats), np.empty(seats))
    method.rate(state, matches, np.arange(count, dtype=np.int32), trace)
    return state, trace


def late_loss(chance: Any, matches: Matches) -> float:
    """The log loss on the second half. A race counts by its first two teams, which `League` draws at random."""
    outcome, chance = matches.result[len(chance) // 2 :], np.asarray(chance)[len(chance) // 2 :].clip(1e-12, 1 - 1e-12)
    return float(-np.mean(outcome * np.log(chance) + (1 - outcome) * np.log(1 - chance)))


@dataclass(frozen=True)
class League:
    """Skills are in logits. In each round some players meet, and the best skill plus Gumbel noise wins."""

    players: int = 200
    rounds: int = 400
    teams: int = 2
    members: int = 1  # a team's skill is the sum of its members'
    active: float = 0.5  # the share of the players who take part in a round
    spread: float = 1.0
    drift: float = 0.03  # the standard deviation of a skill's step in a round
    turnover: float = 0.0  # the chance in a round that a player gives way to a newcomer
    newcomer: float = 0.0  # a newcomer's mean skill
    home: float = 0.0
    points: float = 0.0  # the margin for each logit of lead; 0 gives no scores
    contexts: int = 0
    matchmaking: float = np.inf  # opponents are neighbours in skill, give or take this much
    gap: int = DAY  # between rounds; 0 leaves the matches undated

    def play(self, seed: int = 0) -> tuple[Matches, Any]:
        """The matches, and each player's last skill."""
        random = np.random.default_rng(seed)
        seats = self.teams * self.members
        count = int(self.players * self.active) // seats
        name, skill = np.arange(self.players), random.normal(0, self.spread, self.players)
        liking = random.normal(0, self.spread / 2 * (self.contexts > 0), (self.players, max(self.contexts, 1)))
        names, showings, contexts = [], [], []
        for _ in range(self.rounds):
            skill += random.normal(0, self.drift, self.players)
            gone = np.flatnonzero(random.random(self.players) < self.turnover)
            name[gone] = name.max() + 1 + np.arange(len(gone))
            skill[gone] = random.normal(self.newcomer, self.spread, len(gone))
            drawn = random.permutation(self.players)[: count * seats]
            if np.isfinite(self.matchmaking):
                drawn = drawn[np.argsort(random.normal(skill[drawn], self.matchmaking))]
            drawn = random.permuted(drawn.reshape(count, seats), axis=1).reshape(count, self.teams, self.members)
            context = random.integers(liking.shape[1], size=count)
            strength = (skill[drawn] + liking[drawn, context[:, None, None]]).sum(2)
            strength[:, 0] += self.home
            names.append(name[drawn])
            showings.append(strength + random.gumbel(size=strength.shape))
            contexts += [f"map {each}" if self.contexts else "" for each in context]
        showing = np.concatenate(showings)
        lead = showing[:, 0] - showing[:, 1]
        columns: dict[str, Any] = {"home": np.full(len(lead), self.home != 0), "context": contexts}
        if self.gap:
            columns["time"] = np.repeat(np.arange(self.rounds) * self.gap, count)
        if self.points:
            margin = np.round(lead * self.points)
            columns |= {"score_a": np.maximum(margin, 0), "score_b": np.maximum(-margin, 0)}
            lead = margin
        if self.teams > 2:
            columns["place"] = np.repeat((-showing).argsort(1).argsort(1), self.members, axis=1)
        truth = np.full(name.max() + 1, np.nan)
        truth[name] = skill
        return matches_of(np.concatenate(names), (np.sign(lead) + 1) / 2, **columns)._replace(entries=len(truth)), truth
