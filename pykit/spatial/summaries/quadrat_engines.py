"""Counting points in quadrats and testing the counts, in spatstat and natively."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from pykit.bridge.worker.client import RScript
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.notices import warn
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.reference.spatstat import spatstat_engine

_R = RScript("spatial/patterns", "spatial/quadrats")
SIDES = ("two.sided", "clustered", "regular")
_SMALL_EXPECTATION = 5
_CLIPPING_STEPS = 1e9  # spatstat clips polygons on a lattice this fine


def _count_in_r(points: Points, across: np.ndarray, up: np.ndarray) -> dict[str, Any]:
    table = _R.call("quadrat_table", pattern=points.for_r(), xbreaks=across, ybreaks=up)
    counts, areas = np.nan_to_num(table["counts"]), np.nan_to_num(table["areas"])
    return {"counts": counts.astype(np.int64), "areas": areas}


def _count(points: Points, across: np.ndarray, up: np.ndarray) -> dict[str, Any]:
    areas = _areas(points.window, across, up)
    return {"counts": _tally(points, across, up, areas), "areas": areas}


def _test_in_r(points: Points, across: np.ndarray, up: np.ndarray, side: str) -> dict[str, Any]:
    found = _count_in_r(points, across, up)
    df, breaks = _freedom(found["areas"]), {"xbreaks": across, "ybreaks": up}
    statistic, p = _R.call(
        "quadrat_chi_squared", pattern=points.for_r(), alternative=side, **breaks
    )
    return {**found, "statistic": float(statistic), "df": df, "p_value": float(p)}


def _test(points: Points, across: np.ndarray, up: np.ndarray, side: str) -> dict[str, Any]:
    return pearson(**_count(points, across, up), side=side)


def pearson(counts: np.ndarray, areas: np.ndarray, side: str) -> dict[str, Any]:
    expected = counts.sum() * areas[areas > 0] / areas.sum()
    df, statistic = _freedom(areas), float(np.sum((counts[areas > 0] - expected) ** 2 / expected))
    test = {"statistic": statistic, "df": df, "p_value": chi_squared_p(statistic, df, side)}
    return {"counts": counts, "areas": areas, **test}


def chi_squared_p(statistic: float, df: int, side: str) -> float:
    from scipy.special import chdtr, chdtrc

    tails = {"regular": chdtr(df, statistic), "clustered": chdtrc(df, statistic)}
    return float(tails.get(side, 2 * min(tails.values())))


def tile_test_in_r(function: str, points: Points, side: str, **tiles: Any) -> dict[str, Any]:
    """What `pearson` gives, by a function of quadrats.R."""
    found = _R.call(function, pattern=points.for_r(), alternative=side, **tiles)
    return found | {name: found[name].item() for name in ("statistic", "df", "p_value")}


def in_words(test: Any) -> str:
    """The figures of a χ² test, for its headline."""
    p = f"p = {test.p_value:.4g}" if test.p_value > 1e-300 else "p < 1e-300"
    return f"({test.settings['alternative']}): X² = {test.statistic:.6g}, df = {test.df}, {p}"


def warn_if_rough(expected: np.ndarray) -> None:
    if expected.min() < _SMALL_EXPECTATION:
        warn(f"some expected counts are below {_SMALL_EXPECTATION}, so the p-value is rough")


def _freedom(areas: np.ndarray) -> int:
    if (df := int(np.count_nonzero(areas)) - 1) < 1:
        raise InputError("nx and ny must give two or more quadrats in the window")
    return df


def _steps(points: Points, across: np.ndarray, up: np.ndarray, *_: Any) -> float:
    a_quadrat = 1e4 if points.window.is_rectangle else 7e5 + 10 * len(points)
    return 100 * len(points) + (len(across) - 1) * (len(up) - 1) * a_quadrat


def _beyond_r(points: Points, *_: Any) -> str | None:
    window = points.window
    if window.is_rectangle:
        return None
    inner = shapely.buffer(window.geometry, -2 * max(window.sides) / _CLIPPING_STEPS)
    if shapely.contains_xy(inner, points.x, points.y).all():
        return None
    return "spatstat can lose points that lie on a polygon's edge"


def _tally(points: Points, across: np.ndarray, up: np.ndarray, areas: np.ndarray) -> np.ndarray:
    def quadrat(side_x: Any, side_y: Any, rows: Any) -> np.ndarray:
        column = np.searchsorted(across[1:-1], points.x[rows], side_x)
        return np.searchsorted(up[1:-1], points.y[rows], side_y) * areas.shape[1] + column

    index = quadrat("left", "left", slice(None))
    # A point on the window's edge and on a break belongs to the side that is in the window.
    for sides in (("right", "left"), ("left", "right"), ("right", "right")):
        if areas.all() or not len(lost := np.flatnonzero(areas.ravel()[index] == 0)):
            break
        index[lost] = quadrat(*sides, lost)
    return np.bincount(index, minlength=areas.size).reshape(areas.shape)


def _areas(window: Window, across: np.ndarray, up: np.ndarray) -> np.ndarray:
    xmin, ymin, xmax, ymax = window.bounds
    if window.is_rectangle:
        return np.outer(np.diff(np.clip(up, ymin, ymax)), np.diff(np.clip(across, xmin, xmax)))
    centre, step = np.array([xmin + xmax, ymin + ymax]) / 2, max(window.sides) / _CLIPPING_STEPS
    polygon = shapely.transform(window.geometry, lambda xy: np.trunc((xy - centre) / step))
    polygon = shapely.make_valid(polygon, method="structure", keep_collapsed=False)
    x, y = np.trunc((across - centre[0]) / step), np.trunc((up[:, None] - centre[1]) / step)
    boxes = shapely.box(x[:-1], y[:-1], x[1:], y[1:])
    shapely.prepare(polygon)
    cut = shapely.intersects(polygon, boxes)
    whole_boxes = shapely.contains(polygon, boxes)
    boxes[~cut] = shapely.Polygon()
    boxes[cut & ~whole_boxes] = shapely.intersection(
        boxes[cut & ~whole_boxes], polygon, grid_size=1
    )
    return shapely.area(boxes) * step**2


_LIMITS = {"steps": _steps, "refuses": _beyond_r}
QUADRAT_COUNTS = Method(
    "quadrat_counts", spatstat_engine(_count_in_r, **_LIMITS), native_engine(_count)
)
QUADRAT_TEST = Method("quadrat_test", spatstat_engine(_test_in_r, **_LIMITS), native_engine(_test))
