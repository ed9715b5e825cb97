"""Gaussian means where every kernel is too low to be summed as it is."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel


@kernel
def relative_means(
    start: int, stop: int, places: np.ndarray, queries: np.ndarray, reach: float, out: np.ndarray
) -> None:
    """Each kernel is taken relative to the nearest place's. All lengths are in sigmas.

    The rows of `places` are x, which ascends, y, weight, and weight times value. Those of
    `queries` are x, y and the distance to the nearest place.
    """
    x, y, weights, totals = places[0], places[1], places[2], places[3]
    for at in range(start, stop):
        qx, qy, least = queries[0, at], queries[1, at], queries[2, at] ** 2
        most = least * (1 + 1e-12) + reach**2
        below = above = 0.0
        side = math.sqrt(most)
        for i in range(np.searchsorted(x, qx - side), np.searchsorted(x, qx + side)):
            squared = (x[i] - qx) ** 2 + (y[i] - qy) ** 2
            if squared <= most:
                height = math.exp((least - squared) / 2)
                below += height * weights[i]
                above += height * totals[i]
        out[at] = above / below
