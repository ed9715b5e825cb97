"""Surfaces and polygons as files for a GIS.

GDAL builds its files in memory, because it may only log a failure to write, as on a full disk.
"""

from __future__ import annotations

import io
import json
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from pykit.core.extras import import_extra
from pykit.core.notices import warn
from pykit.io.geometry import to_crs
from pykit.report.folders import whole_file
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.window_sources import moved_vertices

if TYPE_CHECKING:
    import pyproj

_DECIMALS = 9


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
    if crs is None or crs.geodetic_crs is None:
        warn(f"GeoJSON is WGS 84, but with no CRS {Path(path).name} holds the plane's own x and y")
    else:
        shapes = moved_vertices(shapes, crs, to_crs("EPSG:4326"))
        bounds = shapely.bounds(shapes)
        if (lost := ~np.isfinite(bounds).all(axis=1)).any():
            warn(f"{lost.sum():,} polygon(s) reach off the globe and are written without geometry")
            shapes[lost] = None
        west, _, east, _ = np.where(lost[:, None], 0, bounds).T
        if (crossing := (west < -180) | (east > 180) | (east - west > 180)).any():
            shapes[crossing] = _cut_at_date_line(shapes[crossing])
    pairs = (_joined(f"{json.dumps(str(name))}:", _as_json(table[name])) for name in table)
    features = _joined(
        '{"type":"Feature","properties":{',
        pc.binary_join_element_wise(*pairs, _text(",")),
        '},"geometry":',
        _geometries(shapes),
        "}",
    )
    with whole_file(path) as draft, draft.open("wb") as file:
        file.write(b'{"type":"FeatureCollection","features":[\n')
        file.write(_listed(features, np.array([0, len(features)]), ",\n")[0].as_buffer())
        file.write(b"\n]}\n")


def _cut_at_date_line(shapes: np.ndarray) -> np.ndarray:
    """As GDAL cuts them for RFC 7946. It is too slow a writer to be given the others."""
    from pyogrio import raw

    content, options = io.BytesIO(), {"COORDINATE_PRECISION": _DECIMALS, "RFC7946": "YES"}
    layer = {"geometry_type": "Unknown", "crs": "EPSG:4326", "layer_options": options}
    raw.write(content, shapely.to_wkb(shapes), [], [], driver="GeoJSON", **layer)
    return shapely.from_wkb(raw.read(content.getvalue())[2])


def _geometries(shapes: np.ndarray) -> pa.Array:
    """The text of each. Arrow writes polygons, at a fraction of GEOS's time."""
    shapes = shapely.orient_polygons(shapes)
    plain = shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON
    plain &= shapely.get_num_interior_rings(shapes) == 0
    corners = shapely.get_coordinates(shapes[plain]).round(_DECIMALS)
    x, y = (pa.array(axis).cast(pa.large_string()) for axis in corners.T)
    edges = np.append(0, np.cumsum(shapely.get_num_coordinates(shapes[plain])))
    rings = _listed(_joined("[", x, ",", y, "]"), edges, ",")
    others = shapely.transform(shapes[~plain], lambda corners: corners.round(_DECIMALS))
    texts = [
        _joined('{"type":"Polygon","coordinates":[[', rings, "]]}"),
        pa.array(shapely.to_geojson(others), pa.large_string()).fill_null("null"),
    ]
    return pa.concat_arrays(texts).take(np.argsort(np.argsort(~plain, kind="stable")))


def _as_json(column: pd.Series) -> pa.Array:
    if column.dtype.kind not in "biuf":
        words = (json.dumps(word, ensure_ascii=False) for word in column.astype("str").fillna(""))
        return pa.array(list(words), pa.large_string(), column.isna().to_numpy()).fill_null("null")
    texts = pa.array(column.replace([np.inf, -np.inf], np.nan)).cast(pa.large_string())
    if column.dtype.kind == "f":  # a GIS would take 2 for a whole number's column
        texts = pc.replace_substring_regex(texts, r"^(-?\d+)$", r"\1.0")
    return texts.fill_null("null")


def _text(words: str) -> pa.Scalar:
    return pa.scalar(words, pa.large_string())


def _joined(*parts: str | pa.Array) -> pa.Array:
    texts = (_text(part) if isinstance(part, str) else part for part in parts)
    return pc.binary_join_element_wise(*texts, _text(""))


def _listed(texts: pa.Array, edges: np.ndarray, between: str) -> pa.Array:
    return pc.binary_join(pa.LargeListArray.from_arrays(edges, texts), _text(between))
