"""What a method checks of the points that it is given."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.projection import can_be_degrees

_SHORTEST_LENGTH_IN_METRES = 8


def as_points(points: Any, name: str = "points") -> Points:
    """`points` itself, or the Points of a GeoDataFrame or an (n, 2) array."""
    if isinstance(points, Points):
        return points
    if hasattr(points, "geometry") or getattr(points, "ndim", None) == 2:
        return Points(points)
    raise InputError(f"{name} must be pykit.Points(x, y), got {type(points).__name__}")


def unweighted(points: Points, user: str, *, at_least: int = 0) -> Points:
    """The points for a method that takes no weights; it says so if they would matter."""
    if len(points) < at_least:
        raise InputError(f"points must number {at_least} or more for {user}, got {len(points)}")
    if points.weights is None:
        return points
    if (points.weights != 1).any():
        warn(
            f"{user} counts each point once and ignores the weights, as spatstat does. "
            "If they are counts, repeat the points"
        )
    return points.with_weights(None)


def refuse_degrees(points: Points, length: float | None = None) -> None:
    """Refuse what looks like longitude and latitude, unless `length` is a fitting one in degrees.

    `length` is a bandwidth, cell or distance that the user gave; None, if pykit is to choose it.
    """
    if points.crs is not None or points.planar or not len(points):
        return
    if length is not None and length < _SHORTEST_LENGTH_IN_METRES:
        return
    xmin, ymin, xmax, ymax = points.window.bounds
    in_order = can_be_degrees(xmin, ymin, xmax, ymax)
    if not (in_order or can_be_degrees(ymin, xmin, ymax, xmax)):
        return
    xy = np.array([points.x, points.y])
    low, high = np.quantile(xy, [0.05, 0.95], axis=1)
    spread, from_origin = np.hypot(*(high - low)), np.hypot(*np.clip(0, low, high))
    # Field plots and simulations tend to lie about (0, 0) or on round numbers, unlike places.
    own_origin = from_origin <= max(2, spread / 2) or (points.window_given and xmin == ymin == 0)
    looks_planar = own_origin or (xy.round(1) == xy).all()
    if looks_planar and not points.named_as_degrees:
        return
    if length is not None and length <= 2 * spread:
        return
    raise InputError(
        f"x and y look like degrees{'' if in_order else ', with latitude first'} "
        f"({xy[0, 0]:.7g}, {xy[1, 0]:.7g}), which are not lengths. If they are longitude and "
        f"latitude use Points.from_lonlat(lon, lat); if not, give Points {option('planar', True)}"
    )
