"""Kernel estimates of the intensity of a point pattern, as spatstat's ``density.ppp``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pykit.core.arguments import one_of, positive, read_only
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.core.resources import require_memory
from pykit.core.threads import run_each
from pykit.spatial.bandwidth.bandwidth import SELECTORS, bandwidth
from pykit.spatial.geometry.checks import as_points, refuse_degrees
from pykit.spatial.geometry.grid import DEFAULT_SHAPE, Grid, cells_for_kernel, pair
from pykit.spatial.geometry.points import Points, locations
from pykit.spatial.kde import in_r
from pykit.spatial.kde.intensity import Intensity, IntensityBatch, PointIntensity
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.estimate import Estimate
from pykit.spatial.smoothing.smoother import Smoother

METHODS = ("exact", "binned")
MAX_BATCH_VALUES = 250_000_000


def _batch_natively(
    estimates: Sequence[Estimate], grid: Grid, at: in_r.Queries
) -> tuple[np.ndarray, list[np.ndarray]]:
    values = np.empty((len(estimates), *grid.shape))

    def evaluate(index: int) -> np.ndarray:
        values[index] = estimates[index].on_grid(grid)
        return estimates[index].at(*at[index])

    return values, run_each(evaluate, range(len(estimates)))


KDE = Method(
    "kde",
    spatstat_engine(
        in_r.on_grid, steps=in_r.steps, refuses=in_r.refuses, may_differ=in_r.may_differ
    ),
    native_engine(Estimate.on_grid),
)
KDE_AT_POINTS = Method(
    "kde_at_points",
    spatstat_engine(
        in_r.at_points,
        steps=lambda estimate, _: in_r.steps(estimate),
        refuses=lambda estimate, _: in_r.refuses(estimate),
        may_differ=lambda estimate, _: in_r.may_differ(estimate),
    ),
    native_engine(Estimate.at_points),
)
KDE_BATCH = Method(
    "kde_batch",
    spatstat_engine(in_r.batch, steps=in_r.batch_steps, refuses=in_r.batch_refuses),
    native_engine(_batch_natively),
)


@KDE
def kde(
    points: Points,
    *,
    kernel: str = "gaussian",
    sigma: Any = None,
    radius: float | None = None,
    varcov: Any = None,
    adjust: float = 1.0,
    cell: Any = None,
    shape: Any = None,
    edge: str = "none",
    method: str = "exact",
    edge_raster: Any = None,
    engine: str = "auto",
) -> Intensity:
    """Estimate the intensity of a point pattern, in points per unit area, on a grid.

    Parameters
    ----------
    points : Points
    kernel : {"gaussian", "quartic", "epanechnikov", "disc"}
    sigma : float, pair, str or Bandwidth, optional
        The kernel's standard deviation, those along x and y, or a selector of `bandwidth` such
        as "diggle". By default an eighth of the window's shorter side, as in spatstat.
    radius : float, optional
        In place of `sigma`, where a compact kernel ends: √8, √6 and 2 sigmas for the quartic,
        Epanechnikov and disc.
    varcov : array_like of shape (2, 2), optional
        In place of `sigma`, the kernel's covariance matrix.
    adjust : float
        Multiplies the bandwidth.
    cell : float or (width, height), optional
        The exact size of a cell. The grid is centred on the window and covers it.
    shape : int or (rows, columns), optional
        In place of `cell`, the number of cells over the window's bounding box. By default 128,
        or for the exact method up to 1,024 if those would be wider than two sigmas.
    edge : {"none", "uniform", "diggle"}
        Divide by the share of the kernel inside the window: at each cell ("uniform", spatstat's
        default) or at each point ("diggle", which keeps the total mass).
    method : {"exact", "binned"}
        The kernel sum at each centre, or ``density.ppp``'s convolution of counts in pixels.
    edge_raster : True, int or (rows, columns), optional
        With the exact method, read that share from a raster as spatstat does, in place of
        integrating it. True is spatstat's 128 by 128.
    engine : {"auto", "r", "native"}

    Returns
    -------
    Intensity
        A `Surface`: ``values[row, column]`` with `y` ascending, `at`, `sigma`, `radius` and
        `mass_share`.

    Notes
    -----
    The time is about linear in points plus cells. The estimators are those of Diggle (1985),
    Applied Statistics 34, and Jones (1993), Statistics and Computing 3.

    At a distance d, the Gaussian kernel is exp(−d²/2σ²) / 2πσ², and terms beyond 8σ may be left
    out. With radius R, the quartic is 3(1 − d²/R²)² / πR², the Epanechnikov 2(1 − d²/R²) / πR², and
    the disc 1 / πR², rim included.

    The exact method integrates the edge correction along the window's edges, to better than 0.1%.
    spatstat has that only for an isotropic Gaussian on a rectangle, so elsewhere the R engine needs
    `edge_raster`. Where the raster would divide by noise, under a very narrow kernel, the native
    engine integrates instead, or for the binned method does not correct. It also counts a pixel
    centred on a polygon's edge as inside, and gives 0 for spatstat's slightly negative pixels. An
    anisotropic Gaussian with an edge correction is native only, as ``densityfun`` gets it wrong.

    `mass_share` is the grid's total over the points', and is below 1 when kernels spill over the
    edge. Totals need cells no wider than about two sigmas, and a window over 2,048 sigmas wide
    needs a `cell`. For R's ``eps``, give a `shape` of ⌈side / eps⌉ along each axis.

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([900, 1100], [1000, 1000], window=(0, 0, 2200, 2200))
    >>> surface = pk.kde(points, kernel="quartic", radius=787, cell=550)
    >>> surface.values.shape, round(surface.sigma, 2)
    ((4, 4), 278.25)
    >>> round(surface.at(1000, 1000) * 1e6, 3)  # points a square kilometre
    2.985
    """
    points = as_points(points)
    one_of("method", method, METHODS)
    correction = Edge.of(edge, edge_raster if method == "exact" else None)
    smoother = choose_smoother(points, kernel, sigma, radius, varcov, adjust, engine)
    estimate = Estimate(points, smoother, correction)
    grid = choose_grid(points, smoother, cell, shape, method)
    values, ran = KDE.run(engine, estimate, grid, method)
    return Intensity(
        **ran.record(**estimate.settings(), method=method, **grid.settings()),
        values=values,
        grid=grid,
        estimate=estimate,
        **points.place(),
    )


@KDE_AT_POINTS
def kde_at_points(
    points: Points,
    *,
    kernel: str = "gaussian",
    sigma: Any = None,
    radius: float | None = None,
    varcov: Any = None,
    adjust: float = 1.0,
    edge: str = "none",
    edge_raster: Any = None,
    leave_one_out: bool = True,
    engine: str = "auto",
) -> PointIntensity:
    """Estimate the intensity at the data points, as ``density.ppp(at="points")``.

    Parameters
    ----------
    points, kernel, sigma, radius, varcov, adjust, edge, edge_raster, engine
        As for `kde`.
    leave_one_out : bool
        Leave each point out of its own sum. Others in the same place still count.

    Returns
    -------
    PointIntensity
        `values` has shape (n,). The time is about linear in n.

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([0, 1, 9], [0, 0, 9])
    >>> pk.kde_at_points(points, kernel="disc", radius=2).values.round(4)
    array([0.0796, 0.0796, 0.    ])
    """
    points = as_points(points)
    correction = Edge.of(edge, edge_raster)
    smoother = choose_smoother(points, kernel, sigma, radius, varcov, adjust, engine)
    estimate = Estimate(points, smoother, correction)
    values, ran = KDE_AT_POINTS.run(engine, estimate, bool(leave_one_out))
    return PointIntensity(
        **ran.record(**estimate.settings(), leave_one_out=bool(leave_one_out)),
        values=values,
        estimate=estimate,
    )


@KDE_BATCH
def kde_batch(
    patterns: Sequence[Points] | Mapping[Any, Points],
    *,
    at: Sequence[tuple[Any, Any]] | None = None,
    kernel: str = "gaussian",
    sigma: Any = None,
    radius: float | None = None,
    cell: Any = None,
    shape: Any = None,
    grid: Grid | None = None,
    engine: str = "auto",
) -> IntensityBatch:
    """The exact `kde` of many patterns on one grid, without edge correction, in one call.

    Parameters
    ----------
    patterns : sequence of Points, or a dict of them such as ``points.split()``
        All in one window. Any may be empty.
    at : sequence of (x, y), optional
        For each pattern, the locations at which its intensity is wanted too.
    kernel, sigma, radius, cell, shape, engine
        As for `kde`, but `sigma` or `radius` must be given as numbers.
    grid : Grid, optional
        In place of `cell` or `shape`.

    Returns
    -------
    IntensityBatch
        `values` has shape (patterns, rows, columns); `at_values` has an array for each pattern.

    Examples
    --------
    >>> import pykit as pk
    >>> hours = [pk.Points([x], [5], window=(0, 0, 10, 10)) for x in (2, 8)]
    >>> batch = pk.kde_batch(hours, at=[([2], [5])] * 2, kernel="disc", radius=1, cell=2)
    >>> batch.values.shape, [values.round(3).tolist() for values in batch.at_values]
    ((2, 5, 5), [[0.318], [0.0]])
    """
    listed = patterns.values() if isinstance(patterns, Mapping) else patterns
    patterns = [as_points(pattern, "each of patterns") for pattern in listed]
    if not patterns or any(pattern.window != patterns[0].window for pattern in patterns):
        raise InputError("patterns must be one or more Points with the same window")
    queries = [locations(*xy) for xy in ([([], [])] * len(patterns) if at is None else at)]
    if len(queries) != len(patterns):
        raise InputError(
            f"at must have an (x, y) for each of {len(patterns)} patterns, got {len(queries)}"
        )
    smoother = Smoother.of(kernel, sigma, radius)
    refuse_degrees(max(patterns, key=len), smoother.sx)
    grid = grid or choose_grid(patterns[0], smoother, cell, shape)
    if len(patterns) * grid.size > MAX_BATCH_VALUES:
        raise InputError(
            f"{len(patterns):,} surfaces of {grid.size:,} cells are above the limit of "
            f"{MAX_BATCH_VALUES:,} values. Use a larger cell or fewer patterns in a call"
        )
    job = f"{len(patterns):,} surfaces of {grid.size:,} cells"
    require_memory(12 * len(patterns) * grid.size, job, "use a larger cell or fewer patterns")
    estimates = tuple(Estimate(pattern, smoother, Edge("none")) for pattern in patterns)
    (values, at_values), ran = KDE_BATCH.run(engine, estimates, grid, queries)
    return IntensityBatch(
        **ran.record(**estimates[0].settings(), method="exact", **grid.settings()),
        values=values,
        at_values=tuple(map(read_only, at_values)),
        grid=grid,
        estimates=estimates,
    )


def choose_grid(
    points: Points, smoother: Smoother, cell: Any, shape: Any, method: str = "exact"
) -> Grid:
    """The grid asked for, or by default one that resolves the kernel; "binned" keeps R's."""
    window, sigmas = points.window, (smoother.sx, smoother.sy)
    if cell is not None:
        refuse_degrees(points, positive("cell", pair("cell", cell)[0]))
    if cell is not None or shape is not None or method == "binned":
        return window.grid(cell, shape)
    columns, rows = map(cells_for_kernel, DEFAULT_SHAPE, window.sides, sigmas)
    grid = window.grid(shape=(rows, columns))
    if grid.dx > 2 * sigmas[0] or grid.dy > 2 * sigmas[1]:
        warn(
            f"even {rows:,} by {columns:,} cells are too coarse for a sigma of {min(sigmas):.3g}, "
            f"so maps and totals miss peaks. Give a smaller window, or {option('cell')}"
        )
    return grid


def choose_smoother(
    points: Points, kernel: str, sigma: Any, radius: Any, varcov: Any, adjust: Any, engine: str
) -> Smoother:
    """Resolve a default or a selector to numbers."""
    if isinstance(sigma, str):
        sigma = bandwidth(points, one_of("sigma", sigma, SELECTORS), engine=engine)
    if sigma is None and radius is None and varcov is None:
        refuse_degrees(points)
        return Smoother.of(kernel, min(points.window.sides) / 8, adjust=adjust)
    smoother = Smoother.of(kernel, getattr(sigma, "sigma", sigma), radius, varcov, adjust)
    refuse_degrees(points, smoother.sx)
    return smoother
