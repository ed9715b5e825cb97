"""Quadrat counts and their test, as spatstat's ``quadratcount`` and ``quadrat.test``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.bridge.old_method import Method
from pykit.bridge.worker.client import RScript
from pykit.core.arguments import floats, one_of, whole
from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.result import Quantity, Result
from pykit.spatial import r_cost
from pykit.spatial.geometry.points import Points, as_points, unweighted
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.estimate import SPATSTAT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUADRAT_COUNTS = Method("quadrat_counts", ("r", "native"), SPATSTAT)
QUADRAT_TEST = Method("quadrat_test", ("r", "native"), SPATSTAT)
_R = RScript("patterns", "quadrats")

MAX_QUADRATS = 1_000_000
_SMALL_EXPECTATION = 5
_CLIPPING_STEPS = 1e9  # spatstat clips polygons on a lattice this fine


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QuadratCounts(Result):
    """The points in each quadrat.

    Attributes
    ----------
    counts, areas : ndarray of shape (ny, nx)
        Row 0 is the lowest. A quadrat that misses the window has a count and an area of 0.
    xbreaks, ybreaks : ndarray
        A quadrat holds its right and upper edges, as in spatstat.
    """

    counts: np.ndarray
    areas: np.ndarray
    xbreaks: np.ndarray
    ybreaks: np.ndarray
    points: Points

    @property
    def expected(self) -> np.ndarray:
        """The counts under complete spatial randomness."""
        return self.counts.sum() * self.areas / self.areas.sum()

    @property
    def intensity(self) -> np.ndarray:
        return self.counts / np.where(self.areas > 0, self.areas, np.nan)

    def quantities(self) -> dict[str, Quantity]:
        return {"counts": Quantity(self.counts, "exact"), "areas": Quantity(self.areas)}

    def headline(self) -> str:
        quadrats = np.count_nonzero(self.areas)
        return f"{self.counts.sum():,} points in {quadrats:,} quadrats (engine {self.engine})"

    def summary(self) -> pd.DataFrame | None:
        """The counts as they lie on the map, under the upper end of each interval."""
        table = pd.DataFrame(np.where(self.areas > 0, self.counts.astype(object), "")[::-1])
        table.columns = pd.Index([f"x ≤ {end:.6g}" for end in self.xbreaks[1:]])
        table.insert(0, "", [f"y ≤ {end:.6g}" for end in self.ybreaks[:0:-1]])
        return table if table.shape[1] <= 13 else None

    def to_frame(self) -> pd.DataFrame:
        """A row for each quadrat that meets the window."""
        row, column = np.nonzero(self.areas)
        return pd.DataFrame(
            {
                "xmin": self.xbreaks[column],
                "xmax": self.xbreaks[column + 1],
                "ymin": self.ybreaks[row],
                "ymax": self.ybreaks[row + 1],
                "area": self.areas[row, column],
                "count": self.counts[row, column],
                "expected": self.expected[row, column],
            }
        )

    def plot(self) -> Figure:
        """Draw the quadrats, shaded by intensity and labelled with their counts."""
        from pykit.spatial.pattern_figures import draw_quadrats

        return draw_quadrats(self)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QuadratTest(QuadratCounts):
    """Quadrat counts with Pearson's `statistic`, its degrees of freedom `df` and `p_value`."""

    statistic: float
    df: int
    p_value: float

    @property
    def residuals(self) -> np.ndarray:
        """Pearson's residuals; NaN for a quadrat that misses the window."""
        return _residuals(self.counts, self.areas)

    def quantities(self) -> dict[str, Quantity]:
        figures = ("expected", "statistic", "df", "p_value")
        return {**super().quantities(), **{name: Quantity(getattr(self, name)) for name in figures}}

    def headline(self) -> str:
        p = f"p = {self.p_value:.4g}" if self.p_value > 1e-300 else "p < 1e-300"
        return (
            f"Test of complete spatial randomness ({self.settings['alternative']}): "
            f"X² = {self.statistic:.6g}, df = {self.df}, {p}\n{super().headline()}"
        )

    def to_frame(self) -> pd.DataFrame:
        return super().to_frame().assign(residual=self.residuals[self.areas > 0])


@QUADRAT_COUNTS
def quadrat_counts(
    points: Points,
    *,
    nx: int = 5,
    ny: int | None = None,
    xbreaks: Any = None,
    ybreaks: Any = None,
    engine: str = "auto",
) -> QuadratCounts:
    """Count the points in a grid of rectangles, clipped to the window.

    Parameters
    ----------
    points : Points
        Weights play no part.
    nx, ny : int
        The number of quadrats across and up the window's bounding box; `ny` is `nx` by default.
    xbreaks, ybreaks : array_like, optional
        In their place, ascending edges that span the window.
    engine : {"auto", "r", "native"}

    Returns
    -------
    QuadratCounts
        `counts` has shape (ny, nx), lowest row first. The time is linear in the points.

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([1, 2, 8], [1, 2, 9], window=(0, 0, 10, 10))
    >>> pk.quadrat_counts(points, nx=2).counts
    array([[2, 0],
           [0, 1]])
    """
    points = unweighted(as_points(points), "quadrat_counts")
    engine, fields = _count(QUADRAT_COUNTS, points, nx, ny, xbreaks, ybreaks, engine)
    rows, columns = fields["counts"].shape
    return QuadratCounts(**QUADRAT_COUNTS.record(engine, nx=columns, ny=rows), **fields)


@QUADRAT_TEST
def quadrat_test(
    points: Points,
    *,
    nx: int = 5,
    ny: int | None = None,
    xbreaks: Any = None,
    ybreaks: Any = None,
    alternative: str = "two.sided",
    engine: str = "auto",
) -> QuadratTest:
    """Test complete spatial randomness by Pearson's χ² on quadrat counts.

    Parameters
    ----------
    points, nx, ny, xbreaks, ybreaks, engine
        As for `quadrat_counts`.
    alternative : {"two.sided", "clustered", "regular"}

    Returns
    -------
    QuadratTest
        With a warning if any expected count is below 5. See Diggle (2003), Statistical Analysis
        of Spatial Point Patterns.

    Examples
    --------
    >>> import numpy as np, pykit as pk
    >>> crowded = pk.Points(*np.random.default_rng(1).normal(size=(2, 200)))
    >>> test = pk.quadrat_test(crowded, nx=3)
    >>> test.df, test.p_value < 0.001
    (8, True)
    """
    points = unweighted(as_points(points), "quadrat_test", at_least=1)
    one_of("alternative", alternative, ("two.sided", "clustered", "regular"))
    engine, fields = _count(QUADRAT_TEST, points, nx, ny, xbreaks, ybreaks, engine)
    counts, areas = fields["counts"], fields["areas"]
    if (df := int(np.count_nonzero(areas)) - 1) < 1:
        raise InputError("nx and ny must give two or more quadrats in the window")
    if engine == "r":
        breaks = {name: fields[name] for name in ("xbreaks", "ybreaks")}
        statistic, p_value = _R.call(
            "quadrat_chi_squared", pattern=points.for_r(), alternative=alternative, **breaks
        )
    else:
        from scipy.special import chdtr, chdtrc

        statistic = np.nansum(_residuals(counts, areas) ** 2)
        tails = {"regular": chdtr(df, statistic), "clustered": chdtrc(df, statistic)}
        p_value = tails.get(alternative, 2 * min(tails.values()))
    if len(points) * areas[areas > 0].min() / areas.sum() < _SMALL_EXPECTATION:
        warn(f"some expected counts are below {_SMALL_EXPECTATION}, so the p-value is rough")
    rows, columns = counts.shape
    return QuadratTest(
        **QUADRAT_TEST.record(engine, nx=columns, ny=rows, alternative=alternative),
        **fields,
        statistic=float(statistic),
        df=df,
        p_value=float(p_value),
    )


def _count(
    method: Method, points: Points, nx: Any, ny: Any, xbreaks: Any, ybreaks: Any, engine: str
) -> tuple[str, dict[str, Any]]:
    window = points.window
    across = _breaks("x", xbreaks, nx, *window.bounds[::2])
    up = _breaks("y", ybreaks, nx if ny is None else ny, *window.bounds[1::2])
    if (quadrats := (len(across) - 1) * (len(up) - 1)) > MAX_QUADRATS:
        raise InputError(f"nx times ny must be at most {MAX_QUADRATS:,}, got {quadrats:,}")
    beyond_r = None if engine == "native" else _beyond_r(points)
    engine = r_cost.choose(method, engine, r_cost.quadrat_seconds(points, quadrats), beyond_r)
    if engine == "r":
        table = _R.call("quadrat_table", pattern=points.for_r(), xbreaks=across, ybreaks=up)
        counts, areas = (
            np.nan_to_num(table["counts"]).astype(np.int64),
            np.nan_to_num(table["areas"]),
        )
    else:
        areas = _areas(window, across, up)
        counts = _tally(points, across, up, areas)
    return engine, {
        "counts": counts,
        "areas": areas,
        "xbreaks": across,
        "ybreaks": up,
        "points": points,
    }


def _breaks(axis: str, given: Any, count: Any, low: float, high: float) -> np.ndarray:
    if given is None:
        return np.linspace(low, high, whole(f"n{axis}", count, maximum=MAX_QUADRATS) + 1)
    given = floats(f"{axis}breaks", given)
    breaks = np.clip(given, low, high)
    if len(breaks) < 2 or (np.diff(breaks) <= 0).any() or (breaks[0], breaks[-1]) != (low, high):
        raise InputError(
            f"{axis}breaks must ascend and span {low:g} to {high:g}, with every quadrat meeting "
            f"that range; got {given}"
        )
    return breaks


def _beyond_r(points: Points) -> str | None:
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


def _residuals(counts: np.ndarray, areas: np.ndarray) -> np.ndarray:
    expected = counts.sum() * np.where(areas > 0, areas, np.nan) / areas.sum()
    return (counts - expected) / np.sqrt(expected)
