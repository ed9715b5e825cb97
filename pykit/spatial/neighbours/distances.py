"""Distances to the nearest point, as spatstat's ``nndist``, ``nncross`` and ``distmap``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.worker.client import RScript
from pykit.core.arguments import whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.checks import as_points, refuse_degrees
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface
from pykit.spatial.neighbours.rasters import nearest, to_nearest, to_points
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.smoothing.exact import tree_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NEIGHBOURS_R = RScript("spatial/patterns", "spatial/neighbours")


def natively(points: Points, to: Points | None = None, k: int = 1) -> np.ndarray:
    if k == 1:
        return to_nearest(points) if to is None else to_nearest(to, np.array([points.x, points.y]))
    if to is None:
        return nearest(points, points.x, points.y, k + 1)[0]
    return nearest(to, points.x, points.y, k)[0]


def _in_r(points: Points, to: Points | None, k: int) -> np.ndarray:
    other = None if to is None else to.for_r()
    return NEIGHBOURS_R.call("neighbour_distances", pattern=points.for_r(), to=other, k=k)


def _map_in_r(points: Points, grid: Grid, swept: bool) -> np.ndarray:
    pattern = points.for_r(points.window.frame_of(grid))
    return NEIGHBOURS_R.call("distance_pixels", pattern=pattern, shape=grid.shape, swept=swept)


NEAREST = Method(
    "nearest_neighbours",
    spatstat_engine(_in_r, steps=lambda points, to, k: k * len(points) * len(to or points) ** 0.5),
    native_engine(natively),
)
DISTANCE_MAP = Method(
    "distance_map",
    spatstat_engine(
        _map_in_r,
        refuses=lambda _, grid, __: (
            None if min(grid.shape) > 1 else "it needs two rows and columns"
        ),
        steps=lambda points, grid, _: grid.size * (99 + len(points) ** 0.5),
    ),
    native_engine(to_points),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NeighbourDistances(Result):
    """`values` has each point's distance to its neighbour, which is infinite if it has none."""

    values: np.ndarray
    points: Points
    to: Points | None

    @property
    def neighbours(self) -> np.ndarray:
        """Each neighbour's position, or -1. Of equally near ones, any may be given."""
        points, k, own = self.points, self.settings["k"], np.arange(len(self.points))
        if self.to is not None:
            found = nearest(self.to, points.x, points.y, k)[1]
        else:
            tree = tree_of(points.x, points.y)
            first, found = tree.query(tree.data, [1, k + 1])[1].T
            # Among duplicates, a point need not come first in its own list.
            found = np.where(found == own, first, found)
        return np.where(np.isfinite(self.values), found, -1)

    def quantities(self) -> dict[str, Quantity]:
        return {"values": Quantity(self.values, "surface")}

    def headline(self) -> str:
        k = self.settings["k"]
        which = "the nearest neighbour" if k == 1 else f"neighbour {k}"
        return (
            f"Distance from each of {len(self.values):,} points to {which} (engine {self.engine})"
        )

    def summary(self) -> pd.DataFrame:
        finite = pd.Series(self.values[np.isfinite(self.values)])
        return finite.describe().to_frame().T

    def to_frame(self) -> pd.DataFrame:
        return self.points.to_frame().assign(distance=self.values, neighbour=self.neighbours)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw a histogram of the distances."""
        from pykit.report.figures import drawing

        with drawing(ax, 6.4, 4.2) as axes:
            axes.hist(self.values[np.isfinite(self.values)], bins="sturges", edgecolor="white")
            axes.set(xlabel="distance to the neighbour", ylabel="points")
        return axes


@NEAREST
def nearest_neighbours(
    points: Points, to: Points | None = None, *, k: int = 1, engine: str = "auto"
) -> NeighbourDistances:
    """The distance from each point to its k-th nearest neighbour, or to that among `to`.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.nearest_neighbours(pk.Points([0, 3, 3], [0, 4, 6])).values
    array([5., 2., 2.])
    """
    points, to = as_points(points), None if to is None else as_points(to, "to")
    refuse_degrees(points)
    if to is not None and to.crs != points.crs:
        raise InputError("points and to must lie in one plane: give them one window or projection")
    values, ran = NEAREST.run(engine, points, to, k := whole("k", k))
    return NeighbourDistances(**ran.record(k=k), values=values, points=points, to=to)


@DISTANCE_MAP
def distance_map(
    points: Points,
    *,
    cell: Any = None,
    shape: Any = None,
    swept: bool = False,
    engine: str = "auto",
) -> Surface:
    """The distance to the nearest point, all over the window's bounding box.

    Parameters
    ----------
    points, cell, shape, engine
        As for `kde`.
    swept : bool
        Use ``distmap``'s sweeps over the pixels, which make some distances a little too long.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.distance_map(pk.Points([1], [1], window=(0, 0, 6, 2)), cell=2).values
    array([[0., 2., 4.]])
    """
    if not len(points := as_points(points)):
        raise InputError("points must number 1 or more for distance_map, got 0")
    refuse_degrees(points)
    grid = points.window.grid(cell, shape)
    values, ran = DISTANCE_MAP.run(engine, points, grid, bool(swept))
    about = {"name": "distance", "per_area": False, **points.place()}
    return Surface(**ran.record(swept=swept, **grid.settings()), values=values, grid=grid, **about)
