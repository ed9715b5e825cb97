"""The pair correlation function, as spatstat's ``pcf``."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pykit.core.arguments import one_of, positive
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Excuse, Quantity
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.line.sums import linear_counts
from pykit.spatial.pairs.pair_kernels import epanechnikov_sums
from pykit.spatial.pairs.weighted_k import IN_R, PAIRS_R, Estimates, listing_limits
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.summaries.close_pairs import PairSums, default_rmax, is_even
from pykit.spatial.summaries.curves import Curves, by_field, corrections_in, distances
from pykit.spatial.summaries.missed_crossings import Rerun, circles

NEAR_ZERO = {"jones_foster": "JonesFoster", "convolution": "convolution", "none": "none"}
_FEW_POINTS = 300
_SIGMAS = math.sqrt(5)  # in the half-width of an Epanechnikov kernel
_Sums = Callable[[float], Estimates]  # over the pairs within a distance


@dataclass(frozen=True)
class _Smoothing:
    r: np.ndarray
    corrections: tuple[str, ...]
    half_width: float
    near_zero: str
    binned: bool

    @property
    def reach(self) -> float:
        return float(self.r[-1]) + self.half_width

    @property
    def nodes(self) -> np.ndarray:
        """Those onto which ``density`` bins the distances."""
        pad, count = 4 * self.half_width / _SIGMAS, max(512, 2 ** math.ceil(math.log2(len(self.r))))
        return np.linspace(-pad, self.r[-1] + pad, count)

    def from_nodes(self, masses: np.ndarray) -> np.ndarray:
        nodes = self.nodes
        offsets = np.arange(1 - len(nodes), len(nodes)) * np.ptp(nodes) / (len(nodes) - 1)
        taps = _epanechnikov(offsets / self.half_width) / self.half_width
        return np.interp(self.r, nodes, np.convolve(taps, masses, "valid"))


def _epanechnikov(u: np.ndarray) -> np.ndarray:
    return 0.75 * np.maximum(1 - u**2, 0)


def _natively(points: Points, job: _Smoothing) -> Estimates:
    def exact(reach: float) -> Estimates:
        breaks = np.unique([job.r - job.half_width, job.r + job.half_width])
        sums = PairSums(points.window, breaks, job.corrections, reach=reach, powers=4)(points)
        arguments = breaks, np.array(job.r), job.half_width
        return {name: epanechnikov_sums(sums[name], *arguments) for name in job.corrections}

    def binned(reach: float) -> Estimates:
        nodes, found = job.nodes, {}
        sums = PairSums(points.window, nodes, job.corrections, reach=reach, powers=2)(points)
        for name in job.corrections:
            below = -sums[name][1] / (np.ptp(nodes) / (len(nodes) - 1))
            found[name] = job.from_nodes(sums[name][0] - below + np.append(below[1:], 0))
        return found

    return _from_sums(points, job, exact, binned)


def _from_arcs(points: Points, job: _Smoothing) -> Estimates:
    """The isotropic estimate slowly, pair by pair."""
    gaps, weights = map(np.concatenate, zip(*circles(points, job.reach), strict=True))
    order = np.argsort(gaps)
    gaps, weights, h = gaps[order], weights[order], job.half_width

    def exact(reach: float) -> Estimates:
        sums = []
        for r in job.r:
            near = slice(*np.searchsorted(gaps, [r - h, min(r + h, reach)], "right"))
            u = (r - gaps[near]) / h
            heights = _epanechnikov(u) * weights[near] / h
            sums.append((heights.sum(), heights @ u))
        return {"isotropic": np.transpose(sums)}

    def binned(reach: float) -> Estimates:
        nodes, near = job.nodes, gaps <= reach
        masses = linear_counts(gaps[near], nodes[0], nodes[-1], len(nodes), weights[near])
        return {"isotropic": job.from_nodes(masses[:-1])}

    return _from_sums(points, job, exact, binned)


def _from_sums(points: Points, job: _Smoothing, exact_to: _Sums, binned_to: _Sums) -> Estimates:
    """g from kernel sums: those of `epanechnikov_sums`, and those of the binned distances."""
    p = np.minimum(job.r / job.half_width, 1)
    # The kernel's moments over the distances that are not negative.
    a0, a1 = 0.5 + 0.75 * p - p**3 / 4, -3 / 16 * (1 - p**2) ** 2
    a2 = 0.1 + p**3 / 4 - 0.15 * p**5
    near = min(2 * job.half_width, job.reach) if job.binned else job.reach
    is_linear = job.near_zero == "jones_foster"
    exact = exact_to(near) if is_linear or not job.binned else {}
    plain = binned_to(job.reach) if job.binned else {n: s[0] for n, s in exact.items()}
    nearby = binned_to(near) if job.binned and is_linear else plain
    scale = points.window.area / (len(points) * (len(points) - 1) * 2 * np.pi)
    found = {}
    for name, sums in plain.items():
        smooth = np.maximum(sums, 0) / (1 if job.near_zero == "none" else a0)
        if is_linear:
            linear = (a2 * exact[name][0] - a1 * exact[name][1]) / (a0 * a2 - a1**2)
            linear += sums - nearby[name]
            known = smooth > 1e-12 * smooth.max()
            smooth[known] *= np.exp(linear[known] / smooth[known] - 1)
        found[name] = scale * smooth / np.where(job.r > 0, job.r, np.nan)
    return found


def _in_r(points: Points, job: _Smoothing) -> Estimates:
    columns = PAIRS_R.call(
        "pair_correlation",
        pattern=points.for_r(),
        r=job.r,
        corrections=tuple(IN_R[name] for name in job.corrections),
        bw=job.half_width / _SIGMAS,
        near_zero=NEAR_ZERO[job.near_zero],
        binned=job.binned,
    )
    return dict(zip(job.corrections, columns, strict=True))


PAIR_CORRELATION = Method(
    "pair_correlation",
    spatstat_engine(_in_r, **listing_limits(lambda _, job: job.reach)),
    native_engine(_natively),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PairCorrelation(Curves):
    """The `Curves` of g: `isotropic`, `translation` and `uncorrected`."""

    points: Points
    smoothing: _Smoothing

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        if self.points.window.is_rectangle or self.isotropic is None or "isotropic" not in theirs:
            return None
        rerun = Rerun(partial(_estimate, job=self.smoothing), self.points)
        return rerun.excuse(self, theirs, _from_arcs(self.points, self.smoothing))


@PAIR_CORRELATION
def pair_correlation(
    points: Points,
    *,
    r: Any = None,
    rmax: float | None = None,
    correction: Any = ("isotropic", "translation"),
    sigma: float | None = None,
    stoyan: float = 0.15,
    near_zero: str | None = None,
    binned: bool = False,
    engine: str = "auto",
) -> PairCorrelation:
    """Estimate g: how much commoner than by chance pairs are at each distance.

    Parameters
    ----------
    points, r, rmax, engine
        As for `ripley_k`; `r` starts at 0, where g has no value.
    correction : str or sequence of str
        Any of "isotropic", "translation" and "none".
    sigma : float, optional
        The standard deviation of the Epanechnikov kernel that smooths the distances. By default
        its half-width is `stoyan` over the square root of the intensity.
    near_zero : {"jones_foster", "convolution", "none"}, optional
        Makes up for the kernel's part below 0. By default the first, up to 300 points.
    binned : bool
        Bin the distances first, as spatstat does by default. That can cost 5% at short ones.

    References
    ----------
    Stoyan and Stoyan (1994), Fractals, Random Shapes and Point Fields; Jones and Foster (1996),
    Statistica Sinica 6.

    Examples
    --------
    >>> import pykit as pk
    >>> round(float(pk.pair_correlation(pk.random_points(2000, seed=1)).values[200]), 1)
    1.0
    """
    points = unweighted(as_points(points), "pair_correlation", at_least=2)
    asked = distances(r, rmax, default_rmax(points))
    refuse_degrees(points, None if r is None and rmax is None else asked[-1])
    if asked[0] or not is_even(asked):
        raise InputError("r must be evenly spaced from 0")
    half_width = positive("stoyan", stoyan) * math.sqrt(points.window.area / len(points))
    half_width = half_width if sigma is None else positive("sigma", sigma) * _SIGMAS
    near_zero = near_zero or ("jones_foster" if len(points) <= _FEW_POINTS else "convolution")
    corrections = corrections_in(correction, ("isotropic", "translation", "none"))
    one_of("near_zero", near_zero, NEAR_ZERO)
    job = _Smoothing(asked, corrections, half_width, near_zero, bool(binned))
    return _estimate(points, job, engine)


def _estimate(points: Points, job: _Smoothing, engine: str) -> PairCorrelation:
    found, ran = PAIR_CORRELATION.run(engine, points, job)
    settings = {"correction": job.corrections, "sigma": job.half_width / _SIGMAS}
    return PairCorrelation(
        **ran.record(**settings, near_zero=job.near_zero, binned=job.binned),
        **by_field(found),
        function="g",
        unit=points.window.unit.on_axis(points.crs),
        r=job.r,
        theoretical=np.ones(len(job.r)),
        points=points,
        smoothing=job,
    )
