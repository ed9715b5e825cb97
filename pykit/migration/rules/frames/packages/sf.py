"""The package sf, as GeoPandas."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Syntax, word
from pykit.migration.rules.frames.arguments import is_whole_value, passes, unless
from pykit.migration.rules.frames.columns import held
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule
from pykit.migration.translate.names import base, pd
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import value

_PREDICATES = ("intersects", "within", "contains", "touches", "overlaps", "crosses", "covers")
kinds.CLASSES_MADE |= dict.fromkeys(("read_features", "point_features"), ("sf", "data.frame"))


def _has_shapes(x: Any) -> bool:
    return type(value(x)).__name__ in ("GeoDataFrame", "GeoSeries")


def _is_system(crs: Code) -> bool:
    return kinds.is_scalar(crs) or type(value(crs)).__name__ == "CRS"


def _planar(x: Code) -> Code:
    if not _has_shapes(x):
        raise NoRule("its rule does not cover values of this kind")
    if value(x).crs is not None and value(x).crs.is_geographic:
        raise NoRule("sf works on degrees on the sphere, and GeoPandas does not")
    return base.planar(x)


def _reshaped(x: Code, shapes: Code) -> Code:
    return base.with_shapes(x, shapes) if kinds.is_frame(x) else shapes


passes("sf::st_read", "read_features", "dsn layer", idle="quiet")
passes("sf::st_as_sf", "point_features", "x * coords crs remove", when=kinds.is_data_frame)


@rule("sf::read_sf")
def read_sf(dsn: Code, layer: Code | None = None) -> Code:
    return base.read_features(dsn, layer=layer, check_names=False)


@rule("sf::st_crs")
def crs(x: Code) -> Code | None:
    """Only as an argument: R's own object has other parts."""
    return x.crs if _has_shapes(x) and not is_whole_value("st_crs") else None


@rule("sf::st_transform")
def transform(x: Code, crs: Code) -> Code | None:
    return x.to_crs(crs) if _has_shapes(x) and _is_system(crs) else None


@rule("sf::st_set_crs", "sf::st_crs<-")
def set_crs(x: Code, value: Code) -> Code | None:
    return x.set_crs(value, allow_override=True) if _has_shapes(x) and _is_system(value) else None


@rule("sf::st_geometry")
def geometry(obj: Code) -> Code | None:
    return obj.geometry if _has_shapes(obj) else None


@rule("sf::st_drop_geometry")
def drop_geometry(x: Code) -> Code | None:
    if not (_has_shapes(x) and kinds.is_frame(x)):
        return None
    return kinds.of_classes(x.drop(columns=value(x).geometry.name), ("data.frame",))


@rule("sf::st_coordinates")
def coordinates(x: Code) -> Code | None:
    if not (_has_shapes(x) and set(value(x).geom_type) == {"Point"}):
        return None
    x = held(x)
    return kinds.of_classes(pd.DataFrame({"X": x.geometry.x, "Y": x.geometry.y}), ())


@rule("sf::st_area")
def area(x: Code) -> Code:
    return _planar(x).area


@rule("sf::st_centroid")
def centroid(x: Code) -> Code:
    return _reshaped(x, _planar(x).centroid)


@rule("sf::st_buffer")
def buffer(x: Code, dist: Code, nQuadSegs: Code | int = 30) -> Code | None:
    return _reshaped(x, _planar(x).buffer(dist, nQuadSegs)) if kinds.is_number(dist) else None


@rule("sf::st_join")
def join(x: Code, y: Code, join: Syntax | None = None, *, left: Code | None = None) -> Code | None:
    _planar(x), _planar(y)
    predicate = (word(join) or "" if join else "intersects").removeprefix("st_")
    if predicate not in _PREDICATES or not kinds.is_frame(x):
        return None
    return base.join_features(x, y, predicate=unless(predicate, "intersects"), left=left)
