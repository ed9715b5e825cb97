"""Distances from the pixels of a window: to the nearest point, and to the window's edge."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.threads import run_split, thread_count
from pykit.spatial.geometry.batch import Batch
from pykit.spatial.geometry.grid import DEFAULT_SHAPE, MOST_DEFAULT_CELLS, Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.neighbours.nearest_kernels import (
    nearest_in_each,
    nearest_places,
    strips_to_search,
)
from pykit.spatial.neighbours.sweep_kernels import corner_sources, swept_distances
from pykit.spatial.smoothing.exact import tree_of

_HIST_FUZZ = 1e-7  # of a step: R's hist moves its breaks up by this


def nearest(to: Points, x: np.ndarray, y: np.ndarray, k: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """From each location, the distance to the k-th nearest point and its position."""
    workers = thread_count() if len(x) > 5000 else 1
    found, rows = tree_of(to.x, to.y).query(np.column_stack([x, y]), [k], workers=workers)
    return found[:, 0], rows[:, 0]


def to_nearest(to: Points, queries: np.ndarray | None = None) -> np.ndarray:
    """The distance to the nearest point from rows x and y, or from each point to another."""
    size = len(to) if queries is None else queries.shape[1]
    if not (len(to) and size):
        return np.full(size, np.inf)
    strips, place = strips_to_search(to.x, to.y, to.window.area)
    asked, found = (
        (strips[0], np.empty(strips[1][-1])) if queries is None else (queries, np.empty(size))
    )
    run_split(nearest_places, len(found), asked, strips, queries is None, found, grain=10_000)
    if len(far := np.flatnonzero(np.isnan(found))):
        found[far] = nearest(to, asked[0, far], asked[1, far], 2 if queries is None else 1)[0]
    return found.take(place) if queries is None else found


def to_nearest_in_each(batch: Batch) -> np.ndarray:
    if len(batch) > 1:
        found = nearest_in_each(batch.x, batch.y, batch.ends, batch.like.window.area)
        if not np.isnan(found).any():
            return found
    return np.concatenate([to_nearest(points) for points in batch])


def to_points(points: Points, grid: Grid, swept: bool) -> np.ndarray:
    if not swept:
        return to_nearest(points, np.array(grid.centres())).reshape(grid.shape)
    job = points.x, points.y, *overhanging(points.window, grid)
    return swept_distances(*job, corner_sources(*job))


@lru_cache(maxsize=2)  # each simulation asks again
def to_edge(window: Window, grid: Grid, swept: bool) -> tuple[np.ndarray, np.ndarray]:
    """The pixels in the window, row by row, and their distances to its edge.

    Swept, a polygon ends at the centres of the pixels outside.
    """
    inside = window.raster(grid)
    chosen = np.flatnonzero(inside)
    if window.is_rectangle:
        return chosen, read_only(_to_frame(window, grid)[inside])
    if not swept:
        return chosen, read_only(window.to_edge(*(axis[chosen] for axis in grid.centres())))
    across, up = overhanging(window, grid)
    row, column = np.nonzero(outside := np.pad(~inside, 1, constant_values=True))
    source = np.where(outside.ravel(), outside.cumsum() - 1, -1).astype(np.int32)
    found = swept_distances(read_only(across[column]), read_only(up[row]), across, up, source)
    return chosen, read_only(np.minimum(found, _to_frame(window, grid))[inside])


def _to_frame(window: Window, grid: Grid) -> np.ndarray:
    """Each pixel's distance to the frame, rounded as in spatstat: many fall on a break of F."""
    gaps = []
    for first, last, step, count in _axes(window, grid):
        centres = first + step * np.arange(count)
        gaps.append(np.minimum(centres - (first - step / 2), (last + step / 2) - centres))
    return np.minimum(gaps[0], gaps[1][:, None])


def eroded_areas(window: Window, r: np.ndarray, swept: bool) -> np.ndarray:
    """The area further than each `r` from the edge. Swept, a polygon's is spatstat's count."""
    if window.is_rectangle:
        width, height = (np.maximum(side - 2 * r, 0) for side in window.sides)
        return width * height
    if swept:
        grid = Grid.over(window.bounds)
        margins = np.sort(to_edge(window, grid, True)[1])
        ends = r + _HIST_FUZZ * np.median(np.diff(r))
        return (len(margins) - np.searchsorted(margins, ends, "right")) * grid.cell_area
    # A cell counts in part while the eroded edge crosses it, which is right to about 1e-4.
    margins, side = _signed_margins(window)
    totals = np.append(np.cumsum(margins[::-1])[::-1], 0)

    def excess(least: np.ndarray) -> np.ndarray:
        first = np.searchsorted(margins, least)
        return totals[first] - least * (len(margins) - first)

    return side * (excess(r - side / 2) - excess(r + side / 2))


@lru_cache(maxsize=2)
def _signed_margins(window: Window) -> tuple[np.ndarray, float]:
    """The ascending distances to the edge from square cells in or beside it, and their side."""
    from scipy.ndimage import binary_dilation

    side = max(math.sqrt(window.area) / DEFAULT_SHAPE[0], max(window.sides) / MOST_DEFAULT_CELLS)
    grid = Grid.over(window.bounds, cell=side)
    inside = window.raster(grid)
    row, column = np.nonzero(binary_dilation(inside, np.ones((3, 3))))
    margins = window.to_edge(grid.x[column], grid.y[row])
    return np.sort(np.where(inside[row, column], margins, -margins)), side


def overhanging(window: Window, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """The centres with one more at each end, rounded as spatstat's are."""
    across, up = (first + step * np.arange(-1, n + 1) for first, _, step, n in _axes(window, grid))
    return across, up


def _axes(window: Window, grid: Grid) -> Iterator[tuple[float, float, float, int]]:
    """Across and then up: the first and last centres, the step, and their number."""
    frame = window.frame_of(grid)
    for (low, high), count in zip((frame[::2], frame[1::2]), grid.shape[::-1], strict=True):
        side = (high - low) / count
        first, last = low + side / 2, high - side / 2
        yield first, last, (last - first) / (count - 1) if count > 1 else side, count
