"""The risk of one kind of point against another, as spatstat's ``relrisk``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of, positive
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity
from pykit.spatial.bandwidth.risk import cross_validated
from pykit.spatial.geometry.checks import as_points
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde import in_r
from pykit.spatial.kde.kde import METHODS, choose_grid, choose_smoother
from pykit.spatial.maps.districts import count_in
from pykit.spatial.maps.surface import Surface
from pykit.spatial.reference.gaps import largest_gap
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.estimate import Estimate
from pykit.spatial.smoothing.exact import tree_of
from pykit.spatial.smoothing.smoother import Smoother

RELATIVE_RISK = Method(
    "relative_risk",
    spatstat_engine(
        lambda kinds, *grid: [in_r.on_grid(kind, *grid) for kind in kinds],
        steps=lambda kinds, *grid: sum(in_r.steps(kind, *grid) for kind in kinds),
        refuses=lambda kinds, *grid: in_r.refuses(kinds[0], *grid) or in_r.refuses(kinds[1], *grid),
        may_differ=lambda kinds, *grid: any(in_r.may_differ(kind, *grid) for kind in kinds),
    ),
    native_engine(lambda kinds, *grid: [kind.on_grid(*grid) for kind in kinds]),
)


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

    def standard_errors(self) -> Surface:
        """The standard error at each cell, given the locations, by the delta method.

        The engine that gave the risk gives its kernel sums.
        """
        smoother = self.cases.smoother
        if not smoother.is_gaussian or self.cases.edge.mode != "none":
            raise InputError("standard errors need a Gaussian kernel without Diggle's correction")
        kinds, job = (self.cases, self.controls), (self.grid, self.settings["method"])
        squared = [
            replace(k, smoother=smoother.half_variance, points=_squared(k.points)) for k in kinds
        ]
        sums, squares = (RELATIVE_RISK.run(self.engine, both, *job)[0] for both in (kinds, squared))
        with np.errstate(divide="ignore", invalid="ignore"):
            divisor = sums[1] if self.settings["relative"] else sums[0] + sums[1]
            variance = smoother.peak / 2 * (sums[1] ** 2 * squares[0] + sums[0] ** 2 * squares[1])
            return self.with_values(np.sqrt(variance) / divisor**2, "standard error")

    def counted_in(self, shapes: np.ndarray) -> pd.DataFrame:
        """A district's risk is the share among its own points, however they lie in it."""
        cases, controls = (count_in(k.points, shapes)["mass"] for k in (self.cases, self.controls))
        value = cases / (controls if self.settings["relative"] else cases + controls)
        return pd.DataFrame({"cases": cases, "controls": controls, "value": value})

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        """``relrisk`` itself gives a ratio of tails and rounding errors where pykit gives NaN."""
        if self.settings["method"] != "binned" or "values" not in theirs:
            return None
        values = np.array(theirs["values"].values, float)
        if values.shape != self.values.shape:
            return None
        hidden = np.isnan(self.values) & ~np.isnan(values) & self.window.mask(self.grid)
        noise, values[hidden] = values[hidden], np.nan
        rest = largest_gap(self.quantities(), {**theirs, "values": Quantity(values)})
        if not noise.size or rest > DEFAULT_TOLERANCE or not self._unsupported()[hidden].all():
            return None
        return Excuse(
            "known-defect",
            "far from the points relrisk divides tails of the kernel, or the FFT's noise",
            {"such pixels": noise.size, "R's largest there": noise.max(), "error elsewhere": rest},
            covers=("values",),
        )

    def _unsupported(self) -> np.ndarray:
        """The pixels that `near` and `floor` hide, found pair by pair, with no tree and no FFT."""
        grid, window, smoother = self.grid, self.window, self.cases.smoother
        x, y = np.meshgrid(grid.x, grid.y)
        raster, nearest, total = window.raster(grid), np.full(x.shape, np.inf), np.zeros(x.shape)

        def squares(px: float, py: float) -> np.ndarray:
            across, up = smoother.rounded(x - px, y - py)
            return across**2 + up**2

        for kind in (self.cases, self.controls):
            points = kind.points
            weights = np.ones(len(points)) if points.weights is None else points.weights
            for px, py, weight in zip(points.x, points.y, weights, strict=True):
                if weight:
                    nearest = np.minimum(nearest, squares(px, py))
                if kind is self.controls or not self.settings["relative"]:
                    column = np.clip(round((px - grid.x[0]) / grid.dx), 0, len(grid.x) - 1)
                    row = np.clip(round((py - grid.y[0]) / grid.dy), 0, len(grid.y) - 1)
                    kernel = smoother.profile(squares(grid.x[column], grid.y[row]))
                    kept = kernel[raster].sum() if kind.edge.mode == "diggle" else 1
                    total += weight * kernel / (kept or 1)
        floor = (self.settings["floor"] * (1 + 1e-6) + 1e-13) * total[window.mask(grid)].max()
        return (total <= floor) | (
            nearest >= ((self.settings["near"] or np.inf) * smoother.sx) ** 2
        )

    def _evaluate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if self.settings["method"] == "binned":
            return super()._evaluate(x, y)
        kinds = self.cases, self.controls
        return _ratio(kinds, [kind.at(x, y) for kind in kinds], x, y, self.settings)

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
    near: float | None = 3.0,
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
    near : float or None
        The risk is NaN where no point lies within this many sigmas. None, as R, sets no limit.
    floor : float
        It is NaN too where its denominator is at most this share of one point's kernel at its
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
        "near": None if near is None else positive("near", near),
        "floor": positive("floor", floor, or_zero=True),
    }
    pooled = cases.with_locations(np.append(cases.x, controls.x), np.append(cases.y, controls.y))
    if sigma is None and radius is None and varcov is None:
        sigma = cross_validated(cases, controls, pooled, engine)
    smoother = choose_smoother(pooled, kernel, sigma, radius, varcov, adjust, engine)
    grid = choose_grid(pooled, smoother, cell, shape, method)
    kinds = tuple(Estimate(k, smoother, correction, true_tails=True) for k in (cases, controls))
    intensities, ran = RELATIVE_RISK.run(engine, kinds, grid, method)
    x, y = np.meshgrid(grid.x, grid.y)
    return Risk(
        **ran.record(**{**kinds[0].settings(), "edge": edge}, **settings, **grid.settings()),
        values=_ratio(kinds, intensities, x, y, settings),
        grid=grid,
        name="relative risk" if relative else "probability of a case",
        per_area=False,
        cases=kinds[0],
        controls=kinds[1],
        **cases.place(),
    )


def _squared(points: Points) -> Points:
    return points if points.weights is None else points.with_weights(points.weights**2)


def _ratio(
    kinds: tuple[Estimate, ...],
    intensities: list[np.ndarray],
    x: np.ndarray,
    y: np.ndarray,
    settings: Any,
) -> np.ndarray:
    (cases, controls), smoother = intensities, kinds[0].smoother
    denominator = controls if settings["relative"] else cases + controls
    if settings["method"] == "binned":
        scale = np.nanmax(denominator, initial=0)
    else:
        scale = smoother.peak * kinds[1].points.total / len(kinds[1].points)
    shown = denominator > settings["floor"] * scale
    if settings["near"]:
        gaps = [_to_nearest(kind.points, smoother, x[shown], y[shown]) for kind in kinds]
        shown[shown] = np.minimum(*gaps) <= settings["near"] * smoother.sx
    return cases / np.where(shown, denominator, np.nan)


def _to_nearest(points: Points, smoother: Smoother, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The distance to the nearest point that has weight, in the plane where the kernel is round."""
    rows = slice(None) if points.weights is None else points.weights > 0
    tree = tree_of(*smoother.rounded(points.x[rows], points.y[rows]))
    return tree.query(np.column_stack(smoother.rounded(x, y)))[0]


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
