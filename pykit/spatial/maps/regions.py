"""Polygons with a row of figures each."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.extras import import_extra
from pykit.core.result import Printable
from pykit.io.geometry import Areas
from pykit.spatial.geometry.projection import Projection, can_be_degrees
from pykit.spatial.geometry.window_sources import reprojected
from pykit.spatial.maps.export import write_features

if TYPE_CHECKING:
    import geopandas
    import pyproj


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Regions(Printable):
    """`shapes` holds a shapely polygon, in the plane of `crs`, for each row of `table`."""

    table: pd.DataFrame
    shapes: np.ndarray
    crs: pyproj.CRS | None
    projection: Projection | None

    def __len__(self) -> int:
        return len(self.shapes)

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def summary(self) -> pd.DataFrame:
        numbers = self.table.select_dtypes(float)
        return self.table.assign(**{name: numbers[name].map("{:.7g}".format) for name in numbers})

    def to_geopandas(self) -> geopandas.GeoDataFrame:
        """The table with its polygons and their CRS."""
        module = import_extra("geopandas", "geo", "making a GeoDataFrame")
        return module.GeoDataFrame(self.to_frame(), geometry=self.shapes.copy(), crs=self.crs)

    def to_geojson(self, path: str | Path) -> None:
        """Write the polygons and their figures, in WGS 84."""
        write_features(self.shapes, self.table, self.crs, path)


def in_plane(areas: Areas, source: Any) -> np.ndarray:
    """The polygons in the coordinates of `source`. Bare ones are degrees if its points were."""
    crs = areas.crs
    if crs is None and source.projection and can_be_degrees(*shapely.total_bounds(areas.shapes)):
        crs = source.crs.geodetic_crs
    return reprojected(areas.shapes, crs, source.crs)
