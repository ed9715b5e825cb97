"""spatstat's intensities, and the cases in which it cannot give them or gets them wrong."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from pykit.bridge.worker.client import RScript
from pykit.spatial.geometry.grid import DEFAULT_SHAPE, Grid
from pykit.spatial.reference.spatstat import too_many
from pykit.spatial.smoothing.binning import raster_share, read_pixels
from pykit.spatial.smoothing.estimate import Estimate

Queries = Sequence[tuple[np.ndarray, np.ndarray]]

_R = RScript("spatial/patterns", "spatial/density")
_SHARE_LOST_IN_NOISE = 1e-5


def on_grid(estimate: Estimate, grid: Grid, method: str) -> np.ndarray:
    window = estimate.points.window
    if method == "binned":
        pixels = _call("binned_density", estimate, window.frame_of(grid), shape=grid.shape)
        return np.maximum(pixels, 0)  # the FFT's noise
    (x, y), values = window.centres(grid), np.full(grid.shape, np.nan)
    values[window.mask(grid)] = _call("density_at", estimate, x=x, y=y)
    return values


def at_points(estimate: Estimate, leave_one_out: bool) -> np.ndarray:
    shape = estimate.edge.raster or DEFAULT_SHAPE
    return _call("density_at_points", estimate, leave_one_out=leave_one_out, shape=shape)


def batch(estimates: Sequence[Estimate], grid: Grid, at: Queries) -> tuple[np.ndarray, list[Any]]:
    sent = [
        {**estimate.points.for_r(), "rings": [], "query_x": x, "query_y": y}
        for estimate, (x, y) in zip(estimates, at, strict=True)
    ]
    (x, y), first = grid.centres(), estimates[0]
    found = _R.call("density_of_each", patterns=sent, smoother=first.smoother.for_r(), x=x, y=y)
    values = np.array([each[: grid.size].reshape(grid.shape) for each in found])
    values[:, ~first.points.window.mask(grid)] = np.nan
    return values, [each[grid.size :].copy() for each in found]


def _call(function: str, estimate: Estimate, frame: Any = None, **arguments: Any) -> np.ndarray:
    pattern, smoother, edge = estimate.points.for_r(frame), estimate.smoother.for_r(), estimate.edge
    return _R.call(function, pattern=pattern, smoother=smoother, edge=edge.mode, **arguments)


def pairs(estimate: Estimate, grid: Grid | None = None) -> float:
    """About how many pairs of a point and a cell, or with no grid of two points, are in reach."""
    points, (across, up) = estimate.points, estimate.smoother.half_sides
    if grid is None:
        return points.pairs_within(max(across, up))
    return len(points) * min(math.pi * across * up / grid.cell_area, grid.size)


def steps(estimate: Estimate, grid: Grid | None = None, method: str = "exact") -> float:
    a_pair = 0 if method == "binned" else 1 if estimate.smoother.is_gaussian else 80
    return a_pair * pairs(estimate, grid) + 100 * (
        len(estimate.points) + (grid.size if grid else 0)
    )


def refuses(estimate: Estimate, grid: Grid | None = None, method: str = "exact") -> str | None:
    smoother, edge = estimate.smoother, estimate.edge
    if grid and method == "binned":
        return "density.ppp needs two or more rows and columns" if min(grid.shape) < 2 else None
    if grid and smoother.is_gaussian and not smoother.is_isotropic and edge.mode != "none":
        return 'densityfun misplaces an anisotropic Gaussian; compare with method="binned"'
    if grid and edge.raster not in (None, DEFAULT_SHAPE):
        return "densityfun's raster is always 128 by 128"
    reason = edge.beyond_r(estimate.points.window, smoother)
    return reason or (None if smoother.is_gaussian else too_many(pairs(estimate, grid)))


def may_differ(estimate: Estimate, grid: Grid | None = None, method: str = "exact") -> bool:
    """Whether rounding decides its mask, or a narrow kernel all but misses its raster."""
    points, window, edge = estimate.points, estimate.points.window, estimate.edge
    if window.is_rectangle:
        return False
    if grid and method == "binned":
        rim = window.geometry.boundary.buffer(1e-9 * max(window.sides))
        if shapely.contains_xy(rim, *grid.centres()).any():
            return True
    if edge.mode == "none" or not (edge.raster or method == "binned"):
        return False
    x, y = window.centres(grid) if grid and edge.mode == "uniform" else (points.x, points.y)
    raster = grid if grid and method == "binned" else Grid.over(window.bounds, shape=edge.raster)
    share = raster_share(window.raster(raster), estimate.smoother, raster)
    return read_pixels(share, window.frame_of(raster), x, y).min(initial=1) < _SHARE_LOST_IN_NOISE


def batch_steps(estimates: Sequence[Estimate], grid: Grid, at: Queries) -> float:
    return len(estimates) * (4e5 + 10 * grid.size) + 80 * sum(_batch_pairs(estimates, grid, at))


def batch_refuses(estimates: Sequence[Estimate], grid: Grid, at: Queries) -> str | None:
    gaussian = estimates[0].smoother.is_gaussian
    return None if gaussian else too_many(max(_batch_pairs(estimates, grid, at)))


def _batch_pairs(estimates: Sequence[Estimate], grid: Grid, at: Queries) -> list[float]:
    largest = max(estimates, key=lambda estimate: len(estimate.points))
    near = pairs(largest) / max(len(largest.points), 1) ** 2
    both = zip(estimates, at, strict=True)
    return [pairs(each, grid) + near * len(each.points) * len(x) for each, (x, _) in both]
