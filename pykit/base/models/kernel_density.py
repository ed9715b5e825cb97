"""Kernel density estimates in one dimension, binned as R's are."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.solving import optimize, uniroot
from pykit.core.arguments import one_of, positive
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

BANDWIDTH_RULES = ("nrd0", "nrd", "ucv", "bcv", "sj", "sj-ste", "sj-dpi")
# Each kernel's reach in standard deviations, and its density on -1 to 1.
_KERNELS: dict[str, tuple[float, Any]] = {
    "epanechnikov": (5**0.5, lambda u: 0.75 * (1 - u**2)),
    "rectangular": (3**0.5, lambda u: 0.5),
    "triangular": (6**0.5, lambda u: 1 - u),
    "biweight": (7**0.5, lambda u: 15 / 16 * (1 - u**2) ** 2),
    "cosine": ((1 / 3 - 2 / np.pi**2) ** -0.5, lambda u: (1 + np.cos(np.pi * u)) / 2),
    "optcosine": ((1 - 8 / np.pi**2) ** -0.5, lambda u: np.pi / 4 * np.cos(np.pi * u / 2)),
}
KERNELS = ("gaussian", *_KERNELS)
_PAIR_BINS = 1000


@dataclass(frozen=True, repr=False, eq=False)
class Density(Estimated):
    """The density `y` at each `x`, from `n` values and the bandwidth `bw`."""

    x: np.ndarray
    y: np.ndarray
    bw: float
    n: int

    def estimates(self) -> dict[str, Any]:
        return {"y": Estimate(self.y, "surface"), "x": Estimate(self.x, "surface"), "bw": self.bw}

    def __repr__(self) -> str:
        table = pd.DataFrame({"x": self.x, "y": self.y}).describe().drop(["count", "std"])
        return f"Density of {self.n} values, bandwidth {self.bw:.4g}\n{table}"


def density(
    x: Any,
    bw: float | str = "nrd0",
    *,
    adjust: float = 1,
    kernel: str = "gaussian",
    weights: Any = None,
    n: int = 512,
    start: float | None = None,
    stop: float | None = None,
    cut: float = 3,
    skipna: bool = False,
) -> Density:
    """R's ``density``. `bw` is the kernel's standard deviation, or a rule of `bandwidth`."""
    x = np.asarray(x, float).ravel("F")
    if (missing := np.isnan(x)).any() and not skipna:
        raise InputError("x has missing values: pass skipna=True to leave them out")
    if weights is not None and missing.any():
        raise InputError("with weights, x must have no missing values")
    count = int(np.sum(~missing))
    weights = np.full(len(x), 1 / max(count, 1)) if weights is None else np.asarray(weights, float)
    x, weights = x[np.isfinite(x)], weights[np.isfinite(x)]
    width = positive("bw", adjust * (bandwidth(x, bw) if isinstance(bw, str) else bw))
    start = x.min() - cut * width if start is None else start
    stop = x.max() + cut * width if stop is None else stop
    size = 2 ** int(np.ceil(np.log2(max(n, 512))))
    grid, step = np.linspace(start - 4 * width, stop + 4 * width, size, retstep=True)
    cell, share = np.divmod(((x - grid[0]) / step).clip(-1, size), 1)
    cell = cell.astype(int) + 1
    masses = np.bincount(
        np.append(cell, cell + 1), np.append(weights * (1 - share), weights * share), size + 3
    )
    gaps = np.abs(np.arange(1 - size, size)) * step / width
    if one_of("kernel", kernel, KERNELS) == "gaussian":
        heights = np.exp(-(gaps**2) / 2) / np.sqrt(2 * np.pi)
    else:
        reach, shape = _KERNELS[kernel]
        heights = np.where(gaps < reach, shape(gaps / reach) / reach, 0)
    waves = np.fft.rfft(masses[1 : size + 1], 2 * size) * np.fft.rfft(heights / width, 2 * size)
    smooth = np.fft.irfft(waves)[size - 1 : -1].clip(0)
    at = np.linspace(start, stop, int(n))
    return Density(at, np.interp(at, grid, smooth), width, count)


def bandwidth(x: Any, rule: str = "nrd0") -> float:
    """R's ``bw.nrd0``, ``bw.nrd``, ``bw.ucv``, ``bw.bcv`` or ``bw.SJ``."""
    x, rule = np.asarray(x, float).ravel(), one_of("bw", rule.lower(), BANDWIDTH_RULES)
    if (n := len(x)) < 2 or np.isnan(x).any():
        raise InputError("a bandwidth needs two or more values, and none that is missing")
    sd, spread = x.std(ddof=1), np.subtract(*np.quantile(x, [0.75, 0.25]))
    if rule == "nrd0":
        return 0.9 * (min(sd, spread / 1.34) or sd or abs(x[0]) or 1) * n**-0.2
    if rule == "nrd":
        return 1.06 * min(sd, spread / 1.34) * n**-0.2
    pairs = _Pairs(x)
    if rule.startswith("sj"):
        return _sheather_jones(pairs, min(sd, spread / 1.349), rule == "sj-dpi")
    most = 1.144 * sd * n**-0.2
    return optimize(getattr(pairs, rule), (most / 10, most), tol=most / 100)["minimum"]


class _Pairs:
    """How many pairs of values lie each number of bins apart, and sums over them."""

    def __init__(self, x: np.ndarray) -> None:
        self.n, step = len(x), 1.01 * np.ptp(x) / _PAIR_BINS
        bins = np.trunc(x / step).astype(int)
        counts = np.bincount(bins - bins.min()).astype(float)
        self._pairs = np.correlate(counts, counts, "full")[len(counts) - 1 :]
        self._pairs[0] = (self._pairs[0] - self.n) / 2
        self._gaps = step * np.arange(len(counts))

    def _sum(self, h: float, rate: float, *polynomial: float) -> float:
        squares = (self._gaps / h) ** 2
        return self._pairs @ (np.exp(-rate * squares) * np.polyval(polynomial, squares))

    def ucv(self, h: float) -> float:
        total = self._sum(h, 0.25, 1) - 8**0.5 * self._sum(h, 0.5, 1)
        return (0.5 + total / self.n) / (self.n * h * np.sqrt(np.pi))

    def bcv(self, h: float) -> float:
        return (1 + self._sum(h, 0.25, 1, -12, 12) / (32 * self.n)) / (
            2 * self.n * h * np.sqrt(np.pi)
        )

    def roughness(self, h: float, derivative: int) -> float:
        """The integral of the square of the density's second or third derivative."""
        hermite = (1, -6, 3) if derivative == 2 else (-1, 15, -45, 15)
        total = 2 * self._sum(h, 0.5, *hermite) + self.n * hermite[-1]
        return total / (self.n * (self.n - 1) * h ** (2 * derivative + 1) * np.sqrt(2 * np.pi))


def _sheather_jones(pairs: _Pairs, scale: float, direct: bool) -> float:
    n = pairs.n
    if not (scale and (third := pairs.roughness(1.23 * scale * n ** (-1 / 9), 3)) > 0):
        raise InputError("the values are too sparse for the bandwidth of Sheather and Jones")

    def best(pilot: float) -> float:
        return (2 * np.sqrt(np.pi) * n * pairs.roughness(pilot, 2)) ** -0.2

    if direct:
        return best((2.394 / (n * third)) ** (1 / 7))
    factor = 1.357 * (pairs.roughness(1.24 * scale * n ** (-1 / 7), 2) / third) ** (1 / 7)

    def excess(h: float) -> float:
        return best(factor * h ** (5 / 7)) - h

    high = 1.144 * scale * n**-0.2
    low, tries = high / 10, 0
    while excess(low) * excess(high) > 0 and (tries := tries + 1) < 100:
        low, high = (low, high * 1.2) if tries % 2 else (low / 1.2, high)
    return uniroot(excess, (low, high), low / 10)["root"]
