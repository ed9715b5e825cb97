"""The criteria that bandwidth selectors minimise or maximise, on each engine."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from pykit.bridge.worker.client import RScript
from pykit.core.method import Method, native_engine
from pykit.core.threads import run_each
from pykit.spatial.geometry.grid import DEFAULT_SHAPE, Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.estimate import Estimate
from pykit.spatial.smoothing.exact import Neighbours
from pykit.spatial.smoothing.smoother import Smoother
from pykit.spatial.summaries.close_pairs import CORRECTIONS, KEST_LIMITS, estimate_k

BANDWIDTH_R = RScript("spatial/patterns", "spatial/bandwidth")
_SPATSTAT_EDGE = Edge("uniform", DEFAULT_SHAPE)


def likelihood(points: Points, sigmas: np.ndarray, shortcut: bool) -> np.ndarray:
    """Loader's leave-one-out log likelihood; `shortcut` leaves out its integral."""
    neighbours, grid = Neighbours(points.x, points.y), Grid.over(points.window.bounds)

    def at(sigma: float) -> float:
        estimate = Estimate(points, Smoother.of("gaussian", sigma), _SPATSTAT_EDGE)
        with np.errstate(divide="ignore"):
            total = np.log(estimate.at_points(True, neighbours)).sum()
        if shortcut:
            return total
        return total - np.nansum(estimate.on_grid(grid, "binned")) * grid.cell_area

    return np.array(run_each(at, sigmas))


def cronie_van_lieshout(points: Points, sigmas: np.ndarray) -> np.ndarray:
    """The squared gap between the window's area and the sum of inverse intensities."""

    def at(sigma: float) -> float:
        estimate = Estimate(points, Smoother.of("gaussian", sigma), Edge("none"))
        return (np.sum(1 / estimate.at_points(False)) - points.window.area) ** 2

    return np.array(run_each(at, sigmas))


def mean_square_error(points: Points, r: np.ndarray, k: np.ndarray) -> np.ndarray:
    """Berman and Diggle's criterion for discs whose radii are the lower half of K's distances."""
    steps = len(r)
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


def search_steps(points: Points, sigmas: int) -> float:
    """For Gaussian bandwidths of which many reach every pair; a polygon adds a raster to each."""
    return sigmas * (0.6 * len(points) ** 2 + (0 if points.window.is_rectangle else 5e6))


def _in_r(function: str, points: Points, **arguments: Any) -> np.ndarray:
    return BANDWIDTH_R.call(function, pattern=points.for_r(), **arguments)


def _diggle_in_r(points: Points, r: np.ndarray, corrections: list[str]) -> np.ndarray:
    name = CORRECTIONS[corrections[0]]
    return _in_r("diggle_criterion", points, rmax=r[-1], steps=len(r), correction=name)


def _diggle(points: Points, r: np.ndarray, corrections: list[str]) -> np.ndarray:
    return mean_square_error(points, r, *estimate_k(points, r, corrections).values())


SCOTT = Method(
    "bandwidth",
    spatstat_engine(functools.partial(_in_r, "scott_bandwidth"), steps=lambda p: 100 * len(p)),
    native_engine(lambda p: [axis.std(ddof=1) * len(p) ** (-1 / 6) for axis in (p.x, p.y)]),
)
DIGGLE = Method("bandwidth", spatstat_engine(_diggle_in_r, **KEST_LIMITS), native_engine(_diggle))
PPL = Method(
    "bandwidth",
    spatstat_engine(
        lambda p, sigmas, shortcut: _in_r("ppl_criterion", p, sigmas=sigmas, shortcut=shortcut),
        steps=lambda p, sigmas, _: search_steps(p, len(sigmas)),
    ),
    native_engine(likelihood),
)
CVL = Method(
    "bandwidth",
    spatstat_engine(
        lambda p, sigmas: _in_r("cvl_criterion", p, sigmas=sigmas),
        steps=lambda p, sigmas: search_steps(p, len(sigmas)),
    ),
    native_engine(cronie_van_lieshout),
)
