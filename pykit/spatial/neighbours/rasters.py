"""Distances from the pixels of a window: to the nearest point, and to the window's edge."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.threads import thread_count
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.neighbours.sweep_kernels import seed_corners, sweep
from pykit.spatial.smoothing.exact import tree_of


def nearest(to: Points, x: np.ndarray, y: np.ndarray, k: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """From each location, the distance to the k-th nearest point and its position."""
    workers = thread_count() if len(x) > 5000 else 1
    found, rows = tree_of(to.x, to.y).query(np.column_stack([x, y]), [k], workers=workers)
    return found[:, 0], rows[:, 0]


def to_points(points: Points, grid: Grid, swept: bool) -> np.ndarray:
    if not swept:
        return nearest(points, *grid.centres())[0].reshape(grid.shape)
    job = np.array(points.x), np.array(points.y), *_padded(grid)
    seed_corners(*job)
    sweep(*job)
    return np.sqrt(job[-1][1:-1, 1:-1])


@lru_cache(maxsize=2)  # each simulation asks again
def to_edge(window: Window, grid: Grid, swept: bool) -> np.ndarray:
    """For each pixel in the window. Swept, a polygon ends at the centres of the pixels outside."""
    inside = window.raster(grid)
    x, y = (axis[inside.ravel()] for axis in grid.centres())
    if window.is_rectangle or not swept:
        return read_only(window.to_edge(x, y))
    across, up, source, squares = _padded(grid)
    row, column = np.nonzero(np.pad(~inside, 1, constant_values=True))
    source[row, column], squares[row, column] = np.arange(len(row)), 0
    sweep(across[column], up[row], across, up, source, squares)
    to_frame = Window(window.bounds).to_edge(x, y)
    return read_only(np.minimum(np.sqrt(squares[1:-1, 1:-1][inside]), to_frame))


def eroded_areas(window: Window, r: np.ndarray) -> np.ndarray:
    """The area further than each `r` from the edge; for a polygon, by spatstat's raster."""
    if window.is_rectangle:
        width, height = (np.maximum(side - 2 * r, 0) for side in window.sides)
        return width * height
    grid = Grid.over(window.bounds)
    margins = np.sort(to_edge(window, grid, True))
    return (len(margins) - np.searchsorted(margins, r)) * grid.cell_area


def _padded(grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The centres with one more at each end, rounded as spatstat's are; and no sources yet."""
    x, y = (
        centres[0]
        + (np.ptp(centres) / (count - 1) if count > 1 else step) * np.arange(-1, count + 1)
        for centres, step, count in zip(
            (grid.x, grid.y), (grid.dx, grid.dy), grid.shape[::-1], strict=True
        )
    )
    return x, y, np.full((len(y), len(x)), -1), np.full((len(y), len(x)), np.inf)
