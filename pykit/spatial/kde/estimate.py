"""A kernel estimate of intensity, fully specified, and each engine's way of evaluating it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pykit.bridge.worker.client import RScript
from pykit.core.errors import InputError
from pykit.spatial import r_cost
from pykit.spatial.geometry.grid import DEFAULT_SHAPE, Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.kde.binning import binned_intensity
from pykit.spatial.kde.edges import Edge, least_raster_share
from pykit.spatial.kde.exact import Neighbours, sum_at, sum_on_grid
from pykit.spatial.kde.smoother import Smoother

SPATSTAT = ("spatstat.explore", "spatstat.geom")
METHODS = ("exact", "binned")
DENSITY_R = RScript("patterns", "density")
_SHARE_LOST_IN_NOISE = 1e-5


@dataclass(frozen=True, eq=False)
class Estimate:
    points: Points
    smoother: Smoother
    edge: Edge
    true_tails: bool = False  # for ratios: see `sum_at`

    def cost_in_r(self, grid: Grid | None, method: str = "exact") -> tuple[float, str | None]:
        """spatstat's seconds for `grid`, or else the points, and why it cannot answer, if so.

        The seconds are infinite where its answer would be noise, so that `auto` avoids it.
        """
        seconds, reason = self._work_in_r(grid, method)
        if r_cost.suits_r(seconds) and self._r_divides_by_noise(grid, method):
            return math.inf, reason
        return seconds, reason

    def _r_divides_by_noise(self, grid: Grid | None, method: str) -> bool:
        """Whether a narrow kernel near a polygon's edge all but misses spatstat's raster."""
        points, window, edge = self.points, self.points.window, self.edge
        if window.is_rectangle or edge.mode == "none" or not (edge.raster or method == "binned"):
            return False
        x, y = points.x, points.y
        if grid and edge.mode == "uniform":
            x, y = (axis[window.mask(grid).ravel()] for axis in grid.centres())
        raster = (
            grid if grid and method == "binned" else Grid.over(window.bounds, shape=edge.raster)
        )
        return least_raster_share(window, self.smoother, raster, x, y) < _SHARE_LOST_IN_NOISE

    def _work_in_r(self, grid: Grid | None, method: str) -> tuple[float, str | None]:
        points, smoother = self.points, self.smoother
        if grid and method == "binned":
            thin = "density.ppp needs two or more rows and columns" if min(grid.shape) < 2 else None
            return r_cost.binned_seconds(points, grid.size), thin
        if grid:
            locations, pairs = grid.size, r_cost.pairs_with_cells(points, smoother, grid)
        else:
            locations, pairs = len(points), r_cost.pairs_within(points, max(smoother.half_sides))
        reason = self.edge.beyond_r(points.window, smoother)
        if grid and self.edge.raster not in (None, DEFAULT_SHAPE):
            reason = "densityfun's raster is always 128 by 128"
        if not smoother.is_gaussian:
            reason = reason or r_cost.too_many(pairs)
        elif grid and not smoother.is_isotropic and self.edge.mode != "none":
            reason = 'densityfun misplaces an anisotropic Gaussian; compare with method="binned"'
        return r_cost.sum_seconds(points, smoother, locations, pairs), reason

    def on_grid(self, grid: Grid, method: str, engine: str) -> np.ndarray:
        """The intensity at the centres of the cells, and NaN for those outside the window."""
        points, mask = self.points, self.points.window.mask(grid)
        if not mask.any():
            raise InputError(
                "no cell has its centre in the window: use a smaller cell or larger shape"
            )
        if method == "binned" and engine == "r":
            pixels = self._in_r("binned_density", points.window.frame_of(grid), shape=grid.shape)
            return np.maximum(pixels, 0)  # the FFT's noise
        if method == "binned":
            values = binned_intensity(points, self.smoother, grid, self.edge.mode)
        elif engine == "r":
            x, y = (axis[mask.ravel()] for axis in grid.centres())
            values = np.empty(grid.shape)
            values[mask] = self._in_r("density_at", x=x, y=y)
        else:
            values = sum_on_grid(
                points.x, points.y, self._weights, self.smoother, grid, self.true_tails
            )
            if self.edge.mode == "uniform":
                values[mask] /= self._share(*(axis[mask.ravel()] for axis in grid.centres()))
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

    def at_points(
        self, leave_one_out: bool, engine: str, neighbours: Neighbours | None = None
    ) -> np.ndarray:
        x, y = self.points.x, self.points.y
        if engine == "r":
            shape = self.edge.raster or DEFAULT_SHAPE
            return self._in_r("density_at_points", leave_one_out=leave_one_out, shape=shape)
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

    def _in_r(self, function: str, frame: Any = None, **arguments: Any) -> np.ndarray:
        pattern, smoother = self.points.for_r(frame), self.smoother.for_r()
        return DENSITY_R.call(
            function, pattern=pattern, smoother=smoother, edge=self.edge.mode, **arguments
        )
