"""The Clark–Evans index and its test, as spatstat's ``clarkevans.test``."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.neighbours.distances import NEIGHBOURS_R, natively
from pykit.spatial.neighbours.functions import g_function
from pykit.spatial.reference.spatstat import spatstat_engine

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _test(points: Points, correction: str, alternative: str) -> tuple[float, float]:
    from scipy.special import ndtr

    n, area, rim = len(points), points.window.area, points.window.geometry.length
    observed, expected = natively(points).mean(), math.sqrt(area / n) / 2
    variance = (4 - math.pi) / (4 * math.pi) * area / n**2
    if correction == "donnelly":
        expected += (0.0514 + 0.0412 / math.sqrt(n)) * rim / n
    elif correction == "cdf":
        g = g_function(points, correction="kaplan_meier", engine="native")
        with np.errstate(invalid="ignore"):
            observed = g.r[:-1] @ np.diff(g.values) / g.values[-1]
    z = (observed - expected) / math.sqrt(variance)
    tails = {"clustered": ndtr(z), "regular": 1 - ndtr(z), "two.sided": 2 * (1 - ndtr(abs(z)))}
    return observed / expected, tails[alternative]


def _in_r(points: Points, correction: str, alternative: str) -> np.ndarray:
    options = {"correction": correction.replace("don", "Don"), "alternative": alternative}
    return NEIGHBOURS_R.call("clark_evans", pattern=points.for_r(), **options)


CLARK_EVANS = Method(
    "clark_evans",
    spatstat_engine(_in_r, steps=lambda points, *_: len(points) ** 1.5),
    native_engine(_test),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClarkEvans(Result):
    """`statistic` is the index R: below 1 for clustering, and above it for regularity."""

    statistic: float
    p_value: float
    points: Points

    def quantities(self) -> dict[str, Quantity]:
        return {name: Quantity(getattr(self, name)) for name in ("statistic", "p_value")}

    def headline(self) -> str:
        p = f"p = {self.p_value:.4g}" if self.p_value > 1e-15 else "p < 1e-15"
        return (
            f"Clark–Evans test ({self.settings['alternative']}, correction "
            f"{self.settings['correction']}): R = {self.statistic:.5g}, {p} (engine {self.engine})"
        )

    def summary(self) -> None:
        return None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"statistic": [self.statistic], "p_value": self.p_value})

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the distribution of the distances beside that of a Poisson pattern."""
        return g_function(self.points, correction="kaplan_meier", engine="native").plot(ax=ax)


@CLARK_EVANS
def clark_evans(
    points: Points,
    *,
    correction: str | None = None,
    alternative: str = "two.sided",
    engine: str = "auto",
) -> ClarkEvans:
    """Test randomness by the mean distance to the nearest neighbour, over that expected.

    Parameters
    ----------
    points : Points
    correction : {"donnelly", "cdf", "none"}, optional
        By default Donnelly's in a rectangle, and otherwise the mean of the Kaplan–Meier G.
    alternative : {"two.sided", "clustered", "regular"}
    engine : {"auto", "r", "native"}

    References
    ----------
    Clark and Evans (1954), Ecology 35; Donnelly (1978), in Simulation Studies in Archaeology.

    Examples
    --------
    >>> import numpy as np, pykit as pk
    >>> lattice = pk.Points(*np.mgrid[1:20:2, 1:20:2].reshape(2, -1), window=(0, 0, 20, 20))
    >>> pk.clark_evans(lattice, correction="none").statistic
    2.0
    """
    points = unweighted(as_points(points), "clark_evans", at_least=2)
    refuse_degrees(points)
    rectangle = points.window.is_rectangle
    correction = correction or ("donnelly" if rectangle else "cdf")
    if (
        one_of("correction", correction, ("donnelly", "cdf", "none")) == "donnelly"
        and not rectangle
    ):
        raise InputError('Donnelly\'s correction is for rectangles; use "cdf"')
    one_of("alternative", alternative, ("two.sided", "clustered", "regular"))
    (index, p), ran = CLARK_EVANS.run(engine, points, correction, alternative)
    record = ran.record(correction=correction, alternative=alternative)
    return ClarkEvans(**record, statistic=float(index), p_value=float(p), points=points)
