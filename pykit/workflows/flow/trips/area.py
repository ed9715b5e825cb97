"""The study area and its districts."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.io.geometry import read_geometry
from pykit.spatial.geometry.projection import Projection, can_be_degrees
from pykit.spatial.maps.districts import district_of
from pykit.workflows.flow.settings import numbers

OUTSIDE = -1
MAX_DISTRICTS = 30_000

_LONGEST_EDGE = 0.002  # degrees; so short an edge is straight in metres to a millimetre
_BOX = re.compile(r"[-+\d. ]+(,[-+\d. ]+)+")


@dataclass(frozen=True)
class Area:
    """Polygons in longitude and latitude. A box has no `names`, and so no districts."""

    shapes: np.ndarray
    names: list[str]

    @classmethod
    def read(cls, source: Any, crs: Any, encoding: str | None = None) -> Area:
        if _is_box(source):
            box = numbers("area", source)
            if len(box) != 4 or box[0] >= box[2] or box[1] >= box[3] or not can_be_degrees(*box):
                raise InputError(f"area must be WEST,SOUTH,EAST,NORTH in degrees, got {source!r}")
            return cls(np.array([shapely.box(*box)]), [])
        areas = read_geometry(source, crs=crs, encoding=encoding)
        if len(areas) > MAX_DISTRICTS:
            raise InputError(f"area has over {MAX_DISTRICTS:,} polygons; merge some of them")
        shapes = areas.shapes
        if areas.crs is not None and not areas.crs.is_geographic:
            import pyproj

            move = pyproj.Transformer.from_crs(areas.crs, "EPSG:4326", always_xy=True).transform
            shapes = shapely.transform(shapes, move, interleaved=False)
        if not can_be_degrees(*shapely.total_bounds(shapes)):
            raise InputError(
                f"area is not in longitude and latitude; name its CRS with {option('crs')}"
            )
        return cls(shapes, areas.names)

    def projection(self) -> Projection:
        bounds = shapely.total_bounds(self.shapes)
        return Projection(float(bounds[::2].mean()), float(bounds[1::2].mean()))

    def in_metres(self, projection: Projection) -> np.ndarray:
        curved = shapely.segmentize(self.shapes, _LONGEST_EDGE)
        return shapely.transform(curved, projection.to_metres, interleaved=False)

    def district_of(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return district_of(lon, lat, self.shapes).astype(np.int16)

    def names_of(self, districts: np.ndarray) -> np.ndarray:
        """Each district's name; "" outside them all, and in a box."""
        return np.array([*self.names, ""], object)[districts]


def _is_box(source: Any) -> bool:
    if isinstance(source, str):
        return bool(_BOX.fullmatch(source))
    return isinstance(source, list | tuple | np.ndarray) and not shapely.is_geometry(source).any()
