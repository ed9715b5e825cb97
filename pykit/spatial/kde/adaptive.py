"""Kernels that widen as points thin out: ``bw.abram`` and ``densityAdaptiveKernel``."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.bridge.worker.client import RScript
from pykit.core.arguments import floats, one_of, positive, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity
from pykit.core.threads import run_split
from pykit.spatial.geometry.checks import as_points
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.kde import in_r
from pykit.spatial.kde.kde import METHODS, choose_grid, choose_smoother, kde, kde_at_points
from pykit.spatial.maps.surface import Surface, values_near
from pykit.spatial.reference.spatstat import image_for_r, spatstat_engine
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.estimate import Estimate
from pykit.spatial.smoothing.smoother import Smoother

_POINTS_AT_A_TIME = 2048
_LOWEST_EXPONENT = -300.0  # keeps products clear of subnormal numbers, which are slow


@dataclass(frozen=True, eq=False)
class _Job:
    points: Points
    sigmas: np.ndarray
    edge: Edge
    grid: Grid
    method: str

    def parts(self) -> list[Estimate]:
        """An ordinary estimate for each distinct bandwidth."""
        order = np.argsort(self.sigmas, kind="stable")
        sigmas, starts = np.unique(self.sigmas[order], return_index=True)
        return [
            Estimate(self.points.select(rows), Smoother.of("gaussian", sigma), self.edge)
            for sigma, rows in zip(sigmas, np.split(order, starts[1:]), strict=True)
        ]


def _natively(job: _Job) -> np.ndarray:
    points, grid = job.points, job.grid
    if job.method == "binned" or job.edge.mode != "none":
        return sum(part.on_grid(grid, job.method) for part in job.parts())  # type: ignore[return-value]
    heights = (1 if points.weights is None else points.weights) / (2 * np.pi * job.sigmas**2)

    def summed(start: int, stop: int) -> np.ndarray:
        total = np.zeros(grid.shape)
        for first in range(start, stop, _POINTS_AT_A_TIME):
            rows = slice(first, min(first + _POINTS_AT_A_TIME, stop))
            across = _profiles(grid.x, points.x[rows], job.sigmas[rows])
            up = _profiles(grid.y, points.y[rows], job.sigmas[rows])
            total += (up * heights[rows, None]).T @ across
        return total

    parts = run_split(summed, len(points), grain=_POINTS_AT_A_TIME, chunks_a_thread=1)
    return np.where(points.window.mask(grid), sum(parts), np.nan)


def _profiles(at: np.ndarray, centres: np.ndarray, sigmas: np.ndarray) -> np.ndarray:
    """Along one axis, a row for each point's kernel as a share of its peak."""
    exponents = ((at - centres[:, None]) / sigmas[:, None]) ** 2 / -2
    return np.exp(np.maximum(exponents, _LOWEST_EXPONENT))


def _narrowest(job: _Job) -> tuple[Estimate, Grid, str]:
    return (
        Estimate(job.points, Smoother.of("gaussian", job.sigmas.min()), job.edge),
        job.grid,
        job.method,
    )


ADAPTIVE_KDE = Method(
    "adaptive_kde",
    spatstat_engine(
        lambda job: sum(in_r.on_grid(part, job.grid, job.method) for part in job.parts()),
        steps=lambda job: len(np.unique(job.sigmas)) * 5e6 + in_r.steps(*_narrowest(job)),
        refuses=lambda job: in_r.refuses(*_narrowest(job)),
        may_differ=lambda job: in_r.may_differ(*_narrowest(job)),
    ),
    native_engine(_natively),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AdaptiveIntensity(Surface):
    """A `Surface` of points per unit area. `sigmas` has the bandwidth of each of the `points`."""

    sigmas: np.ndarray
    points: Points

    @property
    def weighted(self) -> bool:
        return self.points.weights is not None

    @property
    def mass_share(self) -> float:
        """The grid's `mass` as a share of the points' total weight."""
        return self.mass / self.points.total

    def quantities(self) -> dict[str, Quantity]:
        return {**super().quantities(), "sigmas": Quantity(self.sigmas)}

    def headline(self) -> str:
        return (
            f"{super().headline()}\nGaussian kernels with sigmas from {self.sigmas.min():.4g} to "
            f"{self.sigmas.max():.4g}, {self.settings['method']}"
        )


def abramson_sigmas(
    points: Points,
    sigma: Any = None,
    *,
    pilot: Any = None,
    trim: float = 5.0,
    method: str = "exact",
    engine: str = "auto",
) -> np.ndarray:
    """A bandwidth for each point, inverse to the root of the intensity there.

    Parameters
    ----------
    points : Points
    sigma : float, str or Bandwidth, optional
        Their geometric mean, as for `kde`.
    pilot : float or Surface, optional
        The intensity, or the bandwidth of its estimate; by default `sigma`.
    trim : float
        None is over this many times `sigma`.
    method : {"exact", "binned"}
        "binned" reads the intensity from 128 by 128 pixels, as ``bw.abram`` does.
    engine : {"auto", "native", "r"}

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([5, 5, 5, 5, 15], [5, 5, 5, 5, 15], window=(0, 0, 20, 20))
    >>> pk.abramson_sigmas(points, 1).round(2)
    array([0.87, 0.87, 0.87, 0.87, 1.74])
    """
    if not (points := as_points(points)).total:
        raise InputError("points must hold a point with a weight above 0")
    smoother = choose_smoother(points, "gaussian", sigma, None, None, 1, "native")
    if not smoother.is_isotropic:
        raise InputError(f"sigma must be one number, got {smoother.sigma}")
    job = (
        smoother.sx,
        pilot or smoother.sx,
        positive("trim", trim),
        one_of("method", method, METHODS),
    )
    return _ABRAMSON.run(engine, points, *job)[0]


def _sigmas(points: Points, sigma: float, pilot: Any, trim: float, method: str) -> np.ndarray:
    options: dict[str, Any] = {"sigma": pilot, "edge": "uniform", "engine": "native"}
    if isinstance(pilot, Surface):
        heights = values_near(pilot, points.x, points.y)
    elif method == "binned":
        heights = values_near(kde(points, method="binned", **options), points.x, points.y)
    else:
        heights = kde_at_points(points, leave_one_out=False, **options).values
    if np.isnan(heights).any() or not (heights > 0).any():
        raise InputError("pilot must have a value at every point, and be above 0 at some")
    logs = -np.log(np.maximum(heights, np.finfo(float).tiny)) / 2
    return sigma * np.minimum(np.exp(logs - np.average(logs, weights=points.weights)), trim)


def _sigmas_in_r(points: Points, sigma: float, pilot: Any, trim: float, _: str) -> np.ndarray:
    pilot = image_for_r(pilot) if isinstance(pilot, Surface) else float(pilot)
    arguments = {"pattern": points.for_r(), "sigma": sigma, "pilot": pilot, "trim": trim}
    return RScript("spatial/patterns", "spatial/density").call("abramson", **arguments)


def _sigmas_beyond_r(points: Points, _: Any, pilot: Any, __: Any, method: str) -> str | None:
    if points.weights is not None:
        return "bw.abram takes no weights"
    by_pixels = method == "binned" or isinstance(pilot, Surface)
    return None if by_pixels else 'bw.abram reads pixels; to compare, give method="binned"'


_ABRAMSON = Method(
    "abramson_sigmas",
    native_engine(_sigmas),
    spatstat_engine(_sigmas_in_r, refuses=_sigmas_beyond_r),
)


@ADAPTIVE_KDE
def adaptive_kde(
    points: Points,
    *,
    sigma: Any = None,
    sigmas: Any = None,
    groups: int | str | None = None,
    cell: Any = None,
    shape: Any = None,
    edge: str = "none",
    method: str = "exact",
    engine: str = "auto",
) -> AdaptiveIntensity:
    """Estimate intensity with a Gaussian kernel of its own for each point.

    Parameters
    ----------
    points, cell, shape, edge, method, engine
        As for `kde`.
    sigma : float, str or Bandwidth, optional
        The typical bandwidth, from which `abramson_sigmas` makes each point's.
    sigmas : array_like of shape (n,), optional
        In its place, those themselves.
    groups : int or "auto", optional
        Round the bandwidths to this many quantiles. "auto" is spatstat's √n. That is much quicker
        with an edge correction, which is worked out for each distinct bandwidth.

    Notes
    -----
    spatstat's ``densityAdaptiveKernel`` is ``groups="auto", method="binned", edge="uniform"``.

    References
    ----------
    Abramson (1982), Annals of Statistics 10; Davies and Baddeley (2018), Statistics and
    Computing 28.

    Examples
    --------
    >>> import numpy as np, pykit as pk
    >>> town = pk.Points(*np.random.default_rng(1).normal(size=(2, 500)), window=(-9, -9, 9, 9))
    >>> round(pk.adaptive_kde(town, sigma=0.3).mass)
    500
    """
    points, method = as_points(points), one_of("method", method, METHODS)
    if sigmas is None:
        by_r = engine == "r" and method == "binned" and points.weights is None
        sigmas = abramson_sigmas(points, sigma, method=method, engine="r" if by_r else "native")
    elif sigma is not None:
        raise InputError("give sigma or sigmas, not both")
    sigmas = floats("sigmas", sigmas).copy()
    if len(sigmas) != len(points) or not len(points) or sigmas.min() <= 0:
        raise InputError(f"sigmas must be a number above 0 for each of {len(points):,} points")
    if groups is not None:
        groups = math.isqrt(len(points)) if groups == "auto" else whole("groups", groups)
        # The limits of the groups, and between them their medians.
        quantiles = np.quantile(sigmas, np.linspace(0, 1, 2 * groups + 1))
        sigmas = quantiles[1::2][np.searchsorted(quantiles[2:-1:2], sigmas, "right")]
    grid = choose_grid(points, Smoother.of("gaussian", sigmas.min()), cell, shape, method)
    values, ran = ADAPTIVE_KDE.run(engine, _Job(points, sigmas, Edge.of(edge, None), grid, method))
    record = ran.record(groups=groups, edge=edge, method=method, **grid.settings())
    return AdaptiveIntensity(
        **record, **points.place(), values=values, grid=grid, sigmas=sigmas, points=points
    )
