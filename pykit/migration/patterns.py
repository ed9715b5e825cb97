"""spatstat's windows, point patterns and images as pykit's."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import shapely

from pykit.migration.rvalue import RValue, Unsupported
from pykit.migration.terms import Input, fingerprint
from pykit.migration.twin import Supplied
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window


def window(owin: RValue) -> Window:
    (left, right), (bottom, top) = owin["xrange"].numbers(), owin["yrange"].numbers()
    bounds = (float(left), float(bottom), float(right), float(top))
    kind = owin["type"].strings()[0]
    if kind == "mask":
        raise Unsupported("lies in a pixel mask, and pykit's windows are rectangles or polygons")
    if kind == "rectangle":
        return Window.rectangle(bounds)
    rings = [shapely.make_valid(shapely.Polygon(_xy(ring))) for ring in owin["bdry"].elements()]
    # A ring inside another is a hole, and one inside a hole an island.
    return Window(
        bounds, shapely.orient_polygons(functools.reduce(shapely.symmetric_difference, rings))
    )


def points(
    argument: Supplied, *, weights: Any = None, keep: Any = slice(None), name: str | None = None
) -> Input:
    if not argument.value.inherits("ppp"):
        raise Unsupported(f"is a {argument.value.kind}, where a point pattern was expected")
    xy, where = _xy(argument.value)[keep], window(argument.value["window"])
    weights = None if weights is None else weights[keep]
    key = fingerprint(xy, where.bounds, where.geometry.wkb, weights)
    return argument.saved(Points(xy, weights=weights, window=where), key=key, name=name)


def weights_of(weights: RValue, pattern: RValue) -> np.ndarray:
    """A weight for each point. From an image, it is that of the nearest pixel that has one."""
    xy = _xy(pattern)
    if weights.inherits("im"):
        return _looked_up(weights, xy)
    values = weights.numbers()
    if values.size not in (1, len(xy)):
        raise Unsupported("has several columns, and pykit takes one weight for each point")
    return np.broadcast_to(values.ravel(), len(xy))


def _looked_up(image: RValue, xy: np.ndarray) -> np.ndarray:
    from scipy.spatial import KDTree

    values, xs, ys = (image[name].numbers() for name in ("v", "xcol", "yrow"))
    column, row = (
        np.rint((along - centres[0]) / image[step].numbers()).clip(0, len(centres) - 1).astype(int)
        for along, centres, step in ((xy[:, 0], xs, "xstep"), (xy[:, 1], ys, "ystep"))
    )
    found = values[row, column]
    if (missing := np.isnan(found)).any():
        rows, columns = np.nonzero(~np.isnan(values))
        nearest = KDTree(np.column_stack([xs[columns], ys[rows]])).query(xy[missing])[1]
        found[missing] = values[rows[nearest], columns[nearest]]
    return found


def _xy(value: RValue) -> np.ndarray:
    return np.column_stack([value["x"].numbers(), value["y"].numbers()])
