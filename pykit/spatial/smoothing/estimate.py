"""A kernel estimate of intensity, fully specified, and its native evaluation."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.smoothing.binning import binned_intensity
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.exact import Neighbours, sum_at, sum_on_grid
from pykit.spatial.smoothing.smoother import Smoother


@dataclass(frozen=True, eq=False)
class Estimate:
    points: Points
    smoother: Smoother
    edge: Edge
    true_tails: bool = False  # for ratios: see `sum_at`

    def on_grid(self, grid: Grid, method: str = "exact") -> np.ndarray:
        """The intensity at the centres of the cells, and NaN for those outside the window."""
        points, mask = self.points, self.points.window.mask(grid)
        if method == "binned":
            values = binned_intensity(points, self.smoother, grid, self.edge.mode)
        else:
            values = sum_on_grid(
                points.x, points.y, self._weights, self.smoother, grid, self.true_tails
            )
            if self.edge.mode == "uniform":
                values[mask] /= self._share(*points.window.centres(grid))
        values[~mask] = np.nan
        return values

    def at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The native intensity anywhere. The uniform correction has no value outside the window."""
        values = sum_at(
            self.points.x, self.points.y, self._weights, self.smoother, x, y, self.true_tails
        )
        if self.edge.mode == "uniform":
            values /= np.where(self.points.window.contains(x, y), self._share(x, y), np.nan)
        return values

    def at_points(self, leave_one_out: bool, neighbours: Neighbours | None = None) -> np.ndarray:
        x, y = self.points.x, self.points.y
        if leave_one_out:
            neighbours = neighbours or Neighbours(x, y, self.smoother)
            values = neighbours.sum_of_others(self._weights, self.smoother)
        else:
            values = sum_at(x, y, self._weights, self.smoother, x, y)
        return values / self._share(x, y) if self.edge.mode == "uniform" else values

    def settings(self) -> dict[str, Any]:
        return {**self.smoother.settings(), **self.edge.settings()}

    def __str__(self) -> str:
        edge = {"none": "no", "uniform": "uniform", "diggle": "Diggle's"}[self.edge.mode]
        return f"{self.smoother}, {edge} edge correction"

    @cached_property
    def _weights(self) -> np.ndarray | None:
        """The weights, which under Diggle's correction make up for each kernel's lost share."""
        points = self.points
        if self.edge.mode != "diggle":
            return points.weights
        return (1 if points.weights is None else points.weights) / self._share(points.x, points.y)

    def _share(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.edge.share(self.points.window, self.smoother, x, y)
