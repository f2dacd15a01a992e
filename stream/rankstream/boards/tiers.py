"""Tiers: names for bands of rating or of rank."""

from collections.abc import Sequence

import numpy as np

from rankstream.compiled import Floats, Ints
from rankstream.settings.model import Tier


def tiers_of(tiers: Sequence[Tier], ratings: Floats, ranks: Ints) -> list[str | None]:
    """The most exclusive tier that each qualifies for, in whatever order the tiers are written."""
    names = np.full(len(ratings), None, object)
    for tier in sorted(tiers, key=_exclusiveness):
        least, most = _bounds(tier)
        names[(least <= ratings) & (ratings <= most) & (ranks <= (tier.top or np.inf))] = tier.name
    return names.tolist()


def _bounds(tier: Tier) -> tuple[float, float]:
    return -np.inf if tier.min is None else tier.min, np.inf if tier.max is None else tier.max


def _exclusiveness(tier: Tier) -> tuple[float, ...]:
    least, most = _bounds(tier)
    return -(tier.top or np.inf), least, -most
