"""ks's grid of nodes, its linear binning, and the defects of its binned sums."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.bridge.worker.client import RScript
from pykit.core.arguments import read_only
from pykit.core.errors import InputError
from pykit.spatial.ks.binning_kernels import bin_linearly

KS_R = RScript("spatial/ks")
NODES = 151
PADDING = 3.7  # bandwidths, between the data and the ends of the grid
KERNEL_REACH = 4  # bandwidths
R_BINS_ABOVE = 500
SHIFT = "ks moves a binned sum up by one cell along each axis with an even kernel length"
SHORT_KERNEL = (
    "ks 1.14 ends a binned kernel by its widest axis, though a tilted one reaches further"
)
# The native engine can imitate each of these defects, to prove that it explains a difference.
DEFECTS = (SHIFT, SHORT_KERNEL)


@dataclass(frozen=True, eq=False)
class Nodes:
    """`size` evenly spaced nodes from `low` to `high`; each of the three is (along x, along y)."""

    low: np.ndarray
    high: np.ndarray
    size: np.ndarray

    @classmethod
    def around(cls, xy: np.ndarray, margin: Any, size: Any = (NODES, NODES)) -> Nodes:
        low, high = (np.array([end(xy[:, 0]), end(xy[:, 1])]) for end in (np.min, np.max))
        return cls(low - margin, high + margin, np.array(size))

    @property
    def step(self) -> np.ndarray:
        return (self.high - self.low) / (self.size - 1)

    def holds(self, xy: np.ndarray) -> np.ndarray:
        (x, y), low, high = xy.T, self.low, self.high
        return (x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1])

    def counts(self, xy: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """The linearly binned points, with a row for each y."""
        counts = np.zeros(self.size[::-1])
        weights = np.empty(0) if weights is None else weights
        bin_linearly(read_only(xy), read_only(weights), self.low, self.step, counts)
        return counts

    def lengths(self, reach: float) -> np.ndarray:
        """Along x and y, one more than the last offset at which ks samples a kernel."""
        return np.clip(np.ceil(reach / self.step), 1, self.size - 1).astype(int)

    def shift(self, reach: float) -> np.ndarray:
        """By how many cells, 0 or 1 along x and y, ks 1.15.1 moves a sum of that kernel."""
        return 1 - self.lengths(reach) % 2


def is_binned(binned: Any, points: int) -> bool:
    if not isinstance(binned, bool | np.bool_) and binned != "auto":
        raise InputError(f'binned must be True, False or "auto", got {binned!r}')
    return points > R_BINS_ABOVE if binned == "auto" else bool(binned)


def ks_shifts() -> bool:
    """Whether the installed ks has the defect, judged by what it does."""
    return bool(KS_R.call("ks_shifts")[0])


def square_root(matrix: np.ndarray) -> np.ndarray:
    """The symmetric root of a positive definite 2 × 2 matrix."""
    root = math.sqrt(determinant(matrix))
    return (matrix + root * np.eye(2)) / math.sqrt(np.trace(matrix) + 2 * root)


def determinant(matrix: np.ndarray) -> float:
    return float(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0])


def widest_sd(covariance: np.ndarray, defect: str | None = None) -> float:
    (xx, xy), (_, yy) = covariance
    if defect == SHORT_KERNEL:
        return math.sqrt(max(xx, yy))
    return math.sqrt((xx + yy) / 2 + math.hypot((xx - yy) / 2, xy))


def gaussian(x: np.ndarray, y: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The normal density at each offset, with a row for each y."""
    (xx, xy), (_, yy) = covariance
    spread, y = determinant(covariance), y[:, None]
    exponent = (yy * x**2 + xx * y**2 - 2 * xy * x * y) / (-2 * spread)
    return np.exp(exponent) / (2 * math.pi * math.sqrt(spread))
