"""The paper's four limits on a place's stock."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

STATES = ("shortage", "low", "normal", "high", "oversupply")
NORMAL = STATES.index("normal")
LIMIT_SHARES = (0.25, 0.5, 1.5, 2.0)  # of the place's starting stock
LEAST_ROOM = 2  # the two upper limits treat a smaller starting stock as this


@dataclass(frozen=True)
class Fleet:
    """The starting stock of each place, and its limits.

    `warm_up` periods went into estimating `start`, so nothing in them may be decided from it.
    """

    start: np.ndarray
    limits: np.ndarray  # (4, places): shortage, lower, upper, oversupply
    warm_up: int

    def states(self, stock: np.ndarray) -> np.ndarray:
        shortage, lower, upper, oversupply = self.limits
        above = (stock > upper).astype(np.int8) + (stock > oversupply)
        return NORMAL + above - (stock < lower) - (stock < shortage)


def stock_limits(start: np.ndarray, given: tuple[float, ...] | None) -> np.ndarray:
    if given is not None:
        return np.outer(given, np.ones(len(start)))
    roomy = np.maximum(start, LEAST_ROOM)
    return np.array(LIMIT_SHARES)[:, None] * np.stack([start, start, roomy, roomy])
