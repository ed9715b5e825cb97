"""sf's tables and geometry columns as GeoPandas', and the reverse. R needs no sf for this."""

from __future__ import annotations

import importlib.util
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.values.tree import NA_INTEGER, NA_REAL, RValue, named_list, numbers, texts
from pykit.bridge.values.vectors import as_floats
from pykit.core.errors import InputError

_KINDS = {
    kind.upper(): kind
    for simple in ("Point", "LineString", "Polygon")
    for kind in (simple, f"Multi{simple}", "GeometryCollection")
}


def shapes_from_r(column: RValue) -> Any:
    """A GeometryArray; or None without GeoPandas, or for curves and measures, which it lacks."""
    if not importlib.util.find_spec("geopandas") or not all(map(_is_simple, column.values)):
        return None
    from geopandas.array import from_shapely

    crs = column.attributes["crs"].parts() if "crs" in column.attributes else {}
    wkt = crs["wkt"].values[0] if "wkt" in crs else None
    return from_shapely([_shape(item) for item in column.values], crs=wkt)


def as_series(shapes: Any) -> pd.Series:
    from geopandas import GeoSeries

    return GeoSeries(shapes)


def as_geo_frame(frame: pd.DataFrame, value: RValue) -> pd.DataFrame:
    (name,) = value.attribute("sf_column") or [None]
    if name not in frame or frame[name].dtype.name != "geometry":
        return frame
    from geopandas import GeoDataFrame

    return GeoDataFrame(frame, geometry=name)


def shapes_to_r(column: Any) -> RValue:
    """An sfc. sf has no missing geometry, so None becomes an empty collection."""
    import shapely

    shapes = np.array([shapely.GeometryCollection() if s is None else s for s in column], object)
    items = [_feature(shape) for shape in shapes]
    kinds = [item.classes[1] for item in items]
    crs = column.crs
    box = numbers(shapely.total_bounds(shapes) if len(shapes) else [NA_REAL] * 4)
    described = {"input": texts([crs and crs.to_string()]), "wkt": texts([crs and crs.to_wkt()])}
    attributes = {
        "precision": numbers(0),
        "bbox": box.having({"names": texts(["xmin", "ymin", "xmax", "ymax"])}).of_class("bbox"),
        "crs": named_list(described).of_class("crs"),
        "n_empty": numbers(shapely.is_empty(shapes).sum(), "integer"),
    }
    if len(set(kinds)) != 1:
        attributes["classes"] = texts(kinds)
    kind = kinds[0] if len(set(kinds)) == 1 else "GEOMETRY"
    return RValue("list", items, attributes).of_class(f"sfc_{kind}", "sfc")


def as_sf(frame: RValue, geometry: str) -> RValue:
    others = [name for name in frame.names or () if name != geometry]
    relations = numbers([NA_INTEGER] * len(others), "integer").having(
        {"names": texts(others), "levels": texts(["constant", "aggregate", "identity"])}
    )
    marked = frame.having({"sf_column": texts([geometry]), "agr": relations.of_class("factor")})
    return marked.of_class("sf", "data.frame")


def _is_simple(feature: RValue) -> bool:
    if len(feature.classes) != 3 or "M" in feature.classes[0] or feature.classes[1] not in _KINDS:
        return False
    return feature.classes[1] != "GEOMETRYCOLLECTION" or all(map(_is_simple, feature.values))


def _shape(feature: RValue) -> Any:
    import shapely.geometry

    def coordinates(value: RValue) -> list[Any]:
        if value.type == "list":
            return [coordinates(item) for item in value.values]
        array = as_floats(value).reshape(value.shape, order="F")
        return [] if np.isnan(array).all() else array.tolist()

    kind = _KINDS[feature.classes[1]]
    if kind == "GeometryCollection":
        return shapely.GeometryCollection([_shape(item) for item in feature.values])
    return shapely.geometry.shape({"type": kind, "coordinates": coordinates(feature)})


def _feature(shape: Any) -> RValue:
    import shapely

    def coordinates(part: Any) -> RValue:
        if part.geom_type == "Polygon":
            return RValue("list", [coordinates(ring) for ring in shapely.get_rings(part)])
        if part.geom_type in ("MultiLineString", "MultiPolygon"):
            return RValue("list", [coordinates(item) for item in part.geoms])
        if part.geom_type == "GeometryCollection":
            return RValue("list", [_feature(item) for item in part.geoms])
        array = shapely.get_coordinates(part, include_z=shape.has_z)
        if part.geom_type == "Point":
            return numbers(array[0] if len(array) else [NA_REAL] * 2)
        return numbers(array)

    if shapely.has_m(shape):
        raise InputError("geometry with measures (M) cannot go to R; use shapely.force_2d")
    kind = "LINESTRING" if shape.geom_type == "LinearRing" else shape.geom_type.upper()
    return coordinates(shape).of_class("XYZ" if shape.has_z else "XY", kind, "sfg")
