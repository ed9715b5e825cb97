"""Surfaces and polygons as files for a GIS.

Files are built in memory, because GDAL may only log a failure to write, as on a full disk.
"""

from __future__ import annotations

import io
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.extras import import_extra
from pykit.core.notices import warn
from pykit.io.geometry import to_crs
from pykit.report.folders import whole_file
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.window_sources import moved_vertices

if TYPE_CHECKING:
    import pyproj


def write_geotiff(
    values: np.ndarray, grid: Grid, name: str, crs: pyproj.CRS | None, path: str | Path
) -> None:
    rasterio = import_extra("rasterio", "geo", "writing GeoTIFF")
    with rasterio.MemoryFile() as memory:
        with memory.open(
            driver="GTiff",
            height=grid.shape[0],
            width=grid.shape[1],
            count=1,
            dtype="float64",
            nodata=np.nan,
            compress="deflate",
            crs=None if crs is None else crs.to_wkt(),
            transform=rasterio.Affine(grid.dx, 0, grid.xmin, 0, -grid.dy, grid.bounds[3]),
        ) as raster:
            raster.write(values[::-1], 1)
            raster.set_band_description(1, name)
        with whole_file(path) as draft:
            draft.write_bytes(memory.read())


def write_features(
    shapes: np.ndarray, table: pd.DataFrame, crs: pyproj.CRS | None, path: str | Path
) -> None:
    """Write polygons in the plane of `crs` as RFC 7946 GeoJSON, each with its row of `table`."""
    from pyogrio import raw

    options: dict[str, Any] = {"COORDINATE_PRECISION": 9, "WRITE_NAME": "NO", "RFC7946": "YES"}
    if crs is None or crs.geodetic_crs is None:
        warn(f"GeoJSON is WGS 84, but with no CRS {Path(path).name} holds the plane's own x and y")
        options["RFC7946"] = "NO"  # which would cut the plane at x = 180
    else:
        shapes = moved_vertices(shapes, crs, to_crs("EPSG:4326"))
        if (lost := ~np.isfinite(shapely.bounds(shapes)).all(axis=1)).any():
            warn(f"{lost.sum():,} polygon(s) reach off the globe and are written without geometry")
            shapes[lost] = None
    known, content = table.replace([np.inf, -np.inf], np.nan), io.BytesIO()
    outlines = shapely.to_wkb(shapely.orient_polygons(shapes))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        raw.write(
            content,
            outlines,
            [known[name].to_numpy() for name in known],
            list(known),
            driver="GeoJSON",
            geometry_type="Unknown",
            layer_options=options,
            crs="EPSG:4326" if options["RFC7946"] == "YES" else None,
        )
    with whole_file(path) as draft:
        draft.write_bytes(content.getbuffer())
