"""The bandwidth of `smooth_marks`, as spatstat's ``bw.smoothppp``."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.threads import run_each
from pykit.spatial.bandwidth.bandwidth import Curve, read_curve, warn_at_limit
from pykit.spatial.bandwidth.criteria import BANDWIDTH_R, search_steps
from pykit.spatial.geometry.checks import refuse_degrees
from pykit.spatial.geometry.points import Points
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.smoothing.exact import Neighbours, nearest_distances, tree_of
from pykit.spatial.smoothing.smoother import Smoother

_NAME = "the cross-validation of the marks"
_SIGMAS_TRIED = 32
_UNDERFLOW = 1e-200  # of a kernel's peak; the few nearest points then make the whole mean
_NEAREST = 8


def cross_validated(points: Points, marks: np.ndarray, engine: str) -> float:
    """The sigma at which the other points best predict each one's mark."""
    if (
        points.weights is not None
        or len(points) < 2
        or not nearest_distances(points.x, points.y).any()
    ):
        raise InputError("give sigma: cross-validation needs unweighted points that lie apart")
    refuse_degrees(points)
    (sigmas, losses), _ = _CURVE.run(engine, points, marks)
    sigma, limit = read_curve(sigmas, losses, _NAME)
    warn_at_limit(_NAME, sigma, limit)
    return sigma


def _natively(points: Points, marks: np.ndarray) -> Curve:
    gaps, diagonal = nearest_distances(points.x, points.y), math.hypot(*points.window.sides)
    stoyan = 0.15 * math.sqrt(points.window.area / len(points) / 5)
    low = min(max(1.1 * gaps[gaps > 0].min(), stoyan / 5), diagonal / 8)
    high = min(max(3 * gaps[gaps > 0].mean(), 20 * stoyan), diagonal / 2)
    others, raised = Neighbours(points.x, points.y), marks - marks.min() + (np.ptp(marks) or 1)
    tree = tree_of(points.x, points.y)
    near, rows = (found[:, 1:] for found in tree.query(tree.data, min(1 + _NEAREST, len(points))))

    def loss(sigma: float) -> float:
        smoother = Smoother.of("gaussian", sigma)
        total, above = (others.sum_of_others(weights, smoother) for weights in (None, raised))
        lost = total < _UNDERFLOW * smoother.peak
        shares = smoother.profile(near[lost] ** 2 - near[lost, :1] ** 2)
        total[lost], above[lost] = shares.sum(axis=1), (shares * raised[rows[lost]]).sum(axis=1)
        return float(np.mean((raised - above / total) ** 2))

    sigmas = np.geomspace(low, high, _SIGMAS_TRIED)
    return sigmas, np.array(run_each(loss, sigmas))


def _in_r(points: Points, marks: np.ndarray) -> Curve:
    curve = BANDWIDTH_R.call("marks_bandwidth", pattern=points.for_r(), marks=marks)
    return curve["sigmas"], curve["criterion"]


_CURVE = Method(
    "smooth_marks",
    spatstat_engine(_in_r, steps=lambda points, _: search_steps(points, 2 * _SIGMAS_TRIED)),
    native_engine(_natively),
)
