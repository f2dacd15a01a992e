"""Equal ratings, where sums taken in different orders would part them by a rounding error."""

import numpy as np

from rankstream.compiled import Floats


def tied(values: Floats, slack: Floats | float) -> Floats:
    """Each run of values that lie within `slack` of the one before becomes its lowest."""
    order = values.argsort()
    ascending = values[order]
    apart = np.diff(ascending, prepend=-np.inf) > np.broadcast_to(slack, len(values))[order]
    levelled = np.empty(len(values))
    levelled[order] = ascending[apart][apart.cumsum() - 1]
    return levelled
