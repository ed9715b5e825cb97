"""Counts and their test in polygons, as spatstat's on a tessellation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.io.geometry import Areas, read_geometry
from pykit.spatial.geometry.checks import as_points, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.maps.districts import by_district, district_of
from pykit.spatial.maps.regions import in_plane
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.summaries.bands import TileTest
from pykit.spatial.summaries.quadrat_engines import SIDES, pearson, tile_test_in_r

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SLIVER = 1e-3  # boundaries that were drawn apart overlap by less of the area than this


def districts_in(districts: Any, points: Points) -> dict[str, Any]:
    """By name, the polygons that meet the window, in the plane of the points."""
    if isinstance(districts, Mapping) and "type" not in districts:
        named = {str(name): getattr(each, "geometry", each) for name, each in districts.items()}
        if not all(isinstance(each, shapely.Geometry) for each in named.values()):
            raise InputError("a dict of districts must hold shapely polygons or windows")
    else:
        areas = districts if isinstance(districts, Areas) else read_geometry(districts)
        named = dict(zip(areas.names, in_plane(areas, points), strict=True))
    parts = shapely.intersection(list(named.values()), points.window.geometry)
    if (area := shapely.area(parts)).sum() > (1 + _SLIVER) * shapely.union_all(parts).area:
        raise InputError("the districts overlap, so a point could be in two")
    if np.count_nonzero(area) < 2:
        raise InputError(
            f"two or more districts must meet the window, got {np.count_nonzero(area)}"
        )
    return {name: named[name] for name, size in zip(named, area, strict=True) if size}


def _natively(points: Points, shapes: np.ndarray, side: str) -> dict[str, Any]:
    counts = np.bincount(district_of(points.x, points.y, shapes) + 1, minlength=len(shapes) + 1)
    return pearson(
        counts[1:], shapely.area(shapely.intersection(shapes, points.window.geometry)), side
    )


def _in_r(points: Points, shapes: np.ndarray, side: str) -> dict[str, Any]:
    tiles = [Window.from_shapes(shape & points.window.geometry).for_r() for shape in shapes]
    return tile_test_in_r("district_test", points, side, tiles=tiles)


# spatstat rounds polygons as it clips them, so "auto" stays native.
DISTRICT_TEST = Method("district_test", native_engine(_natively), spatstat_engine(_in_r))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DistrictTest(TileTest):
    """The `counts` and `areas` of `districts`, with Pearson's `statistic`, `df` and `p_value`."""

    districts: dict[str, Any]
    points: Points
    tiles = "districts"

    def _names(self) -> pd.DataFrame:
        return pd.DataFrame({"district": list(self.districts)})

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the intensity in each district."""
        names = list(self.districts)
        shapes = shapely.intersection(list(self.districts.values()), self.points.window.geometry)
        areas = Areas(shapes, names, self.points.crs, pd.DataFrame({"name": names}))
        classes = min(len(names), 5)
        return by_district(self.points, areas).plot(ax=ax, classes=classes, engine="native")


@DISTRICT_TEST
def district_test(
    points: Points, districts: Any, *, alternative: str = "two.sided", engine: str = "auto"
) -> DistrictTest:
    """`quadrat_test` with polygons as its quadrats.

    Parameters
    ----------
    points, alternative, engine
        As for `quadrat_test`.
    districts : path, GeoDataFrame or dict
        As for `by_district`, or polygons by name in the plane of the points. They must not
        overlap, and only their parts in the window count.

    Examples
    --------
    >>> import shapely, pykit as pk
    >>> halves = {"west": shapely.box(0, 0, 0.5, 1), "east": shapely.box(0.5, 0, 1, 1)}
    >>> test = pk.district_test(pk.poisson_points(lambda x, y: 500 * x, seed=1), halves)
    >>> test.df, test.p_value < 0.001
    (1, True)
    """
    points = unweighted(as_points(points), "district_test", at_least=1)
    shapes = districts_in(districts, points)
    one_of("alternative", alternative, SIDES)
    polygons = np.array(list(shapes.values()))
    if (district_of(points.x, points.y, polygons) < 0).all():
        raise InputError("no point lies in any of the districts")
    found, ran = DISTRICT_TEST.run(engine, points, polygons, alternative)
    test = DistrictTest(
        **ran.record(alternative=alternative), **found, districts=shapes, points=points
    )
    test.warn_of(len(points))
    return test
