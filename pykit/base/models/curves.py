"""Curves through points: straight lines, cubic splines and steps."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.parity.pairs.registry import Estimated


def cubic_spline(x: np.ndarray, y: np.ndarray) -> Callable[..., np.ndarray]:
    """The spline of Forsythe, Malcolm and Moler: each end follows a cubic through four points."""
    from scipy.interpolate import make_interp_spline

    if len(x) < 4:
        return make_interp_spline(x, y, len(x) - 1)
    ends = []
    for part in (slice(4), slice(-4, None)):
        differences = y[part]
        for order in (1, 2, 3):
            differences = np.diff(differences) / (x[part][order:] - x[part][:-order])
        ends.append([(3, 6 * differences[0])])
    return make_interp_spline(x, y, 3, bc_type=tuple(ends))


def spline(x: Any, y: Any, n: int | None = None, *, xout: Any = None) -> dict[str, np.ndarray]:
    """R's ``spline``: the curve at `xout`, or at `n` even steps, by default three to a point."""
    n = 3 * len(x) if n is None else n
    x, y = _distinct(x, y)
    at = np.linspace(x[0], x[-1], int(n)) if xout is None else np.array(xout, float, ndmin=1)
    return {"x": at, "y": cubic_spline(x, y)(at)}


def approx(
    x: Any, y: Any, xout: Any = None, *, n: int = 50, method: str = "linear", rule: int = 1
) -> dict[str, Any]:
    """R's ``approx``. Beyond the points it is missing, or with `rule` 2 the nearest value."""
    x, y = _distinct(x, y)
    at = np.linspace(x[0], x[-1], int(n)) if xout is None else np.asarray(xout, float)
    if one_of("method", method, ("linear", "constant")) == "linear":
        found = np.interp(at, x, y)
    else:
        found = y[np.maximum(np.searchsorted(x, at, "right") - 1, 0)]
    known = ~np.isnan(at) if rule == 2 else (x[0] <= at) & (at <= x[-1])
    return {"x": at.copy()[()], "y": np.where(known, found, np.nan)[()]}


def _distinct(x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Complete points in order, with the mean where several share an x."""
    means = pd.Series(np.asarray(y, float)).groupby(np.asarray(x, float)).mean().dropna()
    if len(means) < 2:
        raise InputError("interpolation needs two or more complete points")
    return means.index.to_numpy(), means.to_numpy()


class Ecdf(Estimated):
    """A function that gives the share of the values at or below its argument.

    It steps to `y` at each of the distinct values `x`.
    """

    def __init__(self, values: Any) -> None:
        values = np.asarray(values, float)
        self.x, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if not len(counts):
            raise InputError("an empirical distribution needs a value that is not missing")
        self.n = counts.sum()
        self.y = counts.cumsum() / self.n

    def __call__(self, v: Any) -> Any:
        v = np.asarray(v, float)
        return np.where(
            np.isnan(v), np.nan, np.append(0, self.y)[np.searchsorted(self.x, v, "right")]
        )[()]

    def estimates(self) -> dict[str, Any]:
        return {"x": self.x, "y": self.y}

    def __repr__(self) -> str:
        return f"Empirical distribution of {self.n} values from {self.x[0]:g} to {self.x[-1]:g}"


def ecdf(x: Any) -> Ecdf:
    """R's ``ecdf``, which leaves out missing values."""
    return Ecdf(x)
