"""The pair correlation function, as spatstat's ``pcf``."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.core.arguments import one_of, positive
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.pairs.pair_kernels import epanechnikov_sums
from pykit.spatial.pairs.weighted_k import IN_R, PAIRS_R, Estimates, listing_limits
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.summaries.close_pairs import PairSums, default_rmax, is_even
from pykit.spatial.summaries.curves import Curves, by_field, corrections_in, distances

NEAR_ZERO = {"jones_foster": "JonesFoster", "convolution": "convolution", "none": "none"}
_FEW_POINTS = 300
_SIGMAS = math.sqrt(5)  # in the half-width of an Epanechnikov kernel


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

    def exact(self, points: Points, reach: float) -> Estimates:
        breaks = np.unique([self.r - self.half_width, self.r + self.half_width])
        sums = PairSums(points.window, breaks, self.corrections, reach=reach, powers=4)(points)
        arguments = breaks, np.array(self.r), self.half_width
        return {name: epanechnikov_sums(sums[name], *arguments) for name in self.corrections}

    def on_nodes(self, points: Points, reach: float) -> Estimates:
        """The kernel sums as ``density`` takes them, from distances binned onto nodes."""
        pad, count = 4 * self.half_width / _SIGMAS, max(512, 2 ** math.ceil(math.log2(len(self.r))))
        nodes, step = np.linspace(-pad, self.r[-1] + pad, count, retstep=True)
        taps = 0.75 * np.maximum(1 - (np.arange(1 - count, count) * step / self.half_width) ** 2, 0)
        sums = PairSums(points.window, nodes, self.corrections, reach=reach, powers=2)(points)
        found = {}
        for name in self.corrections:
            below = -sums[name][1] / step
            masses = sums[name][0] - below + np.append(below[1:], 0)
            found[name] = np.interp(self.r, nodes, np.convolve(taps, masses, "valid"))
        return {name: values / self.half_width for name, values in found.items()}


def _natively(points: Points, job: _Smoothing) -> Estimates:
    p = np.minimum(job.r / job.half_width, 1)
    # The kernel's moments over the distances that are not negative.
    a0, a1 = 0.5 + 0.75 * p - p**3 / 4, -3 / 16 * (1 - p**2) ** 2
    a2 = 0.1 + p**3 / 4 - 0.15 * p**5
    near = min(2 * job.half_width, job.reach) if job.binned else job.reach
    is_linear = job.near_zero == "jones_foster"
    exact = job.exact(points, near) if is_linear or not job.binned else {}
    plain = job.on_nodes(points, job.reach) if job.binned else {n: s[0] for n, s in exact.items()}
    nearby = job.on_nodes(points, near) if job.binned and is_linear else plain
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
) -> Curves:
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
    found, ran = PAIR_CORRELATION.run(engine, points, job)
    record = ran.record(
        correction=corrections, sigma=half_width / _SIGMAS, near_zero=near_zero, binned=job.binned
    )
    return Curves(
        **record, function="g", r=asked, theoretical=np.ones(len(asked)), **by_field(found)
    )
