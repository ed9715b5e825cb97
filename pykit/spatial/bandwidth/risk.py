"""The common bandwidth of `relative_risk`, as spatstat's ``bw.relrisk``."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.threads import run_each
from pykit.spatial.bandwidth.bandwidth import Curve, read_curve, warn_at_limit
from pykit.spatial.bandwidth.criteria import BANDWIDTH_R, search_steps
from pykit.spatial.bandwidth.duplicates import without_duplicates
from pykit.spatial.geometry.checks import refuse_degrees
from pykit.spatial.geometry.points import Points
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.smoothing.exact import Neighbours, nearest_distances
from pykit.spatial.smoothing.smoother import Smoother

_NAME = "the cross-validation of relative risk"
_SIGMAS_TRIED = 32


def cross_validated(cases: Points, controls: Points, pooled: Points, engine: str) -> float:
    if cases.weights is not None or controls.weights is not None:
        raise InputError("give sigma: cross-validation needs unweighted points")
    refuse_degrees(pooled)

    def select(rows: np.ndarray, engine: str) -> tuple[float, str | None]:
        is_case = rows < len(cases)
        if min(is_case.sum(), (~is_case).sum()) < 2:
            raise InputError("give sigma: cross-validation needs two or more points of each kind")
        points = pooled.with_locations(pooled.x[rows], pooled.y[rows])
        (sigmas, losses), _ = _CURVE.run(engine, points, is_case)
        return read_curve(sigmas, losses, _NAME)

    sigma, limit = select(np.arange(len(pooled)), engine)
    warn_at_limit(_NAME, sigma, limit)
    # A case and a control in one place are not duplicates.
    apart = pooled.y + 2 * pooled.window.sides[1] * (np.arange(len(pooled)) < len(cases))
    without_duplicates(_NAME, sigma, pooled.x, apart, lambda rows: select(rows, "native")[0])
    return sigma


def _in_r(points: Points, is_case: np.ndarray) -> Curve:
    curve = BANDWIDTH_R.call("risk_bandwidth", pattern=points.for_r(), is_case=is_case)
    return curve["sigmas"], curve["criterion"]


def _natively(points: Points, is_case: np.ndarray) -> Curve:
    kinds = [points.with_locations(points.x[rows], points.y[rows]) for rows in (is_case, ~is_case)]
    sigmas = _search_range(*kinds)
    return sigmas, _misclassification(kinds[0], kinds[1], sigmas)


_CURVE = Method(
    "relative_risk",
    spatstat_engine(_in_r, steps=lambda points, _: search_steps(points, 2 * _SIGMAS_TRIED)),
    native_engine(_natively),
)


def _search_range(cases: Points, controls: Points) -> np.ndarray:
    """spatstat's: from a fifth to twenty times Stoyan's rule, within the pattern's own scales."""
    window = cases.window
    fine, coarse = sorted(0.15 * math.sqrt(window.area / len(kind)) for kind in (cases, controls))
    places = np.concatenate([np.unique(kind.x + 1j * kind.y) for kind in (cases, controls)])
    low = max(nearest_distances(places.real, places.imag).min(), fine / 5)
    high = min(math.hypot(*window.sides) / 4, 20 * coarse)
    return np.geomspace(min(low, high), max(low, high), _SIGMAS_TRIED)


def _misclassification(cases: Points, controls: Points, sigmas: np.ndarray) -> np.ndarray:
    """Minus the mean log of the probability that the other points give to each point's own kind."""
    kinds = [Neighbours(kind.x, kind.y) for kind in (cases, controls)]
    pooled = Neighbours(np.append(cases.x, controls.x), np.append(cases.y, controls.y))
    loneliest = max(nearest_distances(kind.x, kind.y).max() for kind in kinds)
    least_reach = 2 * nearest_distances(pooled.x, pooled.y).max()

    def at(sigma: float) -> float:
        smoother = Smoother.of("gaussian", sigma)
        if loneliest > max(smoother.reach, least_reach):
            return np.inf  # spatstat's kernel is cut off before that point's own kind
        own = np.concatenate([kind.sum_of_others(None, smoother) for kind in kinds])
        with np.errstate(divide="ignore", invalid="ignore"):
            return -np.log(own / pooled.sum_of_others(None, smoother)).mean()

    return np.array(run_each(at, sigmas))
