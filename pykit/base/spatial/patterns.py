"""Windows and point patterns, made as spatstat makes them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pykit.base.parts.taking import take
from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.random.stream import RandomStream
from pykit.spatial.geometry.marks import as_marks, marks_at, types_of
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window, unit_of


def owin(xrange: Any = None, yrange: Any = None, *, poly: Any = None, unit: Any = None) -> Window:
    """A rectangle, by default the unit square; or rings of vertices, clockwise for holes."""
    if poly is not None:
        parts = list(poly.values()) if isinstance(poly, Mapping) and "x" not in poly else poly
        rings = [_columns(ring)[:2] for ring in (parts if isinstance(parts, list) else [parts])]
        window = Window.from_rings([np.column_stack(ring) for ring in rings])
    if poly is None or xrange is not None:
        (x0, x1), (y0, y1) = ((0, 1) if ends is None else ends for ends in (xrange, yrange))
        frame = Window.rectangle((x0, y0, x1, y1))
        window = frame if poly is None else replace(frame, polygon=window.geometry)
    return replace(window, unit=unit_of(unit))


def square_window(side: Any = 1, unit: Any = None) -> Window:
    """A square from the origin, or between two limits."""
    ends = np.append(0, side)[-2:]
    return owin(ends, ends, unit=unit)


def disc_window(radius: Any = 1, centre: Any = (0, 0), corners: int = 128) -> Window:
    """The polygon that stands for a disc, or with a radius for each axis for an ellipse."""
    angles = np.linspace(0, 2 * np.pi, int(corners), endpoint=False)
    return owin(poly=np.column_stack([np.cos(angles), np.sin(angles)]) * radius + centre)


def convex_hull(points: Points) -> Window:
    """The smallest convex window that holds the points."""
    hull = shapely.multipoints(np.column_stack([points.x, points.y])).convex_hull
    return replace(Window.from_shapes(hull), unit=points.window.unit)


def window_of(x: Any) -> Window:
    """The window of a pattern or a surface; or one from (xmin, xmax, ymin, ymax) or from shapes."""
    if isinstance(x, Window):
        return x
    if hasattr(x, "geometry"):
        _refuse_degrees(x)
        return Window.from_shapes(np.asarray(x.geometry))
    if hasattr(x, "window"):
        return x.window
    if isinstance(x, Mapping):
        return owin(x["xrange"], x["yrange"])
    return owin(*np.reshape(np.asarray(x, float), (2, 2)))


def frame_of(x: Any) -> Window:
    """The rectangle that holds a window."""
    return replace(window_of(x), polygon=None)


def point_pattern(x: Any, y: Any, window: Any = None, marks: Any = None) -> Points:
    """Points in a plane, by default in the unit square. Those with no location are left out."""
    x, y = (np.array(axis, float, ndmin=1) for axis in (x, y))
    known, marks = np.isfinite(x) & np.isfinite(y), as_marks(marks, len(x))
    if not known.all():
        warn(f"{(~known).sum():,} of {len(x):,} points have no location and are left out")
    window = owin() if window is None else window_of(window)
    return Points(x[known], y[known], window=window, marks=marks_at(marks, known), planar=True)


def as_pattern(table: Any, window: Any = None) -> Points:
    """Points from a table's first two columns or its geometry. Its other columns are the marks."""
    if isinstance(table, Points):
        return table
    if not hasattr(table, "geometry"):
        x, y, marks = _columns(table)
        return point_pattern(x, y, window, marks)
    _refuse_degrees(table)
    x, y = shapely.get_coordinates(np.asarray(table.geometry)).T
    rest = pd.DataFrame(table.drop(columns=table.geometry.name) if table.ndim == 2 else None)
    window = Window.around(x, y) if window is None else window
    return point_pattern(x, y, window, rest if rest.shape[1] else None)


def _columns(table: Any) -> tuple[np.ndarray, np.ndarray, Any]:
    if isinstance(table, Mapping):
        return np.asarray(table["x"], float), np.asarray(table["y"], float), None
    table = pd.DataFrame(table)
    x, y = table.iloc[:, :2].to_numpy(float).T
    return x, y, table.iloc[:, 2:] if table.shape[1] > 2 else None


def _refuse_degrees(shapes: Any) -> None:
    if shapes.crs is not None and shapes.crs.is_geographic:
        raise InputError("the shapes are in degrees: project them first")


def with_unit(x: Any, unit: Any) -> Any:
    """A window or a pattern whose unit of length has this name."""
    window = replace(window_of(x), unit=unit_of(unit))
    return window if isinstance(x, Window) else x.select(np.arange(len(x)), window)


def moved(x: Any, by: Any = (0, 0), *, angle: float = 0.0) -> Any:
    """A window or a pattern, turned anticlockwise about the origin and then shifted."""
    cos, sin = math.cos(angle), math.sin(angle)

    def move(xy: np.ndarray) -> np.ndarray:
        return xy @ [[cos, sin], [-sin, cos]] + by

    old = window_of(x)
    shape = shapely.transform(old.geometry, move)
    window = Window(shape.bounds, None if old.is_rectangle and not angle else shape, old.unit)
    if isinstance(x, Window):
        return window
    across, up = move(np.column_stack([x.x, x.y])).T
    return x.with_locations(across, up, x.weights, window).with_marks(x.marks)


def distances_between(points: Points, to: Points | None = None) -> np.ndarray:
    """A row for each point, with its distance to each point, or to each of `to`."""
    to = points if to is None else to
    return np.hypot(points.x[:, None] - to.x, points.y[:, None] - to.y)


def thinned(points: Points, chance: Any, stream: RandomStream) -> Points:
    """Each point is kept with one `chance`, or with its own."""
    chance = np.ravel(chance)
    if not ((chance >= 0) & (chance <= 1)).all():
        raise InputError("the chance of keeping a point must be from 0 to 1")
    if len(chance) != 1:
        return points.select(stream.runif(len(points)) < chance)
    # R jumps from one point with the rarer fate to the next.
    rarer, picked, at = min(chance[0], 1 - chance[0]), np.zeros(len(points), bool), 0
    while rarer and (at := at + 1 + int(stream.rexp(1)[0] / -math.log(1 - rarer))) <= len(points):
        picked[at - 1] = True
    return points.select(picked if chance[0] <= 0.5 else ~picked)


def copies_of(points: Points) -> np.ndarray:
    """For each point, how many have its location and its marks."""
    table = pattern_table(points)
    return table.groupby(list(table), observed=True, dropna=False)["x"].transform("size").to_numpy()


def take_points(points: Points, index: Any) -> Points:
    """``X[index]``: by a window, by positions from 1, or by a mask, where NA is false."""
    if isinstance(index, Window):
        return points.within(index)
    rows = np.atleast_1d(np.asarray(take(np.arange(len(points)), index), float))
    return points.select(rows[~np.isnan(rows)].astype(int))


def pattern_table(points: Points) -> pd.DataFrame:
    """x, y and the marks."""
    return points.with_weights(None).to_frame()


def cases_and_controls(points: Points, case: Any = None, control: Any = 1) -> list[Points]:
    """The two types of a pattern, each named or numbered from 1. The first is the control."""
    names = list(types_of(points.marks, "a relative risk").categories)
    if len(names) != 2:
        raise InputError(f"a relative risk needs two types of point, got {len(names)}")
    given = control if case is None else case
    at = names.index(given) if isinstance(given, str) else int(given) - 1
    parts = list(points.split().values())
    return parts if (at == 0) != (case is None) else parts[::-1]


def pixels_of(x: Any, size: Any) -> tuple[int, int]:
    """The rows and columns of a grid whose pixels are of this size or a little smaller."""
    (width, height), sides = window_of(x).sides, np.resize(size, 2)
    return math.ceil(height / sides[1]), math.ceil(width / sides[0])


def simulations(draw: Callable[[], Points], count: int, *, drop: bool = True) -> Any:
    """Patterns by name; with `drop`, a single one as it is."""
    if drop and count == 1:
        return draw()
    return {f"Simulation {at + 1}": draw() for at in range(int(count))}
