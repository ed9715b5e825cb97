"""Berman and Turner's quadrature: the points and a grid of dummies, each with a share of area."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pykit.spatial.geometry.grid import DEFAULT_SHAPE, Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window

_LEAST_TILES = 32


@dataclass(frozen=True, eq=False)
class Quadrature:
    """The first `count` locations are the data's."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    count: int
    types: pd.Categorical | None = None

    def for_each_of(self, types: pd.Categorical) -> Quadrature:
        """Every location once for each type. It is a point of the data only as its own."""
        size, kinds = len(self.x), len(types.categories)
        own = np.append(types.codes, np.zeros(size - self.count, int))
        codes = ((own + np.arange(kinds)[:, None]) % kinds).ravel()
        x, y, weights = (np.tile(column, kinds) for column in (self.x, self.y, self.weights))
        return Quadrature(
            x, y, weights, self.count, pd.Categorical.from_codes(codes, types.categories)
        )


def usual_tiles(points: Points) -> int:
    """Along each side: spatstat's, for about four dummies a point."""
    return max(_LEAST_TILES, 10 * math.ceil(2 * math.sqrt(len(points)) / 10))


def quadrature(points: Points, tiles: int) -> Quadrature:
    """A dummy in each tile and at the frame's corners. A tile's area is shared by all in it."""
    window, grid = points.window, Grid.over(points.window.bounds, shape=tiles)
    if window.is_rectangle:
        (x, y), areas = grid.centres(), np.full(grid.size, grid.cell_area)
    else:
        (x, y), areas = _middles(window, tiles), _areas(window, grid)
    across, up = np.tile(window.bounds[::2], 2), np.repeat(window.bounds[1::2], 2)
    inside = window.contains(across, up)
    x, y = np.concatenate([points.x, x, across[inside]]), np.concatenate([points.y, y, up[inside]])
    tile = _tile_of(window, tiles, x, y)
    # A point on the window's edge may fall in a tile that has none of its area.
    shares = np.maximum(areas[tile], 1e-12 * grid.cell_area) / np.bincount(tile)[tile]
    return Quadrature(x, y, shares, len(points))


def _tile_of(window: Window, tiles: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    column, row = (
        np.clip(np.ceil(tiles * (at - low) / side), 1, tiles).astype(int) - 1
        for at, low, side in zip((x, y), window.bounds, window.sides, strict=False)
    )
    return row * tiles + column


def _middles(window: Window, tiles: int) -> tuple[np.ndarray, np.ndarray]:
    """In each tile the mean of the window's pixels, or the middle one if that lies outside."""
    pixels = Grid.over(window.bounds, shape=max(DEFAULT_SHAPE[0], 2 * tiles))
    column, row = np.nonzero(window.raster(pixels).T)
    tile = _tile_of(window, tiles, pixels.x[column], pixels.y[row])
    order = np.argsort(tile, kind="stable")
    x, y = pixels.x[column[order]], pixels.y[row[order]]
    _, starts, counts = np.unique(tile[order], return_index=True, return_counts=True)
    across, up = (np.add.reduceat(axis, starts) / counts for axis in (x, y))
    inside, middle = window.contains(across, up), starts + (counts - 1) // 2
    return np.where(inside, across, x[middle]), np.where(inside, up, y[middle])


def _areas(window: Window, grid: Grid) -> np.ndarray:
    import shapely
    from scipy.ndimage import binary_dilation

    # Only tiles beside the boundary are clipped.
    rim, cut = shapely.segmentize(window.geometry, min(grid.dx, grid.dy)), np.zeros(grid.size, bool)
    cut[grid.cell_of(*shapely.get_coordinates(rim).T)] = True
    cut = binary_dilation(cut.reshape(grid.shape), np.ones((3, 3))).ravel()
    areas, (x, y) = (
        grid.cell_area * window.raster(grid).ravel(),
        (axis[cut] for axis in grid.centres()),
    )
    boxes = shapely.box(x - grid.dx / 2, y - grid.dy / 2, x + grid.dx / 2, y + grid.dy / 2)
    touched = shapely.STRtree(boxes).query(window.geometry.boundary, "intersects")
    clipped = shapely.intersection(boxes[touched], window.geometry)
    areas[np.flatnonzero(cut)[touched]] = shapely.area(clipped)
    return areas
