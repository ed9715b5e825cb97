"""About how long spatstat would take, so that `auto` asks it only for quick answers."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

import numpy as np

from pykit.bridge.old_method import Method
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.kde.smoother import Smoother

R_SECONDS = 2.0
# spatstat lists every pair in reach of a compact kernel, at about 100 bytes each.
MAX_LISTED_PAIRS = 50_000_000

# Seconds, measured with spatstat.explore 3.8.
_A_CALL = 4e-3
_A_POINT = 1e-6
_A_GAUSSIAN_PAIR = 6e-9
_A_LISTED_PAIR = 8e-7
_A_COUNTED_PAIR = 1e-8
_A_PAIR_IN_A_STRIP = 1e-9
_A_PIXEL = 3e-6
_A_POINT_AND_EDGE = 5e-9
_A_QUADRAT = 1e-4
_A_CLIPPED_QUADRAT = 7.5e-3
_SAMPLE = 400


def suits_r(seconds: float) -> bool:
    return seconds <= R_SECONDS


def choose(method: Method, engine: str, seconds: float, beyond_r: str | None = None) -> str:
    """Resolve `engine`, given spatstat's time and any reason why it cannot answer."""
    return method.choose(engine, suits_default=suits_r(seconds), unsupported={"r": beyond_r})


def too_many(pairs: float) -> str | None:
    """Why spatstat should not be asked to list these pairs, if it should not."""
    if pairs <= MAX_LISTED_PAIRS:
        return None
    return f"spatstat would hold about {pairs:,.0f} pairs in memory (limit {MAX_LISTED_PAIRS:,})"


def pairs_with_cells(points: Points, smoother: Smoother, grid: Grid) -> float:
    """About how many pairs of a point and a cell are in reach."""
    across, up = smoother.half_sides
    return len(points) * min(math.pi * across * up / grid.cell_area, grid.size)


def pairs_within(points: Points, reach: float) -> float:
    """About how many ordered pairs of points are in reach, judged from a sample."""
    if (size := min(len(points), _SAMPLE)) < 2:
        return 0.0
    rows = np.random.default_rng(0).choice(len(points), size, replace=False)
    x, y = points.x[rows], points.y[rows]
    near = np.count_nonzero((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 <= reach**2) - size
    return near / (size * (size - 1)) * len(points) ** 2


def pair_seconds(smoother: Smoother, pairs: float) -> float:
    return pairs * (_A_GAUSSIAN_PAIR if smoother.is_gaussian else _A_LISTED_PAIR)


def sum_seconds(points: Points, smoother: Smoother, locations: int, pairs: float) -> float:
    """For an exact sum at `locations` places, `pairs` of a point and a place being in reach."""
    scanned = len(points) * locations * min(1, 2 * smoother.reach / points.window.sides[0])
    fixed = _A_CALL + _A_POINT * (len(points) + locations)
    return fixed + _A_PAIR_IN_A_STRIP * scanned + pair_seconds(smoother, pairs)


def binned_seconds(points: Points, cells: int) -> float:
    edges = 0 if points.window.is_rectangle else len(points.window.edges)
    return _A_CALL + _A_POINT * len(points) + cells * (_A_PIXEL + edges * _A_POINT_AND_EDGE)


def batch_seconds(patterns: int, points: int, locations: int) -> float:
    """For `kde_batch` with a kernel of a few cells, from its totals alone."""
    return _A_CALL * patterns + 5 * _A_POINT * points + _A_POINT / 10 * locations


def of_batch(
    patterns: Sequence[Points], queries: Sequence[int], smoother: Smoother, grid: Grid
) -> tuple[float, str | None]:
    """The seconds for `kde_batch`, and why spatstat should not be asked at all, if so."""
    largest = max(patterns, key=len)
    near = pairs_within(largest, smoother.reach) / max(len(largest), 1) ** 2
    pairs = [
        pairs_with_cells(points, smoother, grid) + near * len(points) * count
        for points, count in zip(patterns, queries, strict=True)
    ]
    totals = len(patterns), sum(map(len, patterns)), len(patterns) * grid.size + sum(queries)
    seconds = max(batch_seconds(*totals), pair_seconds(smoother, sum(pairs)))
    return seconds, None if smoother.is_gaussian else too_many(max(pairs))


def of_k(points: Points, rmax: float, corrections: Collection[str]) -> tuple[float, str | None]:
    """The seconds for a K function, and why spatstat should not be asked at all, if so."""
    pairs = pairs_within(points, rmax)
    edges = len(points.window.edges)
    if points.window.is_rectangle or set(corrections) <= {"border", "none"}:
        a_pair = _A_COUNTED_PAIR * (4 if "isotropic" in corrections else 1)
        return _A_POINT_AND_EDGE * len(points) * edges + pairs * a_pair, None
    # On polygons spatstat's isotropic weights can be wrong (see `defects`), so `auto` avoids them.
    return math.inf if "isotropic" in corrections else pairs * _A_LISTED_PAIR, too_many(pairs)


def search_seconds(points: Points, sigmas: int) -> float:
    """For a search over `sigmas` Gaussian bandwidths, many of which reach every pair."""
    raster = 0 if points.window.is_rectangle else binned_seconds(points, 128 * 128)
    return sigmas * (_A_CALL + raster + _A_GAUSSIAN_PAIR * len(points) ** 2)


def quadrat_seconds(points: Points, quadrats: int) -> float:
    if points.window.is_rectangle:
        return _A_POINT * len(points) + _A_QUADRAT * quadrats
    return quadrats * (_A_CLIPPED_QUADRAT + len(points) * _A_POINT / 10)
