"""Intensity as a smooth function of one covariate, as spatstat's ``rhohat``."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.worker.client import RScript
from pykit.core.arguments import positive
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.random.stream import RandomStream, resolve_seed
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.checks import as_points, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.line.sums import binned_at, sum_at
from pykit.spatial.maps.surface import Surface, values_near
from pykit.spatial.models.poisson import Z_95
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.simulation.patterns import Seed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEVELS = 512
_COORDINATES = {"x": lambda x, y: x, "y": lambda x, y: y}


def _interpolated(surface: Surface, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """On the triangle of pixel centres about each location. The nearest stands for any missing."""
    across, up = (x - surface.x[0]) / surface.grid.dx, (y - surface.y[0]) / surface.grid.dy
    values = np.pad(surface.values, 1, constant_values=np.nan)
    column = np.floor(across).clip(-1, len(surface.x) - 1).astype(int) + 1
    row = np.floor(up).clip(-1, len(surface.y) - 1).astype(int) + 1
    u, v = across - (column - 1), up - (row - 1)
    first, width = row * values.shape[1] + column, values.shape[1]
    corners = np.array([values.ravel().take(first + step) for step in (0, 1, width, width + 1)])
    if len(rim := np.flatnonzero(np.isnan(corners.sum(axis=0)))):
        nearest = values_near(surface, x[rim], y[rim])
        corners[:, rim] = np.where(np.isnan(corners[:, rim] + nearest), nearest, corners[:, rim])
    own, right, above, opposite = corners
    beyond = np.maximum(u + v - 1, 0)  # into the upper triangle
    return own + u * (right - own) + v * (above - own) + beyond * (own + opposite - right - above)


def _jittered(values: np.ndarray, stream: RandomStream) -> np.ndarray:
    """Moved by up to a fifth of the least gap between them, at four digits of their range."""
    rounded = np.unique(values.round(3 - math.floor(math.log10(np.ptp(values)))))
    amount = np.diff(rounded).min() / 5
    return values + stream.runif(len(values), -amount, amount)


def _silverman(values: np.ndarray) -> float:
    middle = float(np.ptp(np.quantile(values, [0.25, 0.75]))) / 1.34
    return 0.9 * min(values.std(ddof=1), middle or np.inf) * len(values) ** -0.2


def as_image(covariate: Any, points: Points) -> Surface:
    """The pixels of a Surface, of a function of x and y, or of the coordinate "x" or "y"."""
    if isinstance(covariate, Surface) and covariate.crs in (None, points.crs):
        return covariate
    if not callable(function := _as_function(covariate)):
        raise InputError(
            'covariate must be a Surface in the plane of the points, a function, "x" or "y"'
        )
    return Surface.of(function, points.window)


def _as_function(covariate: Any) -> Any:
    return _COORDINATES.get(covariate) if isinstance(covariate, str) else covariate


def covariate_values(points: Points, covariate: Any, stream: Any) -> tuple[np.ndarray, np.ndarray]:
    """At the points and at the window's pixels; with a stream, jittered."""
    image = as_image(covariate, points)
    if image is covariate:
        at_points = _interpolated(image, points.x, points.y)
    else:
        at_points = values_near(_as_function(covariate), points.x, points.y)
    if np.isnan(at_points).any():
        raise InputError(f"covariate has no value at {np.isnan(at_points).sum():,} of the points")
    pixels = image.values.T[(points.window.raster(image.grid) & ~np.isnan(image.values)).T]
    if not (len(pixels) and np.ptp(pixels) and np.ptp(at_points)):
        raise InputError("covariate must vary, both over the window and among the points")
    if stream is not None:
        at_points, pixels = _jittered(at_points, stream), _jittered(pixels, stream)
    return at_points, pixels


def _natively(
    points: Points, covariate: Any, stream: Any, sigma: float | None, binned: bool
) -> dict[str, Any]:
    at_points, pixels = covariate_values(points, covariate, stream)
    both = np.append(at_points, pixels)
    z, h = np.linspace(both.min(), both.max(), _LEVELS), sigma or _silverman(at_points)
    density = binned_at if binned else sum_at
    area = points.window.area * density(pixels, sigma or _silverman(pixels), z)
    squares = density(at_points, h / math.sqrt(2), z) / (2 * math.sqrt(math.pi) * h)
    area = np.where(area > 1e-12 * area.max(), area, np.nan)
    values = len(points) * density(at_points, h, z) / area
    return {"z": z, "values": values, "variances": len(points) * squares / area**2}


def _in_r(
    points: Points, covariate: Any, stream: Any, sigma: float | None, _: bool
) -> dict[str, Any]:
    if isinstance(covariate, Surface):
        covariate = {"values": covariate.values, "frame": np.array(covariate.grid.bounds)}
    answer = RScript("core/random", "spatial/patterns", "spatial/poisson").call(
        "covariate_effect",
        pattern=points.for_r(),
        covariate=covariate,
        bw=sigma or "nrd0",
        state=(stream or RandomStream(0)).for_r(),
        jitter=stream is not None,
    )
    if stream is not None:
        stream.state = answer["state"]
    return answer["value"]


def _beyond_r(points: Points, covariate: Any, stream: Any, sigma: Any, binned: bool) -> str | None:
    if callable(covariate):
        return "R cannot call a Python function; give a Surface"
    return None if binned else "rhohat always bins; to compare, give binned=True"


COVARIATE_EFFECT = Method(
    "covariate_effect",
    spatstat_engine(
        _in_r,
        refuses=_beyond_r,
        may_differ=lambda points, *_: not points.window.is_rectangle,
    ),
    native_engine(_natively),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CovariateEffect(Result):
    """The intensity's `values` where the covariate is `z`, with their `variances`."""

    z: np.ndarray
    values: np.ndarray
    variances: np.ndarray
    average: float
    covariate: Surface
    points: Points

    def at(self, z: Any) -> Any:
        """The intensity for any value of the covariate, and NaN beyond those in the window."""
        return np.interp(z, self.z, self.values, np.nan, np.nan)

    def predict(self) -> Surface:
        """The intensity that the curve gives to each of the covariate's cells in the window."""
        z = np.where(self.points.window.raster(self.covariate.grid), self.covariate.values, np.nan)
        fitted = self.covariate.with_values(np.interp(z, self.z, self.values), "intensity")
        return replace(fitted, per_area=True, **self.points.place())

    def quantities(self) -> dict[str, Quantity]:
        names = ("values", "z", "variances")
        return {name: Quantity(getattr(self, name), "surface") for name in names}

    def headline(self) -> str:
        return (
            f"Intensity by a covariate from {self.z[0]:.5g} to {self.z[-1]:.5g}: highest at "
            f"{self.z[np.nanargmax(self.values)]:.5g} (engine {self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        """With 95% intervals, which take the points as independent."""
        table = pd.DataFrame({"z": self.z, "intensity": self.values})
        half = Z_95 * np.sqrt(self.variances)
        return table.assign(lower=self.values - half, upper=self.values + half)

    def summary(self) -> pd.DataFrame:
        return self.to_frame().iloc[:: _LEVELS // 8]

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the curve in its band, beside the average intensity."""
        from pykit.report.figures import drawing

        table = self.to_frame()
        with drawing(ax, 6.4, 4.2) as axes:
            axes.fill_between(self.z, table["lower"], table["upper"], color="0.85", label="95%")
            axes.plot(self.z, self.values, label="intensity")
            axes.plot(self.z, np.full(_LEVELS, self.average), "--", color="grey", label="average")
            axes.set(xlabel="covariate", ylabel="intensity")
            axes.legend()
        return axes


@COVARIATE_EFFECT
def covariate_effect(
    points: Points,
    covariate: Any,
    *,
    sigma: float | None = None,
    jitter: bool = False,
    binned: bool = False,
    seed: Seed = None,
    engine: str = "auto",
) -> CovariateEffect:
    """Estimate the intensity at each value of a covariate, assuming no form for the curve.

    Parameters
    ----------
    points : Points
    covariate : Surface, function of arrays x and y, "x" or "y"
    sigma : float, optional
        The kernel's standard deviation, in the covariate's unit. By default Silverman's rule.
    jitter, binned : bool
        spatstat's defaults: add a little noise to the covariate, and bin it before smoothing.
    seed : int or RandomStream, optional
        For that noise.
    engine : {"auto", "r", "native"}

    References
    ----------
    Baddeley, Chang, Song and Turner (2012), Statistics and Its Interface 5.

    Examples
    --------
    >>> import pykit as pk
    >>> height = pk.Surface.of(lambda x, y: x, pk.Window((0, 0, 1, 1)))
    >>> points = pk.poisson_points(20_000 * height, seed=1)
    >>> float(pk.covariate_effect(points, height).at(0.5).round(-3))
    10000.0
    """
    points = unweighted(as_points(points), "covariate_effect", at_least=2)
    image, sigma = as_image(covariate, points), None if sigma is None else positive("sigma", sigma)
    stream, recorded = resolve_seed(seed) if jitter else (None, None)
    found, ran = COVARIATE_EFFECT.run(engine, points, covariate, stream, sigma, bool(binned))
    record = ran.record(sigma=sigma, jitter=bool(jitter), binned=bool(binned), seed=recorded)
    average = len(points) / points.window.area
    return CovariateEffect(**record, **found, average=average, covariate=image, points=points)
