"""One player's part in `skill`: what is stored, what time does to it, and what a match does. All in logits."""

import math

import numpy as np

from rankstream.compiled import Floats, inlined
from rankstream.methods.odds import POINTS
from rankstream.methods.skill_learning import (
    DRIFT,
    FADE,
    FATIGUE,
    GROWTH,
    JET,
    NEWCOMER,
    PRIOR,
    PULL,
    STEP,
    VALUE,
    moved,
)

# A row. IMPORTED is 1 until a starting rating has been played, and ORIGIN is that rating's lead over `initial`.
# Its two jets are the mean's excess over the rating as shown, and the logarithm of the variance.
RATING, DEVIATION, COUNT, LAST, IMPORTED, ORIGIN, RECENT, MEAN = range(8)
VARIANCE = MEAN + JET
# Then its offsets: the first for playing at home, and the others for contexts.
OFFSETS = VARIANCE + JET
KEY, TOTAL, EVIDENCE, OFFSET = range(4)  # OFFSET is the width of one

# The shared state: three running means, each followed by its count; the mean that is shown as `initial`; the jet of
# the active players' mean; and the traits' shifts and their covariance.
USUAL_GAP, USUAL_MARGIN, VETERANS, LEVEL, POOL = 0, 2, 4, 6, 7
SHIFT = POOL + JET
COVARIANCE = SHIFT + JET

UNDATED = float(np.iinfo(np.int64).min)

_WINDOW = 1000  # of a running mean
_LEVEL_WINDOW = 5000  # longer, or a tournament among the strong would lower every rating that it shows
_LONG_ABSENCE = 30  # in usual gaps; time beyond this counts less and less
_RECOVERY = 0.25  # the usual gaps in which half of a player's fatigue goes
_FORM = 10  # the usual gaps in which half of a player's form fades
_APPRENTICESHIP = 10  # the matches that bring half of a newcomer's growth


@inlined
def mean_with(shared: Floats, mean: int, value: float) -> float:
    """What a running mean would be with one more value."""
    return shared[mean] + (value - shared[mean]) / min(shared[mean + 1] + 1, _WINDOW)


@inlined
def note(shared: Floats, mean: int, value: float) -> None:
    shared[mean] = mean_with(shared, mean, value)
    shared[mean + 1] += 1


@inlined
def _gap(row: Floats, now: float) -> float:
    """The time since the player's last match, or -1 if it is not known."""
    return -1.0 if min(now, row[LAST]) == UNDATED else max(now - row[LAST], 0.0)


@inlined
def _usual_gaps(row: Floats, shared: Floats, now: float) -> float:
    gap = _gap(row, now)
    return 1.0 if gap < 0 else gap / (mean_with(shared, USUAL_GAP, gap) + 1e-9)


@inlined
def add_fatigue(row: Floats, shared: Floats, traits: Floats, now: float, mean: Floats) -> None:
    """Add to a jet what the time since the last match does for this match alone."""
    tired = _RECOVERY / (_RECOVERY + _usual_gaps(row, shared, now))
    mean[VALUE] += traits[FATIGUE] * tired
    mean[FATIGUE] += tired


@inlined
def arrive(
    row: Floats,
    shared: Floats,
    traits: Floats,
    initial: float,
    now: float,
    pool: Floats,
    mean: Floats,
    variance: Floats,
) -> float:
    """Write the jets of a player's mean and variance at this time. Returns the recent change that has yet to fade."""
    shift, shown = shared[SHIFT:], (row[RATING] - initial) / POINTS
    if row[COUNT] == 0:
        for trait in range(JET):
            mean[trait], variance[trait] = pool[trait], 0.0
        # Among founders, who are all new, no one is behind.
        mean[VALUE] += shown + shared[VETERANS] * traits[NEWCOMER]
        mean[NEWCOMER] += shared[VETERANS]
        variance[VALUE] = variance[PRIOR] = traits[PRIOR]
        return 0.0

    elapsed = _LONG_ABSENCE * math.log1p(_usual_gaps(row, shared, now) / _LONG_ABSENCE)
    keep = 1 / (1 + traits[PULL] * elapsed)
    faded = row[RECENT] * elapsed / (_FORM + elapsed)
    grown = _APPRENTICESHIP / (row[COUNT] + _APPRENTICESHIP - 1) / (row[COUNT] + _APPRENTICESHIP)

    lead = shown + row[IMPORTED] * shared[LEVEL] + row[MEAN] + moved(row[MEAN:], shift) - pool[VALUE]
    kept = keep**2 * math.exp(min(row[VARIANCE] + moved(row[VARIANCE:], shift), 20.0))
    for trait in range(1, JET):
        mean[trait] = pool[trait] + keep * (row[MEAN + trait] - pool[trait])
        variance[trait] = kept * row[VARIANCE + trait]
    mean[VALUE] = pool[VALUE] + keep * lead - traits[FADE] * faded + traits[GROWTH] * grown
    mean[PULL] -= keep * (1 - keep) * lead
    mean[FADE] -= faded
    mean[GROWTH] += grown
    variance[VALUE] = max(kept + traits[DRIFT] * elapsed + traits[STEP], 1e-12)
    variance[PULL] -= 2 * (1 - keep) * kept
    variance[DRIFT] += traits[DRIFT] * elapsed
    variance[STEP] += traits[STEP]
    return row[RECENT] - faded


@inlined
def update(mean: Floats, variance: Floats, part: float, surprise: Floats, information: Floats) -> float:
    """The Kalman step, for a player who is this `part` of a team's strength. Returns the change in the mean."""
    v, u, h = variance[VALUE], surprise[VALUE], information[VALUE]
    explained = min(part**2 * v * h, 0.95)
    for trait in range(1, JET):
        mean[trait] += part * (variance[trait] * u + v * surprise[trait])
        variance[trait] = variance[trait] * (1 - 2 * explained) - (part * v) ** 2 * information[trait]
    mean[VALUE] += part * v * u
    variance[VALUE] *= 1 - explained
    return part * v * u


@inlined
def leave(
    row: Floats, shared: Floats, initial: float, now: float, shown: float, mean: Floats, variance: Floats
) -> None:
    """Store a player after a match, and count them into the pool."""
    shift, gap = shared[SHIFT:], _gap(row, now)
    if gap >= 0:
        note(shared, USUAL_GAP, gap)
    note(shared, VETERANS, 1.0 * (row[COUNT] > 0))
    row[RATING], row[DEVIATION], row[LAST] = shown, POINTS * math.sqrt(variance[VALUE]), now
    row[COUNT], row[IMPORTED] = row[COUNT] + 1, 0.0
    # Each generation of newcomers starts below the last, so without this the ratings as shown would sink for ever.
    shared[LEVEL] += (mean[VALUE] - row[ORIGIN] - shared[LEVEL]) / _LEVEL_WINDOW
    mean[VALUE] -= moved(mean, shift)
    rate = 1 / min(shared[VETERANS + 1], _WINDOW)
    for trait in range(JET):
        shared[POOL + trait] += rate * (mean[trait] - shared[POOL + trait])
        row[MEAN + trait], row[VARIANCE + trait] = mean[trait], variance[trait] / variance[VALUE]
    row[MEAN] -= (shown - initial) / POINTS
    row[VARIANCE] = math.log(variance[VALUE]) - moved(row[VARIANCE:], shift)


@inlined
def slot_for(row: Floats, key: float) -> int:
    """Where a context's offset is or, failing that, the one with the least evidence, which will give way to it."""
    weakest = OFFSETS + OFFSET
    for slot in range(OFFSETS + OFFSET, len(row), OFFSET):
        if row[slot + KEY] == key:
            return slot
        if row[slot + EVIDENCE] < row[weakest + EVIDENCE]:
            weakest = slot
    return weakest


@inlined
def add_offset(row: Floats, slot: int, key: float, traits: Floats, trait: int, mean: Floats, variance: Floats) -> None:
    """Add to the jets an offset that is normal about 0, with a trait as its prior variance."""
    known = row[slot + KEY] == key
    doubt = 1 / (1 + traits[trait] * known * row[slot + EVIDENCE])
    offset = traits[trait] * doubt * known * row[slot + TOTAL]
    mean[VALUE] += offset
    mean[trait] += offset * doubt
    variance[VALUE] += traits[trait] * doubt
    variance[trait] += traits[trait] * doubt**2


@inlined
def update_offset(row: Floats, slot: int, key: float, prior: float, surprise: float, information: float) -> None:
    if row[slot + KEY] != key:
        row[slot + KEY], row[slot + TOTAL], row[slot + EVIDENCE] = key, 0.0, 0.0
    row[slot + TOTAL] += surprise + information * prior * row[slot + TOTAL] / (1 + prior * row[slot + EVIDENCE])
    row[slot + EVIDENCE] += information
