"""The connected groups of a sparse table, by Rem's union-find."""

import numpy as np

from rankstream.compiled import Array, kernel


@kernel
def join(starts: Array, column: Array, leader: Array) -> None:
    """Label each column with the first of those linked to it by shared rows. Columns past `leader` link no one."""
    for row in range(len(starts) - 1):
        for cell in range(starts[row] + 1, starts[row + 1]):
            a, b = np.int64(column[starts[row]]), np.int64(column[cell])
            while b < len(leader) and leader[a] != leader[b]:
                if leader[a] < leader[b]:
                    a, b = b, a
                parent = leader[a]
                leader[a] = leader[b]
                a = parent
    for each in range(len(leader)):
        leader[each] = leader[leader[each]]
