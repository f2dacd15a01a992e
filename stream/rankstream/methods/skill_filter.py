"""A match in `skill`: players into teams, the outcome against the prediction, and the surprise back to the players."""

import math

import numpy as np

from rankstream.compiled import Array, Bools, Floats, Ints, inlined, kernel
from rankstream.methods import skill_players as players
from rankstream.methods.odds import MOST_SEATS, POINTS, logistic, presence, share
from rankstream.methods.skill_learning import (
    CONTEXT,
    GROUND,
    HOME,
    JET,
    MARGIN,
    NUMBERS,
    SLOPE,
    TRUST,
    VALUE,
    evaluate,
    learn,
    moved,
)
from rankstream.methods.skill_players import COVARIANCE, LEVEL, OFFSETS, POOL, RATING, RECENT, SHIFT, USUAL_MARGIN

_NOISE = 8 / math.pi  # the variance of the normal curve that is closest to the logistic
_MARGIN_NOISE = 3.0
_ROUT = 2.0  # in usual margins; points beyond this count less and less
_LEAST_SHOWN = 0.25  # the share of a result's own effect that shows, whatever else has moved the mean


@inlined
def _g(variance: float) -> float:
    return 1 / math.sqrt(1 + variance / _NOISE)


@inlined
def _observe_result(
    strength: Floats, spread: Floats, finish: Floats, result: float, teams: int, team: int, slope: float
) -> tuple[float, float]:
    """The slope and the curvature, in a team's strength, of Σ log σ(±slope·g·lead) over the other teams."""
    surprise = information = others = 0.0
    for other in range(teams):
        if other != team:
            g = slope * _g(spread[team, VALUE] + spread[other, VALUE])
            chance = logistic(g * (strength[team, VALUE] - strength[other, VALUE]))
            surprise += g * (share(result, finish, teams, team, other) - chance)
            information += g**2 * chance * (1 - chance)
            others += spread[other, VALUE] / (teams - 1)
    if teams == 2:
        return surprise, information
    # A team's pairs all rest on its one showing. Their outcomes have this correlation, by Sheppard's formula.
    alike = 2 / math.pi * math.asin((spread[team, VALUE] + _NOISE / 2) / (spread[team, VALUE] + others + _NOISE))
    return surprise / (1 + (teams - 2) * alike), information / (1 + (teams - 2) * alike)


@inlined
def _observe_margin(
    margin: float, lead: float, variance: float, traits: Floats, surprise: Floats, information: Floats
) -> None:
    """Blend in the margin as a normal observation of the lead."""
    trust, precision = traits[TRUST] / (1 + traits[TRUST]), 1 / (_MARGIN_NOISE + variance)
    beyond = (traits[MARGIN] * margin - lead) * precision - surprise[VALUE]
    surprise[VALUE] += trust * beyond
    surprise[TRUST] += trust * (1 - trust) * beyond
    surprise[MARGIN] += trust * precision * traits[MARGIN] * margin
    information[VALUE] += trust * (precision - information[VALUE])


@kernel
def rate(
    rows: Floats,
    shared: Floats,
    order: Ints,
    initial: float,
    start: Floats,
    doubt: Floats,
    contexts: Floats,
    starts: Ints,
    player: Ints,
    side: Array,
    place: Floats,
    missed: Floats,
    protected: Bools,
    result: Floats,
    time: Ints,
    home: Bools,
    weight: Floats,
    scored: Bools,
    score_a: Floats,
    score_b: Floats,
    chances: Floats,
    before: Floats,
    after: Floats,
) -> None:
    """`start` and `doubt` are the traits' priors. `contexts` has a key, or 0, for each of `order`."""
    shift, covariance, traced = shared[SHIFT:COVARIANCE], shared[COVARIANCE:], 0
    # Of each seat, then of each team, then single jets.
    mean, variance, recent = np.empty((MOST_SEATS, JET)), np.empty((MOST_SEATS, JET)), np.empty(MOST_SEATS)
    strength, spread, lead = np.empty((MOST_SEATS, JET)), np.empty((MOST_SEATS, JET)), np.empty((MOST_SEATS, JET))
    size, present, finish = np.empty(MOST_SEATS), np.empty(MOST_SEATS), np.empty(MOST_SEATS)
    traits, pool, own, own_variance = np.empty(JET), np.empty(JET), np.empty(JET), np.empty(JET)
    all_strength, all_spread, surprise, information = np.empty(JET), np.empty(JET), np.empty(JET), np.empty(JET)

    for at, match in enumerate(order):
        first, end, now, context = starts[match], starts[match + 1], float(time[match]), contexts[at]
        teams, stake = side[end - 1] + 1, weight[match] or 1.0
        evaluate(start, shift, traits)
        for trait in range(JET):
            pool[trait], all_strength[trait], all_spread[trait] = shared[POOL + trait], 0.0, 0.0
        pool[VALUE] += moved(pool, shift)
        level = shared[LEVEL]

        for team in range(teams):
            size[team] = present[team] = 0.0
        for seat in range(first, end):
            size[side[seat]] += 1
            present[side[seat]] += presence(missed[seat])
            finish[side[seat]] = place[seat]
        for team in range(teams):
            for trait in range(JET):
                strength[team, trait] = spread[team, trait] = 0.0
            hosts, numbers = 1.0 * (home[match] and team == 0), math.sqrt(present[team])
            strength[team, VALUE] = traits[HOME] * hosts + traits[NUMBERS] * numbers
            strength[team, HOME], strength[team, NUMBERS] = hosts, numbers
        for seat in range(first, end):
            row, team, each = rows[player[seat]], side[seat], seat - first
            recent[each] = players.arrive(row, shared, traits, initial, now, pool, mean[each], variance[each])
            for trait in range(JET):
                own[trait], own_variance[trait] = mean[each, trait] - pool[trait], variance[each, trait]
            players.add_fatigue(row, shared, traits, now, own)
            if home[match] and team == 0:
                players.add_offset(row, OFFSETS, 0.0, traits, GROUND, own, own_variance)
            if context:
                players.add_offset(row, players.slot_for(row, context), context, traits, CONTEXT, own, own_variance)
            part = (1 - missed[seat]) / math.sqrt(size[team])
            for trait in range(JET):
                strength[team, trait] += part * own[trait]
                spread[team, trait] += part**2 * own_variance[trait]

        if len(chances):
            g = traits[SLOPE] * _g(spread[0, VALUE] + spread[1, VALUE])
            chances[at] = logistic(g * (strength[0, VALUE] - strength[1, VALUE]))
        if math.isnan(result[match]):
            continue

        by_margin, margin = scored[match] and teams == 2, abs(score_a[match] - score_b[match])
        if by_margin and margin:
            players.note(shared, USUAL_MARGIN, margin)
            # The result gives the sign, since in some sports the lower score wins.
            margin = np.sign(result[match] - 0.5) * _ROUT * math.log1p(margin / shared[USUAL_MARGIN] / _ROUT)
        for team in range(teams):
            for trait in range(JET):
                all_strength[trait] += strength[team, trait]
                all_spread[trait] += spread[team, trait]

        seat = first
        for team in range(teams):
            # Derivatives are taken as if the team met one opponent, the mean of the others.
            for trait in range(JET):
                own[trait] = strength[team, trait] - (all_strength[trait] - strength[team, trait]) / (teams - 1)
                own_variance[trait] = spread[team, trait] + (all_spread[trait] - spread[team, trait]) / (teams - 1)
                surprise[trait] = 0.0
            surprise[VALUE], information[VALUE] = _observe_result(
                strength, spread, finish, result[match], teams, team, 1.0
            )
            if by_margin:
                _observe_margin(
                    margin * (1 - 2.0 * team), own[VALUE], own_variance[VALUE], traits, surprise, information
                )
            repeats = stake / (1 + (stake - 1) * min(own_variance[VALUE] * information[VALUE], 0.95))
            u, h = repeats * surprise[VALUE], repeats * information[VALUE]
            for trait in range(JET):
                surprise[trait] = repeats * surprise[trait] - h * (own[trait] + u * own_variance[trait])
                information[trait] = -(h**2) * own_variance[trait]
                lead[team, trait] = own[trait] - own[VALUE] * own_variance[trait] / (2 * (_NOISE + own_variance[VALUE]))
            surprise[VALUE], information[VALUE] = u, h
            lead[team, SLOPE] += own[VALUE]

            while seat < end and side[seat] == team:
                row, each, waived = rows[player[seat]], seat - first, protected[seat] and u < 0
                part = 0.0 if waived else (1 - missed[seat]) / math.sqrt(size[team])
                change = players.update(mean[each], variance[each], part, surprise, information)
                if home[match] and team == 0:
                    players.update_offset(row, OFFSETS, 0.0, traits[GROUND], part * u, part**2 * h)
                if context:
                    slot = players.slot_for(row, context)
                    players.update_offset(row, slot, context, traits[CONTEXT], part * u, part**2 * h)
                old, shown = row[RATING], initial + POINTS * (mean[each, VALUE] - level)
                least = old + _LEAST_SHOWN * POINTS * change
                if part == 0:
                    shown = old
                elif protected[seat] or not by_margin:
                    shown = max(shown, least) if u >= 0 else min(shown, least)
                row[RECENT] = recent[each] + change
                players.leave(row, shared, initial, now, shown, mean[each], variance[each])
                if len(before):
                    before[traced], after[traced] = old, shown
                    traced += 1
                seat += 1

        # The second of two teams would only repeat the first one's lesson.
        for team in range(1 if teams == 2 else teams):
            u, h = _observe_result(strength, spread, finish, result[match], teams, team, traits[SLOPE])
            learn(shift, covariance, doubt, lead[team], min(stake, 1.0) * u, min(stake, 1.0) * h, own)
