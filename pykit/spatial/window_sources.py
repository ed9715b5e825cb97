"""Windows from what users give: bounds, shapes, frames and files, in any CRS."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from pykit.errors import InputError
from pykit.spatial.projection import Projection
from pykit.spatial.window import Window

if TYPE_CHECKING:
    import pyproj

# Projected, an edge of this many degrees bends by under a centimetre.
_LONGEST_EDGE, _BEND = 0.005, 0.01


def is_box(window: Any) -> bool:
    listed = isinstance(window, tuple | list | np.ndarray)
    return listed and not any(isinstance(item, shapely.Geometry) for item in window)


def shapes_of(window: Any) -> tuple[Any, pyproj.CRS | None]:
    """The shapely geometries of a window, and their CRS if it has one."""
    if isinstance(window, str | os.PathLike) or hasattr(window, "geometry"):
        from pykit.io.geometry import read_geometry

        window = read_geometry(window)
    if hasattr(window, "shapes"):
        return window.shapes, window.crs
    if not np.all(shapely.is_geometry(window)):
        raise InputError(
            "window must be (xmin, ymin, xmax, ymax), a shapely polygon, a GeoDataFrame or a "
            f"path, got {type(window).__name__}"
        )
    return window, None


def reprojected(shapes: Any, source: pyproj.CRS | None, target: pyproj.CRS | None) -> Any:
    """`shapes` in the CRS `target`; unchanged if either CRS is unknown."""
    if source is None or target is None or source.equals(target, ignore_axis_order=True):
        return shapes
    import pyproj

    if source.is_geographic:
        shapes = shapely.segmentize(shapes, _LONGEST_EDGE)
    move = pyproj.Transformer.from_crs(source, target, always_xy=True).transform
    return shapely.transform(shapes, move, interleaved=False)


def in_metres(region: Window, plane: Projection) -> Window:
    """A window in degrees, projected. A box becomes the rectangle that holds it."""
    curved = shapely.segmentize(region.geometry, _LONGEST_EDGE)
    shape = shapely.transform(curved, plane.to_metres, interleaved=False)
    if region.is_rectangle:
        return Window.rectangle(np.add(shape.bounds, [-_BEND, -_BEND, _BEND, _BEND]))
    return Window.from_shapes(shape)
