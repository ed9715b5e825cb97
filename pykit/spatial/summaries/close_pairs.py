"""The native K function: close pairs of points, counted as spatstat's ``Kest`` counts them."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.errors import InputError
from pykit.core.threads import run_split
from pykit.spatial.geometry.batch import Batch
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.reference.spatstat import too_many
from pykit.spatial.summaries import ripley_kernels as rows
from pykit.spatial.summaries.strip_kernels import Strips

Patterns = Points | Batch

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
_PAIRS_WORTH_A_THREAD = 300_000
_ROWS = {"none": rows.UNCORRECTED, "isotropic": rows.ISOTROPIC, "translation": rows.TRANSLATION}
_ROWS |= {"border": rows.BORDER, "modified_border": rows.BORDER}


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


class PairSums:
    """Sums over ordered pairs by distance and correction, made ready for patterns in one window.

    `stepwise` picks between spatstat's two ways of placing a pair that lies exactly on a break.
    Coordinates are taken from `origin`, which is at (0, 0) in `window`.
    """

    def __init__(
        self,
        window: Window,
        breaks: np.ndarray,
        corrections: Collection[str],
        *,
        reach: float | None = None,
        powers: int = 1,
        stepwise: bool = False,
        origin: tuple[float, float] = (0, 0),
    ) -> None:
        self.corrections, self._shape = corrections, (5, powers, len(breaks) + 1)
        self._reach = reach = float(breaks[-1] if reach is None else reach)
        self._area, self._origin = float(window.area), origin
        steps = (breaks - breaks[0]) * ((len(breaks) - 1) / (breaks[-1] - breaks[0]))
        doubt = float(np.abs(steps - np.arange(len(steps))).max()) + 1e-9 * len(steps)
        starts = np.linspace(0, breaks[-1], 0 if stepwise else 4 * len(breaks)) * (1 - 1e-9)
        self._bins = np.array(breaks), np.searchsorted(breaks[:-1], starts), reach, doubt
        border = any("border" in name for name in corrections)
        self._wanted = "isotropic" in corrections, "translation" in corrections, border
        by_raster = self._wanted[1] and not window.is_rectangle
        overlap = self_overlap(window) if by_raster else np.empty((0, 0))
        is_simple = window.is_rectangle and reach < min(window.sides) / 2
        edges = np.empty((0, 6)) if is_simple else directed_edges(window)
        self._geometry = edges, np.array(window.bounds, float), overlap

    def __call__(self, centres: Patterns, others: Any = None) -> dict[str, np.ndarray]:
        """By correction, a row for each power; with no `others`, among the `centres`.

        "centres" has the weight of those that count at each break under the border correction.
        For batches, each has a first axis for the patterns.
        """
        targets = centres if others is None else others
        summed = self._of_batch if isinstance(centres, Batch) else self._of_one
        table = summed(centres, targets, others is None)  # type: ignore[arg-type]
        found, plain = {}, table[..., rows.UNCORRECTED, :, :-1]
        for name in self.corrections:
            own = table[..., _ROWS[name], :, :-1]
            found[name] = own if name in ("none", "translation") else own + plain
        if self._wanted[2]:
            found["centres"] = table[..., rows.CENTRES, 0, ::-1].cumsum(-1)[..., -2::-1]
        return found

    def _of_batch(self, centres: Batch, targets: Batch, same: bool) -> np.ndarray:
        tables = np.zeros((len(centres), *self._shape))
        sides = [(*self._columns(side), side.ends) for side in (centres, targets)]
        rows.sum_patterns(
            *sides, same, self._area, self._bins, self._wanted, self._geometry, tables
        )
        return tables

    def _of_one(self, centres: Points, targets: Points, same: bool) -> np.ndarray:
        larger, reach = max(centres, targets, key=len), self._reach
        if len(larger) ** 2 > MAX_PAIRS and (pairs := larger.pairs_within(reach)) > MAX_PAIRS:
            raise InputError(
                f"about {pairs:,.0f} pairs of points are within {reach:g} of each other, above "
                f"the limit of {MAX_PAIRS:,}. Use shorter distances or a sample of the points"
            )
        strips = self._in_strips(targets)
        places, starts, _ = strips if same else self._in_strips(centres)

        def summed(start: int, stop: int) -> np.ndarray:
            table, job = np.zeros(self._shape), (self._bins, self._wanted, self._geometry)
            rows.sum_pairs(start, stop, places, strips, same, *job, table)
            return table

        neighbours = len(targets) * min(math.pi * reach**2 / self._area, 1)
        grain = 1 + int(_PAIRS_WORTH_A_THREAD / (10 + neighbours + len(self._geometry[0])))
        return reduce(np.add, run_split(summed, int(starts[-1]), grain=grain))

    def _in_strips(self, points: Points) -> Strips:
        return rows.strips_for(*self._columns(points), self._reach, self._area)

    def _columns(self, points: Patterns) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        x, y = points.x, points.y
        if any(self._origin):
            x, y = read_only(x - self._origin[0]), read_only(y - self._origin[1])
        return x, y, x[:0] if points.weights is None else points.weights


def sizes(points: Patterns) -> Any:
    return points.sizes if isinstance(points, Batch) else len(points)


def is_even(r: np.ndarray) -> bool:
    step = r[-1] / (len(r) - 1)
    return bool(np.abs(np.diff(r) - step).max() <= 1e-7 * step)


def k_estimator(
    window: Window, r: np.ndarray, corrections: Collection[str]
) -> Callable[[Patterns], dict[str, np.ndarray]]:
    """For a pattern in this window, K at each of `r`, which ascends from 0, by correction."""
    weighted, area = {"isotropic", "translation"} & set(corrections), window.area
    stepwise = is_even(r) and (window.is_rectangle or not weighted)
    # spatstat measures from the rectangle's corner here, which decides ties.
    corner = window.bounds[:2] if stepwise and weighted else (0, 0)
    moved = Window.rectangle((0, 0, *window.sides)) if any(corner) else window
    pair_sums, limits = PairSums(moved, r, corrections, stepwise=stepwise, origin=corner), {}
    for name in weighted:
        if stepwise:
            limits[name] = math.hypot(*window.sides) / 2
        elif name == "isotropic":
            limits[name] = _enclosing_radius(window) if r[-1] >= max(window.sides) / 2 else np.inf
        else:
            limits[name] = min(window.sides) if window.is_rectangle else _parting_shift(window)

    def estimate(points: Patterns) -> dict[str, np.ndarray]:
        sums, n, k = pair_sums(points), sizes(points), {}
        for name in corrections:
            centres = (
                n - 1 if name != "border" else np.where(sums["centres"], sums["centres"], np.nan)
            )
            k[name] = sums[name][..., 0, :].cumsum(-1) * (area / n / centres)
            if r[-1] >= limits.get(name, np.inf):
                k[name][..., r >= limits[name]] = np.nan
        return k

    return estimate


def estimate_k(
    points: Points, r: np.ndarray, corrections: Collection[str]
) -> dict[str, np.ndarray]:
    return k_estimator(points.window, r, corrections)(points)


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


@lru_cache(maxsize=2)
def _parting_shift(window: Window) -> float:
    """Beyond this, some shifted copy of the window misses it, and translation is biased."""
    from scipy.ndimage import binary_dilation

    overlap = self_overlap(window)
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
