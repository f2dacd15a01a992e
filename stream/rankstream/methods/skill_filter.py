"""A match in `skill`: players into teams, the outcome against the prediction, and the surprise back to the players."""

import math

import numpy as np

from rankstream.compiled import Array, Bools, Floats, Ints, inlined, kernel
from rankstream.methods.jets import JET, Jet, add, load, only, store, term, value, valued
from rankstream.methods.odds import MOST_SEATS, POINTS, logistic, presence, share
from rankstream.methods.skill_learning import (
    CONTEXT,
    GROUND,
    HOME,
    MARGIN,
    NUMBERS,
    SLOPE,
    TRUST,
    VALUE,
    evaluate,
    learn,
    relax,
)
from rankstream.methods.skill_players import (
    COVARIANCE,
    LEVEL,
    OFFSETS,
    POOL,
    RATING,
    RECENT,
    SHIFT,
    USUAL_MARGIN,
    arrive,
    fatigue,
    leave,
    note,
    offset,
    recall,
    slot_for,
    update,
    update_offset,
    usual_gaps,
)

_NOISE = 8 / math.pi  # the variance of the normal curve that is closest to the logistic
_MARGIN_NOISE = 3.0
_ROUT = 2.0  # in usual margins; points beyond this count less and less
_LEAST_SHOWN = 0.25  # the share of a result's own effect that shows, whatever else has moved the mean

# The columns of a match's working tables. A seat and a team each have two jets, and then numbers.
_MEAN, _VARIANCE = 0, JET
_PART, _RECENT = range(2 * JET, 2 * JET + 2)
# A team's surprise and information are the slope and the curvature of the log likelihood in its strength.
# The calibrated pair, which teach the traits, are the same with the slope of the predictions.
_SIZE, _PRESENT, _SURPRISE, _INFORMATION, _CALIBRATED_SURPRISE, _CALIBRATED_INFORMATION, _WIDTH = range(
    2 * JET, 2 * JET + 7
)


@inlined
def _g(variance: float) -> float:
    return math.sqrt(_NOISE / (_NOISE + variance))


@inlined
def _line_up(
    seat: Floats,
    team: Floats,
    row: Floats,
    shared: Floats,
    traits: Floats,
    initial: float,
    now: float,
    hosts: bool,
    context: float,
    pool: Jet,
) -> None:
    """Bring a player up to date, and add them to their team's strength."""
    gaps = usual_gaps(row, shared, now)
    lead, variance, seat[_RECENT] = arrive(row, shared, traits, initial, gaps, pool)
    store(seat, _MEAN, pool + lead)
    store(seat, _VARIANCE, variance)
    lead = lead + fatigue(traits, gaps)
    if hosts:
        extra, doubt = offset(row, OFFSETS, 0.0, traits, GROUND)
        lead, variance = lead + extra, variance + doubt
    if context:
        extra, doubt = offset(row, slot_for(row, context), context, traits, CONTEXT)
        lead, variance = lead + extra, variance + doubt
    add(team, _MEAN, seat[_PART] * lead)
    add(team, _VARIANCE, seat[_PART] ** 2 * variance)


@inlined
def _observe_result(teams: Floats, count: int, finish: Floats, result: float, slope: float) -> None:
    """The log likelihood is Σ log σ(±g·lead) over each pair of teams."""
    for one in range(count):
        for other in range(one):
            g, won = _g(teams[one, _VARIANCE] + teams[other, _VARIANCE]), share(result, finish, count, one, other)
            for column, steepness in ((_SURPRISE, g), (_CALIBRATED_SURPRISE, slope * g)):
                chance = logistic(steepness * (teams[one, _MEAN] - teams[other, _MEAN]))
                teams[one, column] += steepness * (won - chance)
                teams[other, column] -= steepness * (won - chance)
                teams[one, column + 1] += steepness**2 * chance * (1 - chance)
                teams[other, column + 1] += steepness**2 * chance * (1 - chance)


@inlined
def _against_the_field(team: Floats, field: Floats, count: int) -> tuple[Jet, Jet, float]:
    """A team's lead over the mean of the others, its variance, and how much each of the team's pairs counts."""
    own, doubt, each = load(team, _MEAN), load(team, _VARIANCE), 1 / (count - 1)
    lead, variance = own - each * (load(field, _MEAN) - own), doubt + each * (load(field, _VARIANCE) - doubt)
    if count == 2:
        return lead, variance, 1.0
    # A team's pairs all rest on its one showing. Their outcomes have this correlation, by Sheppard's formula.
    alike = 2 / math.pi * math.asin((value(doubt) + _NOISE / 2) / (value(variance) + _NOISE))
    return lead, variance, 1 / (1 + (count - 2) * alike)


@inlined
def _with_margin(
    surprise: float, information: float, margin: float, lead: float, variance: float, traits: Floats
) -> tuple[Jet, float]:
    """Blend in the margin, as a normal observation of the lead."""
    trust, precision = traits[TRUST] / (1 + traits[TRUST]), 1 / (_MARGIN_NOISE + variance)
    beyond = trust * ((traits[MARGIN] * margin - lead) * precision - surprise)
    blend = term(TRUST, surprise + beyond, (1 - trust) * beyond) + only(
        MARGIN, trust * precision * traits[MARGIN] * margin
    )
    return blend, information + trust * (precision - information)


@inlined
def _weighted(surprise: Jet, information: float, weight: float, lead: Jet, variance: Jet) -> tuple[Jet, Jet]:
    """The jets of the surprise and the information, for a match that is seen `weight` times."""
    repeats = weight / (1 + (weight - 1) * min(value(variance) * information, 0.95))
    u, h = repeats * value(surprise), repeats * information
    return valued(repeats * surprise - h * (lead + u * variance), u), valued(-(h**2) * variance, h)


@inlined
def _settle(
    seat: Floats,
    row: Floats,
    shared: Floats,
    traits: Floats,
    initial: float,
    now: float,
    hosts: bool,
    context: float,
    level: float,
    protected: bool,
    by_margin: bool,
    surprise: Jet,
    information: Jet,
) -> None:
    """Give a player their part of the team's surprise."""
    u, h = value(surprise), value(information)
    part = 0.0 if protected and u < 0 else seat[_PART]
    change, variance = update(load(seat, _VARIANCE), part, surprise, information)
    if hosts:
        update_offset(row, OFFSETS, 0.0, traits[GROUND], part * u, part**2 * h)
    if context:
        update_offset(row, slot_for(row, context), context, traits[CONTEXT], part * u, part**2 * h)
    mean = load(seat, _MEAN) + change
    shown, least = initial + POINTS * (value(mean) - level), row[RATING] + _LEAST_SHOWN * POINTS * value(change)
    if part == 0:
        shown = row[RATING]
    elif protected or not by_margin:
        shown = max(shown, least) if u >= 0 else min(shown, least)
    row[RECENT] = seat[_RECENT] + value(change)
    leave(row, shared, initial, now, shown, mean, variance)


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
    seats, teams, finish = np.empty((MOST_SEATS, _WIDTH)), np.empty((MOST_SEATS, _WIDTH)), np.empty(MOST_SEATS)
    field, traits, scratch = np.empty(2 * JET), np.empty(JET), np.empty(JET)

    for at in range(len(order)):
        match, context = order[at], contexts[at]
        first, end, now, stake = starts[match], starts[match + 1], float(time[match]), weight[match] or 1.0
        count, pool, level = side[end - 1] + 1, recall(shared, POOL, load(shift, 0)), shared[LEVEL]
        evaluate(start, shift, traits)
        for team in range(count):
            for column in range(_SIZE, _WIDTH):
                teams[team, column] = 0.0
        for seat in range(first, end):
            teams[side[seat], _SIZE] += 1
            teams[side[seat], _PRESENT] += presence(missed[seat])
            finish[side[seat]] = place[seat]
        for team in range(count):
            hosts, numbers = home[match] and team == 0, math.sqrt(teams[team, _PRESENT])
            edge = term(HOME, traits[HOME] * hosts, 1.0 * hosts) + term(NUMBERS, traits[NUMBERS] * numbers, numbers)
            store(teams[team], _MEAN, edge)
            store(teams[team], _VARIANCE, only(VALUE, 0.0))
        for seat in range(first, end):
            team, hosts = side[seat], home[match] and side[seat] == 0
            seats[seat - first, _PART] = (1 - missed[seat]) / math.sqrt(teams[team, _SIZE])
            _line_up(
                seats[seat - first], teams[team], rows[player[seat]], shared, traits, initial, now, hosts, context, pool
            )
        if len(chances):
            g = _g(teams[0, _VARIANCE] + teams[1, _VARIANCE])
            chances[at] = logistic(traits[SLOPE] * g * (teams[0, _MEAN] - teams[1, _MEAN]))
        if math.isnan(result[match]):
            continue

        _observe_result(teams, count, finish, result[match], traits[SLOPE])
        by_margin, margin = scored[match] and count == 2, abs(score_a[match] - score_b[match])
        if by_margin and margin:
            note(shared, USUAL_MARGIN, margin)
            # The result gives the sign, since in some sports the lower score wins.
            margin = np.sign(result[match] - 0.5) * _ROUT * math.log1p(margin / shared[USUAL_MARGIN] / _ROUT)
        for column in (_MEAN, _VARIANCE):
            store(field, column, load(teams[0], column))
            for team in range(1, count):
                add(field, column, load(teams[team], column))

        seat = first
        for team in range(count):
            lead, variance, each = _against_the_field(teams[team], field, count)
            surprise, h = only(VALUE, each * teams[team, _SURPRISE]), each * teams[team, _INFORMATION]
            if by_margin:
                signed = -margin if team else margin
                surprise, h = _with_margin(value(surprise), h, signed, value(lead), value(variance), traits)
            surprise, information = _weighted(surprise, h, stake, lead, variance)
            while seat < end and side[seat] == team:
                old, hosts = rows[player[seat], RATING], home[match] and team == 0
                _settle(
                    seats[seat - first],
                    rows[player[seat]],
                    shared,
                    traits,
                    initial,
                    now,
                    hosts,
                    context,
                    level,
                    protected[seat],
                    by_margin,
                    surprise,
                    information,
                )
                if len(before):
                    before[traced], after[traced] = old, rows[player[seat], RATING]
                    traced += 1
                seat += 1
            # The traits wait until every player is stored. This is the logit's jet, over slope·g.
            logit = lead - value(lead) / (2 * (_NOISE + value(variance))) * variance + only(SLOPE, value(lead))
            store(teams[team], _MEAN, logit)
            teams[team, _CALIBRATED_SURPRISE] *= each * min(stake, 1.0)
            teams[team, _CALIBRATED_INFORMATION] *= each * min(stake, 1.0)

        # The second of two teams would only repeat the first one's lesson.
        for team in range(1 if count == 2 else count):
            u, h = teams[team, _CALIBRATED_SURPRISE], teams[team, _CALIBRATED_INFORMATION]
            learn(shift, covariance, load(teams[team], _MEAN), u, h, scratch)
        relax(shift, covariance, doubt)
