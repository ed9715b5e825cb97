"""Windows from what users give: bounds, shapes, frames and files, in any CRS."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from pykit.core.errors import InputError
from pykit.io.geometry import Areas, read_geometry
from pykit.spatial.geometry.projection import Projection
from pykit.spatial.geometry.window import Window

if TYPE_CHECKING:
    import pyproj

# Projected, an edge of this many degrees bends by under a centimetre.
_LONGEST_EDGE, _BEND = 0.005, 0.01
_METRES_A_DEGREE = 111_000


def is_box(window: Any) -> bool:
    listed = isinstance(window, tuple | list | np.ndarray)
    return listed and not any(isinstance(item, shapely.Geometry) for item in window)


def read_areas(source: Any, crs: pyproj.CRS | None, encoding: str | None = None) -> Areas:
    """Polygons for points in `crs`. A file that states no CRS takes that one if it needs to."""
    try:
        degrees = crs if crs is not None and crs.is_geographic else None
        return read_geometry(source, crs=degrees, encoding=encoding)
    except InputError:
        if crs is None:
            raise
        return read_geometry(source, crs=crs, encoding=encoding)


def shapes_of(window: Any, crs: pyproj.CRS | None = None) -> tuple[Any, pyproj.CRS | None]:
    """The shapely geometries of a window for points in `crs`, and their CRS if they have one."""
    if isinstance(window, str | os.PathLike | dict) or hasattr(window, "geometry"):
        window = read_areas(window, crs)
    if hasattr(window, "shapes"):
        return window.shapes, window.crs
    if not np.all(shapely.is_geometry(window)):
        raise InputError(
            "window must be (xmin, ymin, xmax, ymax), a shapely polygon, a GeoDataFrame or a "
            f"path, got {type(window).__name__}"
        )
    return window, None


def reprojected(shapes: Any, source: pyproj.CRS | None, target: pyproj.CRS | None) -> Any:
    """`shapes` in the CRS `target`, their long edges bending; unchanged if a CRS is unknown."""
    if source is None or target is None or source.equals(target, ignore_axis_order=True):
        return shapes
    longest = _LONGEST_EDGE
    if not source.is_geographic:
        longest *= _METRES_A_DEGREE / source.axis_info[0].unit_conversion_factor
    return moved_vertices(shapely.segmentize(shapes, longest), source, target)


def moved_vertices(shapes: Any, source: pyproj.CRS, target: pyproj.CRS) -> Any:
    """Longitudes run on past 180° where a polygon would otherwise span the globe."""
    import pyproj

    transformer = pyproj.Transformer.from_crs(source, target, always_xy=True)

    def move(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = transformer.transform(x, y)
        if target.is_geographic and not source.is_geographic and np.isfinite(x).all() and len(x):
            x = x % 360 if np.ptp(x % 360) < 180 < np.ptp(x) else x
        return x, y

    return shapely.transform(shapes, move, interleaved=False)


def in_metres(region: Window, plane: Projection) -> Window:
    """A window in degrees, projected. A box becomes the rectangle that holds it."""
    curved = shapely.segmentize(region.geometry, _LONGEST_EDGE)
    shape = shapely.transform(curved, plane.to_metres, interleaved=False)
    if region.is_rectangle:
        return Window.rectangle(np.add(shape.bounds, [-_BEND, -_BEND, _BEND, _BEND]))
    return Window.from_shapes(shape)
