"""The R classes for which pykit has a type of its own, both ways.

Those types stand above the bridge, so they are reached by their public names, when they are met.
"""

from __future__ import annotations

import dataclasses
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import pykit
from pykit.bridge.values.tree import ATOMIC, NA_INTEGER, RValue, named_list, numbers, texts
from pykit.bridge.values.vectors import as_floats, vector_from_r, vector_to_r
from pykit.core.errors import InputError

# The types are immutable, so one that came from R goes back as it came: with its labels, units
# and call, for which pykit has no place.
_origins: dict[int, RValue] = {}
_FROM_R: dict[str, Any] = {"engine": "r", "versions": {}}


def from_r(value: RValue) -> Any:
    """pykit's type for this value, or None if there is none that holds its data."""
    convert = _FROM.get(value.classes[-1] if value.classes else "")
    if value.type == "omitted" or convert is None:
        return None
    try:
        result = convert(value)
    except (InputError, KeyError, TypeError, ValueError):  # it only bears the class's name
        return None
    if result is not None:
        _origins[id(result)] = dataclasses.replace(value, handle=None, printed=None, estimates=None)
        weakref.finalize(result, _origins.pop, id(result))
    return result


def to_r(value: Any) -> RValue | None:
    if id(value) in _origins:
        return _origins[id(value)]
    for kind in type(value).__mro__:
        if kind.__module__.startswith("pykit.") and kind.__name__ in _TO:
            return _TO[kind.__name__](value)
    return None


def _floats(value: RValue) -> np.ndarray:
    return as_floats(value).reshape(value.shape, order="F")


def _integers(value: RValue) -> np.ndarray:
    return _floats(value).astype(np.int64)


def _text(value: RValue | None, default: str) -> str:
    return value.values[0] if value and value.type == "character" and value.values else default


def _frame_of(parts: dict[str, RValue]) -> Any:
    (xmin, xmax), (ymin, ymax) = _floats(parts["xrange"]), _floats(parts["yrange"])
    frame = pykit.Window.rectangle((xmin, ymin, xmax, ymax))
    if "units" not in parts or not (words := parts["units"].parts()):
        return frame
    unit = type(frame.unit)(*(words[name].values[0] for name in frame.unit._fields))
    return dataclasses.replace(frame, unit=unit)


def _window(value: RValue) -> Any:
    parts = value.parts()
    frame, kind = _frame_of(parts), _text(parts["type"], "")
    if kind != "polygonal":
        return frame if kind == "rectangle" else None
    rings = [
        np.column_stack([_floats(ring.parts()[axis]) for axis in "xy"])
        for ring in parts["bdry"].values
    ]
    # spatstat lays its grids over the frame, which may be larger than the polygon.
    return dataclasses.replace(frame, polygon=pykit.Window.from_rings(rings).polygon)


def _points(value: RValue) -> Any:
    parts = value.parts()
    window, x, y = _window(parts["window"]), _floats(parts["x"]), _floats(parts["y"])
    if window is None or not window.contains(x, y).all():
        return None
    points = pykit.Points(x, y, window=window, planar=True)
    if "marks" in parts and parts["marks"].type != "NULL":
        vars(points)["marks"] = _marks(parts["marks"])
    return points


def _marks(value: RValue) -> Any:
    if value.type in ATOMIC:
        return vector_from_r(value)
    if "data.frame" not in value.classes:
        raise TypeError("pykit has no place for these marks")
    return pd.DataFrame({name: _marks(column) for name, column in value.parts().items()})


def _surface(value: RValue) -> Any:
    parts = value.parts()
    if _text(parts["type"], "") not in ("real", "integer") or len(value.classes) > 1:
        return None
    values, window = _floats(parts["v"]), _frame_of(parts)
    grid = pykit.Grid.over(window.bounds, shape=values.shape)
    return pykit.Surface(
        values=values, grid=grid, window=window, name="value", settings={}, **_FROM_R
    )


def _distance(value: RValue) -> Any:
    metric = _text(value.attributes.get("method"), "precomputed")
    rows = int(value.attribute("Size")[0])
    index = _index(value.attributes.get("Labels"))
    return pykit.Distance(
        values=_floats(value), rows=rows, index=index, settings={"metric": metric}, **_FROM_R
    )


def _index(labels: RValue | None) -> pd.Index | None:
    return pd.Index(labels.values) if labels and labels.type == "character" else None


def _labels(index: pd.Index | None) -> RValue:
    """Whole numbers count from 1 in R, as a frame's row names do."""
    if index is None:
        return RValue("NULL")
    return texts(map(str, index + 1 if index.dtype.kind == "i" else index))


def _tree(value: RValue) -> Any:
    parts = value.parts()
    return pykit.Tree(
        merge=_integers(parts["merge"]),
        heights=_floats(parts["height"]),
        order=_integers(parts["order"]) - 1,
        index=_index(parts.get("labels")),
        settings={
            "method": _text(parts.get("method"), "unknown"),
            "metric": _text(parts.get("dist.method"), "precomputed"),
        },
        **_FROM_R,
    )


def _kmeans(value: RValue) -> Any:
    parts = value.parts()
    if parts["cluster"].classes:  # scripts often make it a factor
        return None
    centres, sizes = _floats(parts["centers"]), _integers(parts["size"])
    sides, fault = parts["centers"].attribute("dimnames"), parts.get("ifault")
    return pykit.KMeans(
        labels=_integers(parts["cluster"]) - 1,
        index=_index(parts["cluster"].attributes.get("names")),
        centres=centres,
        sizes=sizes,
        weighted_sizes=sizes.astype(float),
        withinss=_floats(parts["withinss"]),
        tot_withinss=_floats(parts["tot.withinss"]).item(),
        totss=_floats(parts["totss"]).item(),
        iterations=_integers(parts["iter"]).item(),
        converged=fault is None or fault.type == "NULL" or not fault.values.any(),
        columns=tuple((sides and sides[1].values) or map(str, range(centres.shape[1]))),
        settings={"k": len(sizes), "algorithm": "R's kmeans", "weighted": False},
        **_FROM_R,
    )


def _ranges(bounds: Any) -> dict[str, RValue]:
    return {"xrange": numbers(bounds[0::2]), "yrange": numbers(bounds[1::2])}


def _unit(window: Any) -> RValue:
    singular, plural, times = window.unit
    unit = {"singular": texts([singular]), "plural": texts([plural]), "multiplier": numbers(times)}
    return named_list(unit).of_class("unitname")


def _owin(window: Any) -> RValue:
    parts = {"type": texts(["rectangle" if window.is_rectangle else "polygonal"])}
    parts |= _ranges(window.bounds)
    if not window.is_rectangle:
        rings = [{"x": numbers(ring[:-1, 0]), "y": numbers(ring[:-1, 1])} for ring in window.rings]
        parts["bdry"] = RValue("list", [named_list(ring) for ring in rings])
    return named_list(parts | {"units": _unit(window)}).of_class("owin")


def _vector(values: Any) -> RValue:
    vector = vector_to_r(values)
    assert vector is not None  # weights are numbers, and marks came from R
    return vector


def _ppp(points: Any) -> RValue:
    """Weights go as marks."""
    marks = points.marks if points.weights is None else points.weights
    table = isinstance(marks, pd.DataFrame)
    parts = {
        "window": _owin(points.window),
        "n": numbers(len(points), "integer"),
        "x": numbers(points.x),
        "y": numbers(points.y),
        "markformat": texts(["none" if marks is None else "dataframe" if table else "vector"]),
    }
    if table:
        columns = named_list({name: _vector(column) for name, column in marks.items()})
        rows = numbers([NA_INTEGER, -len(marks)], "integer")
        parts["marks"] = columns.having({"row.names": rows}).of_class("data.frame")
    elif marks is not None:
        parts["marks"] = _vector(marks)
    return named_list(parts).of_class("ppp")


def _im(surface: Any) -> RValue:
    grid = surface.grid
    parts = {"v": numbers(surface.values), "dim": numbers(grid.shape, "integer")}
    parts |= _ranges(surface.window.frame_of(grid))
    parts |= {"xstep": numbers(grid.dx), "ystep": numbers(grid.dy)}
    parts |= {"xcol": numbers(grid.x), "yrow": numbers(grid.y)}
    return named_list(parts | {"type": texts(["real"]), "units": _unit(surface.window)}).of_class(
        "im"
    )


def _dist(distance: Any) -> RValue:
    attributes = {
        "Size": numbers(distance.rows, "integer"),
        "Diag": numbers(False, "logical"),
        "Upper": numbers(False, "logical"),
        "method": texts([distance.settings["metric"]]),
    }
    if distance.index is not None:
        attributes["Labels"] = _labels(distance.index)
    return numbers(distance.values).having(attributes).of_class("dist")


def _hclust(tree: Any) -> RValue:
    parts = {
        "merge": numbers(tree.merge, "integer"),
        "height": numbers(tree.heights),
        "order": numbers(tree.order + 1, "integer"),
        "labels": _labels(tree.index),
        "method": texts([tree.settings["method"]]),
        "dist.method": texts([tree.settings["metric"]]),
    }
    return named_list(parts).of_class("hclust")


def _r_kmeans(fit: Any) -> RValue:
    numbered = fit.columns == tuple(map(str, range(len(fit.columns))))
    rows = texts(str(row + 1) for row in range(len(fit.centres)))
    sides = [rows, RValue("NULL") if numbered else texts(fit.columns)]
    names = {} if fit.index is None else {"names": _labels(fit.index)}
    sums = ("totss", "withinss", "tot_withinss", "betweenss")
    parts = {
        "cluster": numbers(fit.labels + 1, "integer").having(names),
        "centers": numbers(fit.centres).having({"dimnames": RValue("list", sides)}),
        **{name.replace("_", "."): numbers(getattr(fit, name)) for name in sums},
        "size": numbers(fit.sizes, "integer"),
        "iter": numbers(fit.iterations, "integer"),
        "ifault": numbers(0 if fit.converged else 2, "integer"),
    }
    return named_list(parts).of_class("kmeans")


# R's class (as `own_classes` in session.R), pykit's type, and the conversion each way.
_TABLE: list[tuple[str, str, Callable[[RValue], Any], Callable[[Any], RValue]]] = [
    ("owin", "Window", _window, _owin),
    ("ppp", "Points", _points, _ppp),
    ("im", "Surface", _surface, _im),
    ("dist", "Distance", _distance, _dist),
    ("hclust", "Tree", _tree, _hclust),
    ("kmeans", "KMeans", _kmeans, _r_kmeans),
]
_FROM = {r_class: convert for r_class, _, convert, _ in _TABLE}
_TO = {name: convert for _, name, _, convert in _TABLE}
