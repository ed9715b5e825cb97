"""The native K function: close pairs of points, counted as spatstat's ``Kest`` counts them."""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np

from pykit.core.errors import InputError
from pykit.core.threads import run_split
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.reference.spatstat import too_many
from pykit.spatial.summaries import ripley_kernels

# Each with spatstat's name for it, best first.
CORRECTIONS = {
    "isotropic": "isotropic",
    "translation": "translate",
    "border": "border",
    "none": "none",
}
_GOOD_BELOW = {"isotropic": 1000, "translation": 3000, "border": 100_000, "none": math.inf}
MAX_PAIRS = 200_000_000_000
_EXPECTED_NEIGHBOURS = 1000
_STRIPS_A_REACH = 6


def good_correction(count: int) -> str:
    """The best correction that spatstat takes to be quick for so many points."""
    return next(name for name, limit in _GOOD_BELOW.items() if count < limit)


def default_rmax(points: Points) -> float:
    """A quarter of the shorter side, or less if a point would have over 1,000 neighbours."""
    intensity = len(points) / points.window.area
    return min(
        min(points.window.sides) / 4, math.sqrt(_EXPECTED_NEIGHBOURS / (math.pi * intensity))
    )


def _listed_pairs(points: Points, r: np.ndarray, corrections: Collection[str]) -> float:
    """The pairs that spatstat holds in memory, as it does to weight them on a polygon."""
    counted = points.window.is_rectangle or set(corrections) <= {"border", "none"}
    return 0 if counted else points.pairs_within(r[-1])


# The R engine's limits, as functions of the arguments of `estimate_k`.
KEST_LIMITS: dict[str, Any] = {
    "steps": lambda points, r, c: 4 * points.pairs_within(r[-1]) + 80 * _listed_pairs(points, r, c),
    "refuses": lambda *job: too_many(_listed_pairs(*job)),
    # See missed_crossings.py.
    "may_differ": lambda points, r, c: "isotropic" in c and not points.window.is_rectangle,
}


def estimate_k(
    points: Points, r: np.ndarray, corrections: Collection[str]
) -> dict[str, np.ndarray]:
    """K at each of `r`, which ascends from 0, under each correction."""
    window, n = points.window, len(points)
    if n * n > MAX_PAIRS and (pairs := points.pairs_within(r[-1])) > MAX_PAIRS:
        raise InputError(
            f"about {pairs:,.0f} pairs of points are within {r[-1]:g} of each other, above "
            f"the limit of {MAX_PAIRS:,}. Use shorter distances or a sample of the points"
        )
    wanted = tuple(name in corrections for name in CORRECTIONS)
    even = np.allclose(np.diff(r), r[-1] / (len(r) - 1), rtol=1e-7, atol=0)
    stepwise = bool(even and (window.is_rectangle or not any(wanted[:2])))
    overlap = self_overlap(window) if wanted[1] and not window.is_rectangle else np.empty((0, 0))
    if stepwise and any(wanted[:2]):
        # spatstat measures from the rectangle's corner here, which decides ties.
        x, y = points.x - window.bounds[0], points.y - window.bounds[1]
        points = points.with_locations(x, y, window=Window.rectangle((0, 0, *window.sides)))
    places, *strips = _in_strips(points, r[-1])
    geometry = directed_edges(points.window), window.sides, overlap
    arguments = places, *strips, np.array(r), stepwise, wanted, *geometry
    tables = run_split(ripley_kernels.count_pairs, places.shape[1], *arguments, grain=200)
    sums = np.cumsum(np.sum(tables, axis=0), axis=1)[:, :-1]

    k = {
        name: sums[row] * window.area / (n * (n - 1))
        for name, row in (
            ("none", ripley_kernels.UNCORRECTED),
            ("isotropic", ripley_kernels.ISOTROPIC),
            ("translation", ripley_kernels.TRANSLATION),
        )
    }
    centres = sums[ripley_kernels.BORDER_POINTS]
    k["border"] = sums[ripley_kernels.BORDER] * window.area / n / np.where(centres, centres, np.nan)
    for name in {"isotropic", "translation"} & set(corrections):
        if stepwise:
            limit = math.hypot(*window.sides) / 2
        elif name == "isotropic":
            limit = _enclosing_radius(window) if r[-1] >= max(window.sides) / 2 else np.inf
        else:
            limit = _shortest_parting_shift(overlap, window) if overlap.size else min(window.sides)
        k[name][r >= limit] = np.nan
    return {name: k[name] for name in corrections}


def _in_strips(points: Points, reach: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The distinct places with their copies, their strips, the strips' starts and height."""
    places, copies = np.unique(points.x + 1j * points.y, return_counts=True)
    height = max(reach / _STRIPS_A_REACH, points.window.sides[1] / 60_000)
    strip = ((places.imag - places.imag.min()) / height).astype(np.uint16)
    order = np.argsort(strip, kind="stable")
    starts = np.concatenate([[0], np.cumsum(np.bincount(strip))])
    rows = np.array([places.real[order], places.imag[order], copies[order]])
    return rows, strip[order].astype(np.intp), starts, float(height)


def directed_edges(window: Window) -> np.ndarray:
    """A row for each edge: its start, its unit direction and its end."""
    start, end = window.edges[:, :2], window.edges[:, 2:]
    return np.hstack([start, (end - start) / np.hypot(*(end - start).T)[:, None], end])


@lru_cache(maxsize=2)  # each simulation asks again
def self_overlap(window: Window) -> np.ndarray:
    """The share of the window's 128 by 128 raster that overlaps itself, for shifts of ±128."""
    from scipy import fft

    mask = window.raster(Grid.over(window.bounds))
    if not mask.any():
        raise InputError("the window is too thin for the translation correction; choose another")
    size = (2 * len(mask),) * 2
    counts = np.rint(fft.fftshift(fft.irfft2(np.abs(fft.rfft2(mask, size)) ** 2, size)))
    return np.pad(counts / mask.sum(), (0, 1))


def _shortest_parting_shift(overlap: np.ndarray, window: Window) -> float:
    """Beyond this, some shifted copy of the window misses it, and translation is biased."""
    from scipy.ndimage import binary_dilation

    shifts = (np.arange(len(overlap)) - len(overlap) // 2) * 2 / len(overlap)
    width, height = window.sides
    return float(
        np.hypot(shifts * width, shifts[:, None] * height)[binary_dilation(overlap == 0)].min()
    )


def _enclosing_radius(window: Window) -> float:
    """Beyond this, some circle about a pixel of the window misses it altogether."""
    grid = Grid.over(window.bounds)
    inside = window.raster(grid).ravel()
    x, y = (axis[inside] for axis in grid.centres())
    farthest = np.zeros(len(x))
    for corner_x, corner_y in window.geometry.convex_hull.exterior.coords:
        farthest = np.maximum(farthest, np.hypot(x - corner_x, y - corner_y))
    return float(farthest.min(initial=np.inf))
