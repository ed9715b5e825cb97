"""ks's sums straight from their definitions: slow, and apart from the native engine's code.

A known defect of ks is accepted only for a native result that these confirm.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import interpolate, signal, special, stats

from pykit.spatial.ks.binning import KERNEL_REACH, NODES
from pykit.spatial.ks.estimate import KsEstimate


def density(estimate: KsEstimate) -> dict[str, Any]:
    """The quantities of a `KsDensity`, but for H."""
    xy, H, nodes = estimate.xy, estimate.H, estimate.nodes
    shares = estimate.weights / len(xy)
    x, y = map(np.linspace, nodes.low, nodes.high, nodes.size)
    kernel = stats.multivariate_normal(
        cov=stats.Covariance.from_cholesky(np.linalg.cholesky(H))
    ).pdf

    def summed(at: np.ndarray, boxed: bool = False) -> np.ndarray:
        total = np.zeros(at.shape[:-1])
        variances, axes = np.linalg.eigh(H)
        box = (estimate.support or np.inf) * (axes**2 @ np.sqrt(variances)) / nodes.step
        for point, share in zip(xy, shares, strict=True):
            cells = (at - point) / nodes.step
            held = ((cells > -box - 1 + 1e-7) & (cells <= box + 1e-7)).all(axis=-1) | (not boxed)
            total += share * kernel(at - point) * held
        return total

    if estimate.binned:
        gaps = _offsets(x, y, KERNEL_REACH * np.linalg.norm(H, 2) ** 0.5)
        taps = np.reshape(kernel(gaps), gaps.shape[:2])
        values = signal.convolve(_binned(xy, shares, x, y), taps, "same")
    else:
        values = summed(np.stack(np.meshgrid(x, y), axis=-1), boxed=True)
    beyond = [np.append(axis, 2 * axis[-1] - axis[-2]) for axis in (x, y)]
    read = interpolate.RegularGridInterpolator(beyond, np.pad(values.T, (0, 1)), "linear", False, 0)
    found = {"values": values, "x": x, "y": y, "cont": np.percentile(read(xy), range(99, 0, -1))}
    if estimate.at is not None:
        found["estimates"] = read(estimate.at) if estimate.binned else summed(estimate.at)
    return found


@dataclass(frozen=True, eq=False)
class DirectPairs:
    """Stands in for `Pairs`: every pair of the points `xy`, or of the nodes if they are binned."""

    xy: np.ndarray
    margin: float | None = None

    @classmethod
    def binned(cls, xy: np.ndarray, margin: float, defect: None) -> DirectPairs:
        return cls(xy, margin)

    @classmethod
    def exact(cls, xy: np.ndarray, narrowest: float, widest: float) -> DirectPairs:
        return cls(xy)

    def mean(self, covariance: np.ndarray) -> float:
        (a, b), (_, c) = np.linalg.inv(covariance)
        blocks = self._gaps(KERNEL_REACH * np.linalg.norm(covariance, 2) ** 0.5)
        total = sum(
            np.sum(w * np.exp(-(a * x * x + c * y * y) / 2 - b * x * y)) for x, y, w in blocks
        )
        return float(total / (2 * np.pi * np.sqrt(np.linalg.det(covariance))))

    def derivatives(self, order: int, sd: float) -> np.ndarray:
        total, hermite = np.zeros(order + 1), special.eval_hermitenorm
        for x, y, shares in self._gaps((KERNEL_REACH + order) * sd):
            heights = shares * stats.norm.pdf(x, scale=sd) * stats.norm.pdf(y, scale=sd)
            for i in range(order + 1):
                total[i] += np.sum(heights * hermite(order - i, x / sd) * hermite(i, y / sd))
        return total / sd**order

    @cached_property
    def _lags(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        xy = self.xy
        x, y = np.linspace(xy.min(axis=0) - self.margin, xy.max(axis=0) + self.margin, NODES).T
        shares = _binned(xy, np.full(len(xy), 1 / len(xy)), x, y)
        return x, y, signal.correlate(shares, shares)

    def _gaps(self, reach: float) -> Iterator[tuple[np.ndarray, np.ndarray, Any]]:
        """Blocks of the gaps along x and y, with their shares. Only binned sums end at `reach`."""
        if self.margin is None:
            for block in np.array_split(self.xy, 1 + len(self.xy) // 100):
                across, up = (block[:, None] - self.xy).T
                yield across, up, len(self.xy) ** -2.0
        else:
            x, y, table = self._lags
            gaps = _offsets(x, y, reach)
            bottom, left = (np.array(table.shape) - gaps.shape[:2]) // 2
            yield gaps[..., 0], gaps[..., 1], table[bottom:-bottom, left:-left]


def _offsets(x: np.ndarray, y: np.ndarray, reach: float) -> np.ndarray:
    """The gaps between nodes at which ks samples a kernel, with x and y along the last axis."""
    steps = [
        np.arange(2 - len(axis), len(axis) - 1) * np.ptp(axis) / (len(axis) - 1) for axis in (x, y)
    ]
    return np.stack(np.meshgrid(*(gaps[np.abs(gaps) < reach] for gaps in steps)), axis=-1)


def _binned(xy: np.ndarray, shares: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    across, up = (
        interpolate.BSpline.design_matrix(values, np.r_[axis[0], axis, axis[-1]], 1)
        for values, axis in zip(xy.T, (x, y), strict=True)
    )
    return (up.T.multiply(shares) @ across).toarray()
