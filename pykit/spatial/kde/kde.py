"""Kernel estimates of the intensity of a point pattern, as spatstat's ``density.ppp``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pykit.bridge.old_method import Method
from pykit.core.arguments import one_of, read_only
from pykit.core.errors import InputError
from pykit.core.threads import run_each
from pykit.spatial import r_cost
from pykit.spatial.bandwidth.bandwidth import SELECTORS, bandwidth
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points, as_points, locations, refuse_degrees
from pykit.spatial.kde.edges import Edge
from pykit.spatial.kde.estimate import DENSITY_R, METHODS, SPATSTAT, Estimate
from pykit.spatial.kde.intensity import Intensity, IntensityBatch, PointIntensity
from pykit.spatial.kde.smoother import Smoother

KDE = Method("kde", ("r", "native"), SPATSTAT)
KDE_AT_POINTS = Method("kde_at_points", ("r", "native"), SPATSTAT)
KDE_BATCH = Method("kde_batch", ("r", "native"), SPATSTAT)

MAX_BATCH_VALUES = 250_000_000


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
        In place of `cell`, the number of cells over the window's bounding box; 128 by default.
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
    grid = Grid.over(points.window.bounds, cell=cell, shape=shape)
    refuse_degrees(points, 0 if cell is None else grid.dx)
    smoother = choose_smoother(points, kernel, sigma, radius, varcov, adjust, engine)
    estimate = Estimate(points, smoother, correction)
    engine = r_cost.choose(KDE, engine, *estimate.cost_in_r(grid, method))
    return Intensity(
        **KDE.record(engine, **estimate.settings(), method=method, **grid.settings()),
        values=estimate.on_grid(grid, method, engine),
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
    engine = r_cost.choose(KDE_AT_POINTS, engine, *estimate.cost_in_r(None))
    return PointIntensity(
        **KDE_AT_POINTS.record(engine, **estimate.settings(), leave_one_out=bool(leave_one_out)),
        values=estimate.at_points(bool(leave_one_out), engine),
        estimate=estimate,
    )


@KDE_BATCH
def kde_batch(
    patterns: Sequence[Points],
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
    patterns : sequence of Points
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
    >>> from pykit.spatial.kde.kde import kde_batch
    >>> hours = [pk.Points([x], [5], window=(0, 0, 10, 10)) for x in (2, 8)]
    >>> batch = kde_batch(hours, at=[([2], [5])] * 2, kernel="disc", radius=1, cell=2)
    >>> batch.values.shape, [values.round(3).tolist() for values in batch.at_values]
    ((2, 5, 5), [[0.318], [0.0]])
    """
    patterns = [as_points(pattern, "each of patterns") for pattern in patterns]
    if not patterns or any(pattern.window != patterns[0].window for pattern in patterns):
        raise InputError("patterns must be one or more Points with the same window")
    queries = [locations(*xy) for xy in ([([], [])] * len(patterns) if at is None else at)]
    if len(queries) != len(patterns):
        raise InputError(
            f"at must have an (x, y) for each of {len(patterns)} patterns, got {len(queries)}"
        )
    smoother = Smoother.of(kernel, sigma, radius)
    refuse_degrees(max(patterns, key=len), smoother.sx)
    grid = grid or Grid.over(patterns[0].window.bounds, cell=cell, shape=shape)
    if len(patterns) * grid.size > MAX_BATCH_VALUES:
        raise InputError(
            f"{len(patterns):,} surfaces of {grid.size:,} cells are above the limit of "
            f"{MAX_BATCH_VALUES:,} values. Use a larger cell or fewer patterns in a call"
        )
    estimates = tuple(Estimate(pattern, smoother, Edge("none")) for pattern in patterns)
    cost = r_cost.of_batch(patterns, [len(x) for x, _ in queries], smoother, grid)
    engine = r_cost.choose(KDE_BATCH, engine, *cost)
    if engine == "r":
        x, y = grid.centres()
        sent = [
            {**pattern.for_r(), "rings": [], "query_x": qx, "query_y": qy}
            for pattern, (qx, qy) in zip(patterns, queries, strict=True)
        ]
        sums = DENSITY_R.call("density_of_each", patterns=sent, smoother=smoother.for_r(), x=x, y=y)
        values = np.array([each[: grid.size].reshape(grid.shape) for each in sums])
        values[:, ~patterns[0].window.mask(grid)] = np.nan
        at_values = [each[grid.size :].copy() for each in sums]
    else:
        values = np.empty((len(patterns), *grid.shape))

        def evaluate(index: int) -> np.ndarray:
            values[index] = estimates[index].on_grid(grid, "exact", engine)
            return estimates[index].at(*queries[index])

        at_values = run_each(evaluate, range(len(patterns)))
    return IntensityBatch(
        **KDE_BATCH.record(engine, **estimates[0].settings(), method="exact", **grid.settings()),
        values=values,
        at_values=tuple(map(read_only, at_values)),
        grid=grid,
        estimates=estimates,
    )


def choose_smoother(
    points: Points, kernel: str, sigma: Any, radius: Any, varcov: Any, adjust: Any, engine: str
) -> Smoother:
    """Resolve a default or a selector to numbers."""
    if isinstance(sigma, str):
        sigma = bandwidth(points, one_of("sigma", sigma, SELECTORS), engine=engine)
    if sigma is None and radius is None and varcov is None:
        return Smoother.of(kernel, min(points.window.sides) / 8, adjust=adjust)
    smoother = Smoother.of(kernel, getattr(sigma, "sigma", sigma), radius, varcov, adjust)
    refuse_degrees(points, smoother.sx)
    return smoother
