"""Quadrat counts and their test, as spatstat's ``quadratcount`` and ``quadrat.test``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.arguments import floats, one_of, whole
from pykit.core.errors import InputError
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.checks import as_points, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.summaries.quadrat_engines import (
    QUADRAT_COUNTS,
    QUADRAT_TEST,
    SIDES,
    in_words,
    warn_if_rough,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


MAX_QUADRATS = 1_000_000
_MOST_LABELS = 200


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
        return {"counts": Quantity(self.counts, "exact"), "areas": Quantity(self.areas, "surface")}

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

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the quadrats, shaded by intensity and labelled with their counts."""
        from pykit.spatial.geometry.figures import window_axes

        window, labelled = self.points.window, self.counts.size <= _MOST_LABELS
        lines: dict[str, Any] = {"edgecolors": "#aab4c3" if labelled else "none", "linewidth": 0.5}
        plate = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "boxstyle": "round,pad=0.2"}
        with window_axes(ax, window, self.points.crs) as (axes, outline):
            mesh = axes.pcolormesh(
                self.xbreaks, self.ybreaks, self.intensity, cmap="Blues", vmin=0, **lines
            )
            mesh.set_clip_path(outline)
            axes.figure.colorbar(mesh, ax=axes, shrink=0.8, label="points per unit area")
            for row in self.to_frame().to_dict("records") if labelled else ():
                box = shapely.box(row["xmin"], row["ymin"], row["xmax"], row["ymax"])
                x, y = (box & window.geometry).representative_point().coords[0]
                axes.text(x, y, f"{row['count']:,}", ha="center", va="center", size=9, bbox=plate)
            axes.set_title("Quadrat counts")
        return axes


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QuadratTest(QuadratCounts):
    """Quadrat counts with Pearson's `statistic`, its degrees of freedom `df` and `p_value`."""

    statistic: float
    df: int
    p_value: float

    @property
    def residuals(self) -> np.ndarray:
        """Pearson's residuals; NaN for a quadrat that misses the window."""
        return (self.counts - self.expected) / np.sqrt(np.where(self.areas, self.expected, np.nan))

    def quantities(self) -> dict[str, Quantity]:
        figures = {name: Quantity(getattr(self, name)) for name in ("statistic", "df", "p_value")}
        return {**super().quantities(), "expected": Quantity(self.expected, "surface"), **figures}

    def headline(self) -> str:
        return f"Test of complete spatial randomness {in_words(self)}\n{super().headline()}"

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
    across, up = _both_breaks(points.window, nx, ny, xbreaks, ybreaks)
    found, ran = QUADRAT_COUNTS.run(engine, points, across, up)
    record = ran.record(nx=len(across) - 1, ny=len(up) - 1)
    return QuadratCounts(**record, **found, xbreaks=across, ybreaks=up, points=points)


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

    Notes
    -----
    The p-value is from the χ² distribution; there is no Monte Carlo test. spatstat can lose points
    that lie on a polygon's edge, so such patterns are native only.

    Examples
    --------
    >>> import numpy as np, pykit as pk
    >>> crowded = pk.Points(*np.random.default_rng(1).normal(size=(2, 200)))
    >>> test = pk.quadrat_test(crowded, nx=3)
    >>> test.df, test.p_value < 0.001
    (8, True)
    """
    points = unweighted(as_points(points), "quadrat_test", at_least=1)
    one_of("alternative", alternative, SIDES)
    across, up = _both_breaks(points.window, nx, ny, xbreaks, ybreaks)
    found, ran = QUADRAT_TEST.run(engine, points, across, up, alternative)
    record = ran.record(nx=len(across) - 1, ny=len(up) - 1, alternative=alternative)
    test = QuadratTest(**record, **found, xbreaks=across, ybreaks=up, points=points)
    warn_if_rough(test.expected[test.areas > 0])
    return test


def _both_breaks(
    window: Window, nx: Any, ny: Any, xbreaks: Any, ybreaks: Any
) -> tuple[np.ndarray, np.ndarray]:
    across = _breaks("x", xbreaks, nx, *window.bounds[::2])
    up = _breaks("y", ybreaks, nx if ny is None else ny, *window.bounds[1::2])
    if (quadrats := (len(across) - 1) * (len(up) - 1)) > MAX_QUADRATS:
        raise InputError(f"nx times ny must be at most {MAX_QUADRATS:,}, got {quadrats:,}")
    return across, up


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
