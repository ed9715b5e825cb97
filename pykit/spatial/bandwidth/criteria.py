"""The criteria that bandwidth selectors minimise or maximise, computed natively."""

from __future__ import annotations

import functools

import numpy as np

from pykit.core.threads import run_each
from pykit.spatial.geometry.grid import DEFAULT_SHAPE, Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.kde.edges import Edge
from pykit.spatial.kde.estimate import Estimate
from pykit.spatial.kde.exact import Neighbours, nearest_distances
from pykit.spatial.kde.smoother import Smoother
from pykit.spatial.summaries.close_pairs import estimate_k

_SPATSTAT_EDGE = Edge("uniform", DEFAULT_SHAPE)


def likelihood(points: Points, sigmas: np.ndarray, shortcut: bool) -> np.ndarray:
    """Loader's leave-one-out log likelihood; `shortcut` leaves out its integral."""
    neighbours, grid = Neighbours(points.x, points.y), Grid.over(points.window.bounds)

    def at(sigma: float) -> float:
        estimate = Estimate(points, Smoother.of("gaussian", sigma), _SPATSTAT_EDGE)
        with np.errstate(divide="ignore"):
            total = np.log(estimate.at_points(True, "native", neighbours)).sum()
        if shortcut:
            return total
        return total - np.nansum(estimate.on_grid(grid, "binned", "native")) * grid.cell_area

    return np.array(run_each(at, sigmas))


def cronie_van_lieshout(points: Points, sigmas: np.ndarray) -> np.ndarray:
    """The squared gap between the window's area and the sum of inverse intensities."""

    def at(sigma: float) -> float:
        estimate = Estimate(points, Smoother.of("gaussian", sigma), Edge("none"))
        return (np.sum(1 / estimate.at_points(False, "native")) - points.window.area) ** 2

    return np.array(run_each(at, sigmas))


def mean_square_error(points: Points, rmax: float, steps: int, correction: str) -> np.ndarray:
    """Berman and Diggle's criterion for discs whose radii are the lower half of K's distances."""
    r = np.linspace(0, rmax, steps)
    k = estimate_k(points, r, [correction])[correction]
    radii = r[1 : (steps + 1) // 2]
    # Where K has no estimate, neither has the criterion of any disc that reaches so far.
    known = np.isfinite(k)
    lenses = 2 * radii**2 * (_lens_shapes(steps) @ np.where(known[1:], np.diff(k), 0))
    lenses[2 * np.arange(1, len(radii) + 1) >= known.sum()] = np.nan
    disc = np.pi * radii**2
    error = (points.window.area / len(points) - 2 * k[1 : len(radii) + 1]) / disc + lenses / disc**2
    return np.append(np.nan, error)


@functools.lru_cache(maxsize=1)
def _lens_shapes(steps: int) -> np.ndarray:
    """The overlap of two discs over twice their squared radius, by radius and distance."""
    apart = np.minimum(np.arange(steps - 1) / (2 * np.arange(1, (steps + 1) // 2)[:, None]), 1)
    return np.arccos(apart) - apart * np.sqrt(1 - apart**2)


def misclassification(cases: Points, controls: Points, sigmas: np.ndarray) -> np.ndarray:
    """Minus the mean log of the probability that the other points give to each point's own kind."""
    kinds = [Neighbours(kind.x, kind.y) for kind in (cases, controls)]
    pooled = Neighbours(np.append(cases.x, controls.x), np.append(cases.y, controls.y))
    loneliest = max(nearest_distances(kind.x, kind.y).max() for kind in kinds)
    least_reach = 2 * nearest_distances(pooled.x, pooled.y).max()

    def at(sigma: float) -> float:
        smoother = Smoother.of("gaussian", sigma)
        if loneliest > max(smoother.reach, least_reach):
            return np.inf  # spatstat's kernel is cut off before that point's own kind
        own = np.concatenate([kind.sum_of_others(None, smoother) for kind in kinds])
        with np.errstate(divide="ignore", invalid="ignore"):
            return -np.log(own / pooled.sum_of_others(None, smoother)).mean()

    return np.array(run_each(at, sigmas))
