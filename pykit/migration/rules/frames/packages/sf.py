"""The package sf, as GeoPandas."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Syntax, is_call, word
from pykit.migration.rules.base.parts.taking import subset
from pykit.migration.rules.frames.columns import held
from pykit.migration.rules.shared.arguments import is_whole_value, unless
from pykit.migration.rules.shared.calls import SyntaxPairs, by_rules
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, code
from pykit.migration.translate.names import base, pd
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import translate, value

_PREDICATES = ("intersects", "within", "contains", "touches", "overlaps", "crosses", "covers")
kinds.CLASSES_MADE |= dict.fromkeys(("read_features", "point_features"), ("sf", "data.frame"))


def has_shapes(x: Any) -> bool:
    return type(value(x)).__name__ in ("GeoDataFrame", "GeoSeries")


def _is_system(crs: Code) -> bool:
    return kinds.is_scalar(crs) or type(value(crs)).__name__ == "CRS"


def _planar(x: Code) -> Code:
    if not has_shapes(x):
        raise NoRule("its rule does not cover values of this kind")
    if value(x).crs is not None and value(x).crs.is_geographic:
        raise NoRule("sf works on degrees on the sphere, and GeoPandas does not")
    return base.planar(x)


def _reshaped(x: Code, change: Callable[[Code], Code]) -> Code:
    if not kinds.is_frame(x):
        return change(_planar(x))
    x = held(x)
    return base.with_shapes(x, change(_planar(x)))


twin("sf::st_read", "read_features", "dsn layer * quiet=*")
twin("sf::st_as_sf", "point_features", "x * coords crs remove", applies=kinds.is_data_frame)


@rule("sf::read_sf")
def read_sf(dsn: Code, layer: Code | None = None) -> Code:
    return base.read_features(dsn, layer=layer, check_names=False)


@rule("sf::st_crs")
def crs(x: Code) -> Code | None:
    """Only as an argument: R's own object has other parts."""
    return x.crs if has_shapes(x) and not is_whole_value("st_crs") else None


@rule("sf::st_transform")
def transform(x: Code, crs: Code) -> Code | None:
    return x.to_crs(crs) if has_shapes(x) and _is_system(crs) else None


@rule("sf::st_set_crs", "sf::st_crs<-")
def set_crs(x: Code, value: Code) -> Code | None:
    return x.set_crs(value, allow_override=True) if has_shapes(x) and _is_system(value) else None


@rule("sf::st_geometry")
def geometry(obj: Code) -> Code | None:
    return obj.geometry if has_shapes(obj) else None


@rule("sf::st_drop_geometry")
def drop_geometry(x: Code) -> Code | None:
    if not (has_shapes(x) and kinds.is_frame(x)):
        return None
    return kinds.of_classes(x.drop(columns=value(x).geometry.name), ("data.frame",))


@rule("sf::st_coordinates")
def coordinates(x: Code) -> Code | None:
    if not (has_shapes(x) and set(value(x).geom_type) == {"Point"}):
        return None
    x = held(x)
    return kinds.of_classes(pd.DataFrame({"X": x.geometry.x, "Y": x.geometry.y}), ())


@rule("sf::st_centroid")
def centroid(x: Code) -> Code:
    return _reshaped(x, lambda shapes: shapes.centroid)


@rule("sf::st_buffer")
def buffer(x: Code, dist: Code, nQuadSegs: Code | int = 30) -> Code | None:
    return (
        _reshaped(x, lambda shapes: shapes.buffer(dist, nQuadSegs))
        if kinds.is_number(dist)
        else None
    )


def _relation_in(function: Syntax | None) -> Code | None:
    name = (getattr(function, "name", None) or "" if function else "intersects").removeprefix("st_")
    if name not in _PREDICATES:
        raise NoRule(f"st_{name} is not among the predicates that it knows")
    return unless(name, "intersects")


def _pair(x: Code, y: Code) -> bool:
    return has_shapes(x) and has_shapes(y)


@rule("sf::st_join")
def join(x: Code, y: Code, join: Syntax | None = None, *, left: Code | None = None) -> Code | None:
    if not (_pair(x, y) and kinds.is_frame(x) and kinds.is_frame(y)):
        return None
    return base.join_features(x, y, predicate=_relation_in(join), left=left)


@rule("sf::st_filter")
def filter_(x: Code, y: Code, *, _predicate: Syntax | None = None) -> Code | None:
    if not _pair(x, y):
        return None
    return base.filter_features(x, y, predicate=_relation_in(_predicate)).reset_index(drop=True)


def _relation(name: str) -> Callable[..., Code | None]:
    def translated(x: Code, y: Code | None = None, sparse: Code | None = None) -> Code | None:
        y = x if y is None else y
        how = {"predicate": unless(name, "intersects"), "sparse": unless(sparse, True)}
        return base.related(x, y, **how) if _pair(x, y) else None

    return translated


for _name in _PREDICATES:
    rule(f"sf::st_{_name}")(_relation(_name))


@rule("sf::st_distance")
def distance(x: Code, y: Code | None = None) -> Code | None:
    y = x if y is None else y
    if _pair(x, y) and set(value(x).geom_type) | set(value(y).geom_type) == {"Point"}:
        return base.feature_distances(x, y)
    return base.feature_distances(_planar(x), _planar(y))


@rule("sf::st_nearest_feature")
def nearest(x: Code, y: Code) -> Code | None:
    return None if (found := distance(x, y)) is None else found.argmin(axis=1) + 1


def _of_shapes(name: str, build: Callable[[Code], Any]) -> None:
    rule(f"sf::{name}")(lambda x: build(x) if has_shapes(x) else None)


_of_shapes("st_area", base.areas)
_of_shapes("st_union", base.union_of)
_of_shapes("st_bbox", lambda x: pd.Series(x.total_bounds, ["xmin", "ymin", "xmax", "ymax"]))
_of_shapes("st_is_longlat", lambda x: x.crs.is_geographic)
_of_shapes("st_is_empty", lambda x: x.is_empty.to_numpy())
_of_shapes("st_is_valid", lambda x: _planar(x).is_valid.to_numpy())
_of_shapes("st_convex_hull", lambda x: _reshaped(x, lambda shapes: shapes.convex_hull))
_of_shapes("st_boundary", lambda x: _reshaped(x, lambda shapes: shapes.boundary))


@rule("base::$", first=True)
def epsg(x: Syntax, name: Syntax) -> Code | None:
    return translate(x).to_epsg() if is_call(x, "st_crs") and word(name) == "epsg" else None


@rule("base::[", first=True)
def part(x: Code, *indices: Code | None) -> Code | None:
    """Shapes choose the rows that they meet, and stay with whichever columns are chosen."""
    if not (has_shapes(x) and kinds.is_frame(x)):
        return None
    rows, columns = (None, *indices)[-2:]
    if has_shapes(rows):
        x = base.filter_features(x, rows)
    elif rows is not None:
        x = subset(x, rows, None, drop=code(False))
    return x if columns is None else _with_shapes(subset(x := held(x), columns), x)


def _with_shapes(made: Any, x: Code) -> Code:
    classes = kinds.r_classes(x) or ("sf", "data.frame")
    return kinds.of_classes(base.keeping_shapes(made, x), classes)


def _sticking(name: str) -> None:
    """The shapes come last in whatever is made of a table's columns."""

    def translated(x: Code, dots: SyntaxPairs) -> Code | None:
        if not (has_shapes(x) and kinds.is_frame(x)):
            return None
        x = held(x)
        plain = kinds.of_classes(pd.DataFrame(x), ("data.frame",))
        return _with_shapes(by_rules(name, plain, dots=dots), x)

    rule(name, first=True)(translated)


for _name in ("select", "transmute", "left_join", "inner_join"):
    _sticking(f"dplyr::{_name}")
