"""Means, over all pairs of points, of Gaussians and their derivatives.

The points' autocorrelation on a lattice is found once; each mean is then a short sum over lags.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.hermite_e import hermevander

from pykit.core.errors import InputError
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.ks.binning import KERNEL_REACH, SHIFT, Nodes, gaussian, widest_sd
from pykit.spatial.smoothing.exact import sum_on_grid
from pykit.spatial.smoothing.smoother import GAUSSIAN_REACH, Smoother

MAX_LATTICE_NODES = 20_000_000
WHOLE_REACH = 9.5  # standard deviations, beyond which even a sixth derivative is lost in rounding
# In standard deviations of the narrowest kernel; the trapezoid rule is then exact to rounding.
_EXACT_STEP = 0.32
_SMALL_LATTICE = 250_000


@dataclass(frozen=True, eq=False)
class Pairs:
    """The share of the pairs at each lag, with lag 0 in the middle of `table`.

    For exact sums each point is first spread as a Gaussian, and a kernel gives back the
    variance, `blur`, that this adds to a pair. `defect` names one of ks's to copy.
    """

    table: np.ndarray
    nodes: Nodes
    blur: float = 0.0
    defect: str | None = None

    @classmethod
    def binned(cls, xy: np.ndarray, margin: float, defect: str | None) -> Pairs:
        nodes = Nodes.around(xy, margin)
        return cls(_autocorrelation(nodes.counts(xy) / len(xy), nodes.size), nodes, 0.0, defect)

    @classmethod
    def exact(cls, xy: np.ndarray, narrowest: float, widest: float) -> Pairs:
        """For kernels whose standard deviations lie between these."""
        spread, step = narrowest / math.sqrt(3), _EXACT_STEP * narrowest
        margin, reach = GAUSSIAN_REACH * spread, WHOLE_REACH * widest
        nodes = _lattice(xy, margin, step)
        if nodes.size.prod() > _SMALL_LATTICE:
            xy = np.column_stack([_close_gaps(values, reach) for values in xy.T])
            nodes = _lattice(xy, margin, step)
        if nodes.size.prod() > MAX_LATTICE_NODES:
            raise InputError(
                f"exact sums for such scattered data need over {MAX_LATTICE_NODES:,} nodes; "
                'remove the outliers, or use binned=True or method="normal"'
            )
        west, south = (nodes.low - step / 2).tolist()
        grid = Grid(west, south, step, step, (int(nodes.size[1]), int(nodes.size[0])))
        x, y = np.ascontiguousarray(xy.T)
        shares = sum_on_grid(x, y, None, Smoother.of("gaussian", spread), grid) * step**2 / len(xy)
        return cls(_autocorrelation(shares, nodes.lengths(reach) + 1), nodes, 2 * spread**2)

    def mean(self, covariance: np.ndarray) -> float:
        """Of the normal density with this covariance."""
        reach = (WHOLE_REACH if self.blur else KERNEL_REACH) * widest_sd(covariance, self.defect)
        shares, x, y = self._within(reach)
        return float((shares * gaussian(x, y, covariance - self.blur * np.eye(2))).sum())

    def derivatives(self, order: int, sd: float) -> np.ndarray:
        """Of a round normal density's derivatives of an even order; entry i has i along y."""
        shares, x, y = self._within((WHOLE_REACH if self.blur else KERNEL_REACH + order) * sd)
        left = math.sqrt(sd**2 - self.blur)
        across, up = normal_derivatives(x, order, left), normal_derivatives(y, order, left)
        return np.einsum("yi,yx,xi->i", up, shares, across[:, ::-1])

    def _within(self, reach: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        middle = np.array(self.table.shape[::-1]) // 2
        last = np.minimum(self.nodes.lengths(reach), middle) - 1
        left, bottom = middle - last + (self.nodes.shift(reach) if self.defect == SHIFT else 0)
        x, y = (np.arange(-n, n + 1) * step for n, step in zip(last, self.nodes.step, strict=True))
        return self.table[bottom : bottom + len(y), left : left + len(x)], x, y


def normal_derivatives(x: np.ndarray, order: int, sd: float) -> np.ndarray:
    """The normal density and its derivatives up to `order`, with a row for each x."""
    density = np.exp(-((x / sd) ** 2) / 2) / (math.sqrt(2 * math.pi) * sd)
    return hermevander(x / sd, order) * density[:, None] / (-sd) ** np.arange(order + 1)


def _lattice(xy: np.ndarray, margin: float, step: float) -> Nodes:
    around = Nodes.around(xy, margin)
    steps = np.ceil((around.high - around.low) / step)
    return Nodes(around.low, around.low + steps * step, steps.astype(int) + 1)


def _close_gaps(values: np.ndarray, reach: float) -> np.ndarray:
    """Shorten each empty stretch to `reach`, which keeps the sums and brings outliers near."""
    order = np.argsort(values)
    closed = values.copy()
    closed[order[1:]] -= np.maximum(np.diff(values[order]) - reach, 0).cumsum()
    return closed


def _autocorrelation(shares: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """At the lags below `lengths`, which is (along x, along y)."""
    from scipy import fft

    padded = [fft.next_fast_len(int(n), real=True) for n in shares.shape + lengths[::-1]]
    spectrum = fft.rfft2(shares, padded)
    circular = fft.irfft2(spectrum.real**2 + spectrum.imag**2, padded)
    return circular[np.ix_(*(np.arange(1 - n, n) for n in lengths[::-1]))]
