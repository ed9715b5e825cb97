"""A bivariate Gaussian density estimate, on ks's nodes and at any locations."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pykit.core.notices import warn
from pykit.core.threads import run_split, thread_count
from pykit.spatial.geometry.grid import Bounds, Grid
from pykit.spatial.ks.binning import (
    KERNEL_REACH,
    KS_R,
    PADDING,
    SHIFT,
    Nodes,
    gaussian,
    ks_shifts,
    square_root,
    widest_sd,
)
from pykit.spatial.ks.binning_kernels import sum_in_boxes
from pykit.spatial.smoothing.exact import sum_at, sum_on_grid
from pykit.spatial.smoothing.smoother import Smoother

_WHOLE_KERNEL = 8.5  # standard deviations


@dataclass(frozen=True, eq=False)
class KsEstimate:
    """The points, their weights of mean 1, the kernel, and which of ks's shortcuts apply.

    Each engine's method returns `grid`, `values` and, at the rows of `at`, `estimates`.
    """

    xy: np.ndarray
    weights: np.ndarray
    H: np.ndarray
    size: tuple[int, int]  # nodes along x and y
    bounds: Bounds | None
    binned: bool
    support: float | None
    at: np.ndarray | None

    @cached_property
    def nodes(self) -> Nodes:
        if self.bounds is not None:
            return Nodes(np.array(self.bounds[:2]), np.array(self.bounds[2:]), np.array(self.size))
        if self.binned:
            return Nodes.around(self.xy, PADDING * np.sqrt(np.diag(self.H)), self.size)
        margin = (self.support or PADDING) * np.diag(square_root(self.H))
        return Nodes.around(self.xy, margin, self.size)

    @property
    def grid(self) -> Grid:
        (west, south), (dx, dy) = self.nodes.low.tolist(), self.nodes.step.tolist()
        columns, rows = self.nodes.size.tolist()
        return Grid(west - dx / 2, south - dy / 2, dx, dy, (rows, columns))

    @property
    def shift(self) -> np.ndarray:
        """The cells, along x and y, by which ks 1.15.1 moves this estimate."""
        return self.nodes.shift(KERNEL_REACH * widest_sd(self.H)) * self.binned

    @property
    def kernels(self) -> int:
        """Points times locations: at most how many kernels a plain sum evaluates."""
        return len(self.xy) * (self.grid.size + (0 if self.at is None else len(self.at)))

    def exactly_at(self, xy: np.ndarray) -> np.ndarray:
        return sum_at(*self._sum_arguments(), *np.ascontiguousarray(xy.T))

    def interpolated(self, values: np.ndarray, xy: np.ndarray) -> np.ndarray:
        """Bilinear; as in ks, 0 below the first node and falling to 0 a step above the last."""
        from scipy.ndimage import map_coordinates

        where = (xy.T - self.nodes.low[:, None]) / self.nodes.step[:, None]
        return map_coordinates(np.pad(values, (0, 1)), where[::-1], order=1)

    def natively(self, defect: str | None = None) -> dict[str, Any]:
        if self.binned:
            values = self._convolved(defect)
        elif self.support is not None:
            values = self._truncated(self.support)
        else:
            values = sum_on_grid(*self._sum_arguments(), self.grid)
        estimates = None
        if self.at is not None:
            estimates = (
                self.interpolated(values, self.at) if self.binned else self.exactly_at(self.at)
            )
        return self._answer(values, estimates)

    def by_statsmodels(self) -> dict[str, Any]:
        from statsmodels.nonparametric.kernel_density import KDEMultivariate

        # Newer versions warn about a random generator that a fixed bandwidth never uses.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            density = KDEMultivariate(self.xy, "cc", bw=np.sqrt(np.diag(self.H)))
        values = density.pdf(np.column_stack(self.grid.centres())).reshape(self.grid.shape)
        # The extra row keeps statsmodels from reading two locations as columns.
        estimates = None if self.at is None else density.pdf(np.vstack([self.at, self.xy[:2]]))[:-2]
        return self._answer(values, estimates)

    def by_r(self) -> dict[str, Any]:
        if self.shift.any() and ks_shifts():
            warn(f"{SHIFT}, as here; see crosscheck")
        own_grid = self.bounds is None and (self.binned or self.support is not None)
        # R's support is a box that counts in the diagonal of H's square root.
        whole = _WHOLE_KERNEL * (np.sqrt(np.diag(self.H)) / np.diag(square_root(self.H))).max()
        answer = KS_R.call(
            "ks_density",
            xy=self.xy,
            H=self.H,
            weights=self.weights,
            gridsize=self.nodes.size,
            xmin=None if own_grid else self.nodes.low,
            xmax=None if own_grid else self.nodes.high,
            supp=self.support or whole,
            binned=self.binned,
            at=self.at,
        )
        answer["grid"] = Grid.from_centres(answer.pop("x"), answer.pop("y"))
        answer["values"] = np.maximum(answer["values"], 0)  # the FFT leaves noise around 0
        answer["cont_from_r"] = answer.pop("cont")
        return answer

    def _answer(self, values: np.ndarray, estimates: np.ndarray | None) -> dict[str, Any]:
        return {"grid": self.grid, "values": values, "estimates": estimates}

    def _sum_arguments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, Smoother]:
        x, y = np.ascontiguousarray(self.xy.T)
        return x, y, self.weights / len(x), Smoother.of("gaussian", varcov=self.H)

    def _truncated(self, support: float) -> np.ndarray:
        step, values = self.nodes.step, np.zeros(self.grid.shape)
        positions = (self.xy - self.nodes.low) / step
        precision = np.linalg.inv(self.H / np.outer(step, step))
        reach = support * np.diag(square_root(self.H)) / step
        # The outermost points' limits fall on the end nodes, but for rounding.
        slack = 1e-11 + 2 * np.spacing(np.abs([self.nodes.low, self.nodes.high]).max(axis=0)) / step
        limits = np.array([slack - reach, slack + reach])
        run_split(sum_in_boxes, len(values), positions, self.weights, precision, limits, values)
        return values * gaussian(np.zeros(1), np.zeros(1), self.H) / len(self.xy)

    def _convolved(self, defect: str | None) -> np.ndarray:
        from scipy import fft

        nodes = self.nodes
        last = nodes.lengths(KERNEL_REACH * widest_sd(self.H, defect)) - 1
        x, y = (np.arange(-n, n + 1) * step for n, step in zip(last, nodes.step, strict=True))
        padded = [fft.next_fast_len(int(n), real=True) for n in (nodes.size + last + 1)[::-1]]
        shares = nodes.counts(self.xy, self.weights) / len(self.xy)
        with fft.set_workers(thread_count()):
            spectrum = fft.rfft2(shares, padded) * fft.rfft2(gaussian(x, y, self.H), padded)
            values = fft.irfft2(spectrum, padded)
        left, bottom = last - self.shift * (defect == SHIFT)
        return np.maximum(values[bottom : bottom + len(shares), left : left + shares.shape[1]], 0)
