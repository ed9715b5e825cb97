"""Whether the hot spots are higher than the peaks of points that are scattered at random."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pykit.core.progress import track
from pykit.core.random.stream import RandomStream
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.simulation.patterns import uniform
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.estimate import Estimate
from pykit.spatial.smoothing.smoother import Smoother

LEVEL = 0.05
_MANY_POINTS = 50_000


@dataclass(frozen=True, eq=False)
class Chance:
    """The data's surface, and the highest cell of each simulation's."""

    grid: Grid
    observed: np.ndarray
    peaks: np.ndarray

    def p_values(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """How often chance gives such a peak anywhere, which allows for having searched the map."""
        heights = self.observed.ravel()[self.grid.cell_of(x, y)]
        beaten = (self.peaks >= heights[:, None] * (1 - 1e-9)).sum(axis=1)
        return (1 + beaten) / (1 + len(self.peaks))


def by_chance(
    points: Points, area: Window, smoother: Smoother, grid: Grid, count: int | None
) -> Chance | None:
    """Scatter the points, with their weights, over `area`. The seed is fixed, so runs repeat."""
    count = (99 if len(points) <= _MANY_POINTS else 19) if count is None else count
    if not count:
        return None

    def surface(pattern: Points) -> np.ndarray:
        return Estimate(pattern, smoother, Edge("none")).on_grid(grid)

    stream = RandomStream(1)
    scattered = (
        points.with_locations(*uniform(len(points), area, stream), points.weights)
        for _ in track(range(count), "Simulating")
    )
    return Chance(grid, surface(points), np.array([np.nanmax(surface(each)) for each in scattered]))
