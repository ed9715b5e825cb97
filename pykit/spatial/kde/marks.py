"""The local mean of the points' values, as spatstat's ``Smooth``."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.core.arguments import floats, one_of
from pykit.core.errors import InputError
from pykit.spatial.bandwidth.marks import cross_validated
from pykit.spatial.geometry.checks import as_points
from pykit.spatial.geometry.points import Points
from pykit.spatial.kde.kde import KDE, METHODS, choose_grid, choose_smoother
from pykit.spatial.maps.surface import Surface
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.estimate import Estimate

# Below this share of the highest pixel, or of one kernel's peak, the mean would be noise.
_FLOOR = 1e-6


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
) -> Surface:
    """The mean of the marks about each cell, weighted by a kernel; NaN far from every point.

    The arguments are those of `kde`, but `sigma` is by default chosen by least-squares
    cross-validation, as in ``bw.smoothppp``. See Nadaraya (1964) and Watson (1964).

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
    raised = (marks - marks.min()) * (1 if points.weights is None else points.weights)
    both = [
        Estimate(p, smoother, Edge("none"), True) for p in (points, points.with_weights(raised))
    ]
    ran = KDE.choose(engine, both[0], grid, method)
    total, above = (ran.run(estimate, grid, method) for estimate in both)
    scale = np.nanmax(total) if method == "binned" else smoother.peak * points.total / len(points)
    return Surface(
        **ran.record(**smoother.settings(), method=method, **grid.settings()),
        **points.place(),
        values=marks.min() + above / np.where(total > _FLOOR * scale, total, np.nan),
        grid=grid,
        name="mean of the marks",
        per_area=False,
    )
