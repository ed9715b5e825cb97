"""The risk of one kind of point against another, as spatstat's ``relrisk``."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.bridge.old_method import Method
from pykit.core.arguments import one_of, positive
from pykit.core.errors import InputError
from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity
from pykit.spatial import r_cost
from pykit.spatial.bandwidth import criteria
from pykit.spatial.bandwidth.bandwidth import BANDWIDTH_R, read_curve
from pykit.spatial.defects import largest_gap
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points, as_points
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.edges import Edge
from pykit.spatial.kde.estimate import METHODS, SPATSTAT, Estimate
from pykit.spatial.kde.exact import nearest_distances
from pykit.spatial.kde.kde import choose_smoother
from pykit.spatial.maps.surface import Surface

RELATIVE_RISK = Method("relative_risk", ("r", "native"), SPATSTAT)

_SIGMAS_TRIED = 32


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Risk(Surface):
    """A `Surface` of the probability that a point is a case, or of cases for each control."""

    cases: Estimate
    controls: Estimate

    @property
    def sigma(self) -> float | tuple[float, float]:
        return self.cases.smoother.sigma

    def quantities(self) -> dict[str, Quantity]:
        return {**super().quantities(), "sigma": Quantity(self.sigma)}

    def excuse(self, engine: str, theirs: Mapping[str, Quantity]) -> Excuse | None:
        """``relrisk`` itself gives a ratio of rounding errors where pykit gives NaN."""
        if self.settings["method"] != "binned" or "values" not in theirs:
            return None
        values = np.array(theirs["values"].values, float)
        if values.shape != self.values.shape:
            return None
        pixels = (
            kind.on_grid(self.grid, "binned", "native") for kind in (self.cases, self.controls)
        )
        floored = np.isnan(_ratio(next(pixels), next(pixels), self.controls, self.settings))
        floored &= self.window.mask(self.grid) & ~np.isnan(values)
        noise, values[floored] = values[floored], np.nan
        rest = largest_gap(self.quantities(), {**theirs, "values": Quantity(values)})
        if not noise.size or rest > DEFAULT_TOLERANCE:
            return None
        return Excuse(
            "known-defect",
            "relrisk divides by little more than the FFT's noise far from the points",
            {"such pixels": noise.size, "R's largest there": noise.max(), "error elsewhere": rest},
        )

    def _evaluate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if self.settings["method"] == "binned":
            return super()._evaluate(x, y)
        return _ratio(self.cases.at(x, y), self.controls.at(x, y), self.controls, self.settings)

    def headline(self) -> str:
        return (
            f"{super().headline()}\n{len(self.cases.points):,} cases and "
            f"{len(self.controls.points):,} controls; {self.cases.smoother}"
        )


@RELATIVE_RISK
def relative_risk(
    cases: Points,
    controls: Points,
    *,
    relative: bool = False,
    kernel: str = "gaussian",
    sigma: Any = None,
    radius: float | None = None,
    varcov: Any = None,
    adjust: float = 1.0,
    cell: Any = None,
    shape: Any = None,
    edge: str = "none",
    method: str = "exact",
    edge_raster: Any = None,
    floor: float = 1e-6,
    engine: str = "auto",
) -> Risk:
    """Estimate where one kind of point is common beside another, such as check-ins and check-outs.

    Parameters
    ----------
    cases, controls : Points
        In one window. If neither was given a window, it is the bounding box of both.
    relative : bool
        Give the intensity of cases over that of controls, and not over that of both.
    sigma : float, pair, str or Bandwidth, optional
        One bandwidth for both kinds; a named selector sees them pooled. By default it is chosen
        by likelihood cross-validation of the kinds, as in ``bw.relrisk``.
    kernel, radius, varcov, adjust, cell, shape, edge, method, edge_raster, engine
        As for `kde`. The uniform edge correction cancels in the ratio.
    floor : float
        The risk is NaN where its denominator is at most this share of one point's kernel at its
        peak, or for the binned method of the highest pixel. Below that it would be noise.

    Returns
    -------
    Risk
        A `Surface`, at the cost of two calls of `kde`. See Bithell (1990), Statistics in
        Medicine 9.

    Examples
    --------
    >>> import pykit as pk
    >>> cases, controls = pk.Points([1, 2], [1, 1]), pk.Points([2, 9], [1, 9])
    >>> risk = pk.relative_risk(cases, controls, kernel="disc", radius=2)
    >>> risk.at([1.5, 9, 5], [1, 9, 5]).round(2)
    array([0.67, 0.  ,  nan])
    """
    cases, controls = _in_one_window(as_points(cases, "cases"), as_points(controls, "controls"))
    one_of("method", method, METHODS)
    correction = Edge.of(edge, edge_raster if method == "exact" else None)
    if correction.mode == "uniform":
        correction = Edge("none")
    settings = {
        "relative": bool(relative),
        "method": method,
        "floor": positive("floor", floor, or_zero=True),
    }
    grid = Grid.over(cases.window.bounds, cell=cell, shape=shape)
    pooled = _pooled(cases, controls)
    if sigma is None and radius is None and varcov is None:
        sigma = _cross_validated(cases, controls, pooled, engine)
    smoother = choose_smoother(pooled, kernel, sigma, radius, varcov, adjust, engine)
    seconds, beyond_r = Estimate(pooled, smoother, correction).cost_in_r(grid, method)
    engine = r_cost.choose(RELATIVE_RISK, engine, 2 * seconds, beyond_r)
    first, second = (
        Estimate(kind, smoother, correction, true_tails=True) for kind in (cases, controls)
    )
    intensities = (estimate.on_grid(grid, method, engine) for estimate in (first, second))
    return Risk(
        **RELATIVE_RISK.record(
            engine, **{**first.settings(), "edge": edge}, **settings, **grid.settings()
        ),
        values=_ratio(next(intensities), next(intensities), second, settings),
        grid=grid,
        name="relative risk" if relative else "probability of a case",
        per_area=False,
        cases=first,
        controls=second,
        **cases.place(),
    )


def _ratio(
    cases: np.ndarray, controls: np.ndarray, of_controls: Estimate, settings: Any
) -> np.ndarray:
    denominator = controls if settings["relative"] else cases + controls
    if settings["method"] == "binned":
        scale = np.nanmax(denominator, initial=0)
    else:
        scale = of_controls.smoother.peak * of_controls.points.total / len(of_controls.points)
    return cases / np.where(denominator > settings["floor"] * scale, denominator, np.nan)


def _in_one_window(cases: Points, controls: Points) -> tuple[Points, Points]:
    for name, kind in (("cases", cases), ("controls", controls)):
        if not kind.total:
            raise InputError(f"{name} must hold a point with a weight above 0")
    x, y = controls.x, controls.y
    if cases.crs != controls.crs:
        if not (cases.projection and controls.projection):
            raise InputError("cases and controls must have the same CRS")
        x, y = cases.projection.to_metres(*controls.projection.to_lonlat(x, y))
    elif cases.window == controls.window:
        return cases, controls
    if cases.window_given or controls.window_given:
        raise InputError(
            f"cases and controls must have the same window, got the {cases.window} "
            f"and the {controls.window}"
        )
    window = Window.around(np.append(cases.x, x), np.append(cases.y, y))
    return (
        cases.with_locations(cases.x, cases.y, cases.weights, window),
        cases.with_locations(x, y, controls.weights, window),
    )


def _pooled(cases: Points, controls: Points) -> Points:
    return cases.with_locations(np.append(cases.x, controls.x), np.append(cases.y, controls.y))


def _cross_validated(cases: Points, controls: Points, pooled: Points, engine: str) -> float:
    if (
        cases.weights is not None
        or controls.weights is not None
        or min(len(cases), len(controls)) < 2
    ):
        raise InputError(
            "give sigma: cross-validation needs two or more unweighted points of each kind"
        )
    is_case = np.arange(len(pooled)) < len(cases)
    seconds = 2 * r_cost.search_seconds(pooled, _SIGMAS_TRIED)
    if r_cost.choose(RELATIVE_RISK, engine, seconds) == "r":
        curve = BANDWIDTH_R.call("risk_bandwidth", pattern=pooled.for_r(), is_case=is_case)
        sigmas, losses = curve["sigmas"], curve["criterion"]
    else:
        sigmas = _search_range(cases, controls)
        losses = criteria.misclassification(cases, controls, sigmas)
    return read_curve(sigmas, losses, "the cross-validation of relative risk")[0]


def _search_range(cases: Points, controls: Points) -> np.ndarray:
    """spatstat's: from a fifth to twenty times Stoyan's rule, within the pattern's own scales."""
    window = cases.window
    fine, coarse = sorted(0.15 * math.sqrt(window.area / len(kind)) for kind in (cases, controls))
    places = np.concatenate([np.unique(kind.x + 1j * kind.y) for kind in (cases, controls)])
    low = max(nearest_distances(places.real, places.imag).min(), fine / 5)
    high = min(math.hypot(*window.sides) / 4, 20 * coarse)
    return np.geomspace(min(low, high), max(low, high), _SIGMAS_TRIED)
