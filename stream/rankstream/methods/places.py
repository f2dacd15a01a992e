"""Who finished level with whom, and who ahead, in many contests at once: races, ballots, or reviewers' own scores."""

import numpy as np

from rankstream.compiled import Array, Floats, Ints

_PAIRS, _LEAST_PER_SEAT = 4_000_000, 16


def contests(starts: Ints) -> Ints:
    """The contest of each seat."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def levels(contest: Ints, place: Array) -> tuple[Ints, Ints]:
    """For seats in order of contest and place: where the run of those tied with each one starts, and where it ends."""
    new = np.ones(len(place) + 1, bool)
    new[1:-1] = (contest[1:] != contest[:-1]) | (place[1:] != place[:-1])
    bounds, run = np.flatnonzero(new), new[:-1].cumsum()
    return bounds[run - 1], bounds[run]


def comparisons(contest: Ints, place: Array) -> tuple[Ints, Ints, Floats]:
    """Each seat, each seat with a greater place in its contest, and how many such pairs this one stands for.

    That is 1 unless huge contests would make too many pairs. A seat then meets an even sample of those behind it.
    """
    order = np.lexsort([place, contest])
    contest = contest[order]
    first, end = levels(contest, place[order])
    behind = np.bincount(contest).cumsum()[contest] - end
    met = behind if behind.sum() <= _PAIRS else np.minimum(behind, max(_PAIRS // len(order), _LEAST_PER_SEAT))
    seat = np.repeat(np.arange(len(order)), met)
    nth = np.arange(len(seat)) - (met.cumsum() - met)[seat]
    behind, met = behind[seat], met[seat]
    # Tied seats start at different points, so that between them they meet everyone.
    other = end[seat] + (nth * behind // met + seat - first[seat]) % behind
    return order[seat], order[other], behind / met
