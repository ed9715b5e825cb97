"""The local mean of the points' values, as spatstat's ``Smooth``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.core.arguments import floats, one_of
from pykit.core.errors import InputError
from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity
from pykit.core.threads import run_split
from pykit.spatial.bandwidth.marks import cross_validated
from pykit.spatial.geometry.checks import as_points
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.kde.kde import KDE, METHODS, choose_grid, choose_smoother
from pykit.spatial.maps.surface import Surface
from pykit.spatial.reference.gaps import relative_error
from pykit.spatial.smoothing.binning import per_area
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.estimate import Estimate
from pykit.spatial.smoothing.exact import tree_of
from pykit.spatial.smoothing.means_kernels import relative_means
from pykit.spatial.smoothing.smoother import GAUSSIAN_REACH, Smoother

# Below this share of the highest pixel, or of one kernel's peak, a ratio of sums would be noise.
_FLOOR = 1e-6
_CUT_OFF_SHOWS = 1e-3  # below this share of its peak, an exact Gaussian sum misses its far terms
_PAIRS_AT_A_TIME = 1_000_000


@dataclass(frozen=True, eq=False)
class _FarCells:
    """The cells whose Gaussian sums are below the floor, with what `relative_means` takes."""

    mask: np.ndarray
    centres: np.ndarray
    places: np.ndarray
    least: float

    @classmethod
    def of(
        cls,
        mask: np.ndarray,
        grid: Grid,
        columns: list[np.ndarray],
        smoother: Smoother,
        least: float,
    ) -> _FarCells:
        """`columns` has each place's x, y, weight, and weight times its mark above the `least`."""
        places, centres = np.array(columns), np.array(grid.centres())[:, mask.ravel()]
        places = places[:, places[2] > 0]
        for rows in (places, centres):
            rows[:2] = np.divide(smoother.rounded(rows[0], rows[1], grid.bounds), smoother.sx)
        return cls(mask, centres, places.take(np.argsort(places[0]), axis=1), least)

    def means(self) -> np.ndarray:
        nearest = tree_of(*self.places[:2]).query(self.centres.T)[0]
        queries, out = np.array([*self.centres, nearest]), np.empty(len(nearest))
        grain = _PAIRS_AT_A_TIME // self.places.shape[1]
        run_split(relative_means, len(out), self.places, queries, GAUSSIAN_REACH, out, grain=grain)
        return self.least + out

    def means_of_all_pairs(self) -> np.ndarray:
        from scipy.spatial.distance import cdist
        from scipy.special import softmax

        blocks, found = 1 + self.centres.shape[1] * self.places.shape[1] // _PAIRS_AT_A_TIME, []
        for block in np.array_split(self.centres.T, blocks):
            shares = softmax(-cdist(block, self.places[:2].T, "sqeuclidean") / 2, axis=1)
            found.append(shares @ self.places[3] / (shares @ self.places[2]))
        return self.least + np.concatenate(found)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MarkMeans(Surface):
    """A `Surface` of the mean of the marks."""

    far: _FarCells | None = None

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        if self.far is None or "values" not in theirs or self.settings["method"] != "binned":
            return None
        in_r, far = np.asarray(theirs["values"].values), self.far.mask
        if in_r.shape != far.shape:
            return None
        evidence = {
            "R near the points": relative_error(self.values[~far], in_r[~far]),
            "native against direct sums": relative_error(
                self.values[far], self.far.means_of_all_pairs()
            ),
        }
        if not max(evidence.values()) <= DEFAULT_TOLERANCE:
            return None
        reason = "Smooth divides rounding noise far from any point"
        return Excuse("known-defect", reason, evidence, covers=("values",))


@KDE
def smooth_marks(
    points: Points,
    *,
    kernel: str = "gaussian",
    sigma: Any = None,
    radius: float | None = None,
    varcov: Any = None,
    adjust: float = 1.0,
    cell: Any = None,
    shape: Any = None,
    method: str = "exact",
    engine: str = "auto",
) -> MarkMeans:
    """The mean of the marks about each cell, weighted by a kernel.

    The arguments are those of `kde`, but `sigma` is by default chosen by least-squares
    cross-validation, as in ``bw.smoothppp``. See Nadaraya (1964) and Watson (1964).

    Far from every point a Gaussian's mean tends to the nearest one's mark, where ``Smooth`` gives
    rounding noise. Beyond the reach of the other kernels it is NaN.

    Examples
    --------
    >>> import pykit as pk
    >>> wells = pk.Points([1, 3], [1, 1], marks=[-10, 30], window=(0, 0, 4, 2))
    >>> pk.smooth_marks(wells, sigma=1, shape=(1, 3)).values.round(1)
    array([[-7.4, 10. , 27.4]])
    """
    if (points := as_points(points)).marks is None or not points.total:
        raise InputError("smooth_marks needs one or more points, with numbers as their marks")
    marks = floats("marks", points.marks)
    if sigma is None and radius is None and varcov is None:
        sigma = cross_validated(points, marks, engine)
    smoother = choose_smoother(points, kernel, sigma, radius, varcov, adjust, engine)
    grid = choose_grid(points, smoother, cell, shape, one_of("method", method, METHODS))
    # Weights cannot be negative, so the marks are measured from their least.
    weights = np.ones(len(points)) if points.weights is None else points.weights
    raised = (marks - marks.min()) * weights
    both = [
        Estimate(p, smoother, Edge("none"), True) for p in (points, points.with_weights(raised))
    ]
    ran = KDE.choose(engine, both[0], grid, method)
    total, above = (ran.run(estimate, grid, method) for estimate in both)
    if method == "binned":
        floor = _FLOOR * np.nanmax(total)
    else:
        floor = (
            (_CUT_OFF_SHOWS if smoother.is_gaussian else _FLOOR) * smoother.peak * weights.mean()
        )
    values, far = marks.min() + above / np.where(total > floor, total, np.nan), None
    if smoother.is_gaussian and (lost := total <= floor).any():
        columns = [points.x, points.y, weights, raised]
        if method == "binned":
            columns = [*grid.centres(), *(per_area(points, w, grid).ravel() for w in columns[2:])]
        far = _FarCells.of(lost, grid, columns, smoother, marks.min())
        values[lost] = far.means()
    return MarkMeans(
        **ran.record(**smoother.settings(), method=method, **grid.settings()),
        **points.place(),
        values=values,
        far=far,
        grid=grid,
        name="mean of the marks",
        per_area=False,
    )
