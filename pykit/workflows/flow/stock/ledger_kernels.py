"""Keeping the ledger's fleet at its size."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel
def take_nearest(
    owed: np.ndarray, spare: np.ndarray, xy: np.ndarray, first: np.ndarray, to: np.ndarray
) -> np.ndarray:
    """What each place gives of its `spare`, when all that is `owed` is taken from the nearest."""
    left = spare.copy()
    holders = np.flatnonzero(left)
    x, y = xy[holders, 0], xy[holders, 1]
    for place in np.flatnonzero(owed):
        due = owed[place]
        for other in to[first[place] : first[place + 1]]:
            taken = min(due, left[other])
            left[other] -= taken
            due -= taken
        while due:
            nearest, shortest = -1, np.inf
            for k, other in enumerate(holders):
                squared = (x[k] - xy[place, 0]) ** 2 + (y[k] - xy[place, 1]) ** 2
                if squared < shortest and left[other]:
                    nearest, shortest = int(other), squared
            if nearest < 0:
                return spare
            taken = min(due, left[nearest])
            left[nearest] -= taken
            due -= taken
    return spare - left
