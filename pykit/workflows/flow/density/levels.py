"""Levels: each surface of rates cut into equal steps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pykit.spatial.maps.levels.grade import grade_batch
from pykit.workflows.flow.settings import Settings
from pykit.workflows.flow.trips.events import KINDS

# Rates within this share of each other are equal, so that no engine's rounding decides a tie.
TIE = 1e-9


@dataclass(frozen=True)
class Levels:
    """`levels` is (2, periods, cells), and `breaks[kind]` is (periods, levels + 1), ascending."""

    levels: np.ndarray
    breaks: tuple[np.ndarray, ...]

    def thresholds(self) -> np.ndarray:
        """What each kind of event is priced against: the lower threshold of the opposite level.

        The bottom level has none, and gets 0, which pays nothing.
        """
        lower = np.empty(self.levels.shape)
        for kind, breaks in enumerate(self.breaks):
            by_level = np.pad(breaks[:, -2:0:-1], ((0, 0), (1, 1)))
            lower[1 - kind] = np.take_along_axis(by_level, self.levels[kind], axis=1)
        return lower


def grade_rates(rates: np.ndarray, settings: Settings, engine: str) -> Levels:
    """Grade (2, periods, cells), between fixed limits or over each map's own range."""
    levels = np.empty(rates.shape, np.int16)
    breaks = []
    for kind in KINDS:
        classes = settings.levels[kind]
        limits = settings.limits[kind] or "range"
        mapped = np.pad(rates[kind], ((0, 0), (0, 1)))  # with a 0 for the empty ground
        gradings = grade_batch(mapped, classes, limits=limits, engine=engine)
        breaks.append(np.empty((len(gradings), classes + 1)))
        for period, grading in enumerate(gradings):
            low, high = grading.breaks[[0, -1]]
            if grading.classes < classes or high - low <= TIE * high:  # flat: all is bottom level
                levels[kind, period], breaks[kind][period] = classes, high
            else:
                levels[kind, period] = grading.level(rates[kind, period] * (1 + TIE))
                breaks[kind][period] = grading.breaks
    return Levels(levels, tuple(breaks))
