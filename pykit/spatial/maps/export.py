"""Surfaces and polygons as files for a GIS. No datum is ever shifted."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.errors import InputError
from pykit.core.extras import import_extra
from pykit.core.notices import warn
from pykit.report.folders import whole_file
from pykit.spatial.geometry.window_sources import moved_vertices

if TYPE_CHECKING:
    import pyproj

    from pykit.spatial.maps.levels.result import Grading
    from pykit.spatial.maps.surface import Surface

MAX_FEATURES = 1_500_000
_DECIMALS_OF_A_DEGREE = 9  # a tenth of a millimetre


def to_geojson(surface: Surface, path: str | Path, *, grading: Grading | None = None) -> None:
    """Write each cell that has a value as a polygon, with its `value` and, if graded, `level`.

    Coordinates are degrees in the datum of the input, which the file names unless it is WGS 84.
    Without a CRS they are the plane's own.
    """
    grid = surface.grid
    row, column = np.nonzero(~np.isnan(surface.values))
    if len(row) > MAX_FEATURES:
        raise InputError(
            f"{len(row):,} cells are above GeoJSON's limit of {MAX_FEATURES:,}; "
            "use to_geotiff, or larger cells"
        )
    sides = np.array([[0], [1]])
    x, y = grid.xmin + grid.dx * (column + sides), grid.ymin + grid.dy * (row + sides)
    table = pd.DataFrame({"value": surface.values[row, column]})
    if grading is not None:
        table["level"] = grading.level(table["value"])
    write_features(shapely.box(x[0], y[0], x[1], y[1]), table, surface.crs, path)


def to_geotiff(surface: Surface, path: str | Path) -> None:
    """Write the values, unresampled, as one band of doubles in the surface's own CRS."""
    rasterio = import_extra("rasterio", "geo", "writing GeoTIFF")
    grid = surface.grid
    # Built in memory, because GDAL may only log a failure to write, as on a full disk.
    with rasterio.MemoryFile() as memory:
        with memory.open(
            driver="GTiff",
            height=grid.shape[0],
            width=grid.shape[1],
            count=1,
            dtype="float64",
            nodata=np.nan,
            compress="deflate",
            crs=None if surface.crs is None else surface.crs.to_wkt(),
            transform=rasterio.Affine(grid.dx, 0, grid.xmin, 0, -grid.dy, grid.bounds[3]),
        ) as raster:
            raster.write(surface.values[::-1], 1)
            raster.set_band_description(1, surface.name)
        with whole_file(path) as draft:
            draft.write_bytes(memory.read())


def write_features(
    shapes: np.ndarray, table: pd.DataFrame, crs: pyproj.CRS | None, path: str | Path
) -> None:
    """Write polygons in the plane of `crs` as GeoJSON, each with its row of `table`."""
    head: dict[str, Any] = {"type": "FeatureCollection"}
    if crs is not None and (datum := crs.geodetic_crs) is not None:
        shapes = shapely.transform(
            moved_vertices(shapes, crs, datum), lambda degrees: degrees.round(_DECIMALS_OF_A_DEGREE)
        )
        if (lost := ~np.isfinite(shapely.bounds(shapes)).all(axis=1)).any():
            warn(f"{lost.sum():,} polygon(s) reach off the globe and are written without geometry")
            shapes[lost] = None
        if not datum.equals("EPSG:4326", ignore_axis_order=True):
            code = datum.to_epsg()
            name = f"urn:ogc:def:crs:EPSG::{code}" if code else datum.to_wkt()
            head["crs"] = {"type": "name", "properties": {"name": name}}
    known = table.replace([np.inf, -np.inf], np.nan)
    records = known.astype(object).where(known.notna(), None).to_dict("records")
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
    outlines = shapely.to_geojson(shapely.orient_polygons(shapes))
    features = ",\n".join(
        f'{{"type":"Feature","properties":{encode(record)},"geometry":{outline or "null"}}}'
        for record, outline in zip(records, outlines, strict=True)
    )
    with whole_file(path) as draft:
        draft.write_text(f'{encode(head)[:-1]},"features":[\n{features}\n]}}\n', encoding="utf-8")
