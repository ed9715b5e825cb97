"""Counts and their test in the bands of a surface, as spatstat's on a tessellation."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from pykit.core.arguments import floats, one_of, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.notices import warn
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.checks import as_points, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface, values_near
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.summaries.quadrat_engines import (
    SIDES,
    in_words,
    pearson,
    tile_test_in_r,
    warn_if_rough,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _natively(points: Points, bands: Surface, count: int, side: str) -> dict[str, Any]:
    own = values_near(bands, points.x, points.y)
    counts = np.bincount(own[~np.isnan(own)].astype(int), minlength=count)
    pixels = np.bincount(bands.values[~np.isnan(bands.values)].astype(int), minlength=count)
    return pearson(counts, pixels * bands.cell_area, side)


def _in_r(points: Points, bands: Surface, count: int, side: str) -> dict[str, Any]:
    image = {"values": bands.values, "frame": np.array(bands.grid.bounds), "count": count}
    return tile_test_in_r("band_test", points, side, **image)


BAND_TEST = Method("band_test", spatstat_engine(_in_r), native_engine(_natively))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TileTest(Result):
    """Pearson's test of the `counts` in some tiles against their `areas`."""

    tiles: ClassVar[str]
    counts: np.ndarray
    areas: np.ndarray
    statistic: float
    df: int
    p_value: float

    @property
    def expected(self) -> np.ndarray:
        return self.counts.sum() * self.areas / self.areas.sum()

    def quantities(self) -> dict[str, Quantity]:
        names = ("p_value", "statistic", "df", "counts", "areas")
        return {name: Quantity(getattr(self, name)) for name in names}

    def headline(self) -> str:
        tiles = f"{len(self.counts)} {self.tiles}"
        return f"Test of one intensity in {tiles} {in_words(self)} (engine {self.engine})"

    def to_frame(self) -> pd.DataFrame:
        table = self._names()
        table = table.assign(area=self.areas, count=self.counts, intensity=self.counts / self.areas)
        return table.assign(expected=self.expected)

    @abstractmethod
    def _names(self) -> pd.DataFrame:
        """The columns that tell the tiles apart."""

    def warn_of(self, points: int) -> None:
        """Say what makes the test doubtful, for a pattern of so many points."""
        if lost := points - int(self.counts.sum()):
            warn(f"{lost:,} of {points:,} points are in none of the {self.tiles}, and are left out")
        warn_if_rough(self.expected)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BandTest(TileTest):
    """The `counts` and `areas` between `breaks`, with Pearson's `statistic`, `df` and `p_value`."""

    breaks: np.ndarray
    tiles = "bands"

    def _names(self) -> pd.DataFrame:
        return pd.DataFrame({"above": self.breaks[:-1], "up_to": self.breaks[1:]})

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the intensity in each band."""
        from pykit.report.figures import drawing

        with drawing(ax, 6.4, 4.2) as axes:
            axes.stairs(self.counts / self.areas, self.breaks, fill=True)
            axes.set(xlabel="covariate", ylabel="points per unit area")
        return axes


@BAND_TEST
def band_test(
    points: Points,
    covariate: Surface,
    breaks: Any = 4,
    *,
    alternative: str = "two.sided",
    engine: str = "auto",
) -> BandTest:
    """`quadrat_test` with the bands of a covariate as its quadrats.

    Parameters
    ----------
    points, alternative, engine
        As for `quadrat_test`.
    covariate : Surface
        Only its pixels in the window count.
    breaks : int or array_like
        A number of bands of equal area, or their limits. A band holds its upper limit, and the
        first its lower one too.

    Examples
    --------
    >>> import pykit as pk
    >>> height = pk.Surface.of(lambda x, y: x, pk.Window((0, 0, 1, 1)))
    >>> test = pk.band_test(pk.poisson_points(500 * height, seed=1), height)
    >>> test.df, test.p_value < 0.001
    (3, True)
    """
    points = unweighted(as_points(points), "band_test", at_least=1)
    if not isinstance(covariate, Surface) or covariate.crs not in (None, points.crs):
        raise InputError("covariate must be a Surface in the plane of the points")
    one_of("alternative", alternative, SIDES)
    values = np.where(points.window.mask(covariate.grid), covariate.values, np.nan)
    if np.ndim(breaks) == 0:
        breaks = np.nanquantile(values, np.linspace(0, 1, whole("breaks", breaks, minimum=2) + 1))
    breaks = floats("breaks", breaks).copy()
    if len(breaks) < 3 or (np.diff(breaks) <= 0).any():
        raise InputError(f"breaks must ascend and give two or more bands; got {breaks}")
    known = (values >= breaks[0]) & (values <= breaks[-1])
    numbers = np.where(known, np.searchsorted(breaks[1:-1], values), np.nan)
    if len(np.unique(numbers[known])) < len(breaks) - 1:
        raise InputError(f"breaks must leave no band without a pixel; got {breaks}")
    bands = covariate.with_values(numbers)
    # Either engine would put a point that is in no band into one nearby.
    own = values_near(covariate.with_values(values), points.x, points.y)
    banded = points.select((own >= breaks[0]) & (own <= breaks[-1]))
    if not len(banded):
        raise InputError("no point lies in any of the bands")
    found, ran = BAND_TEST.run(engine, banded, bands, len(breaks) - 1, alternative)
    test = BandTest(**ran.record(alternative=alternative), **found, breaks=breaks)
    test.warn_of(len(points))
    return test
