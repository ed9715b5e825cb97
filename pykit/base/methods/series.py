"""Autocorrelations, moving averages and the classical decomposition of a time series."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from scipy import special

from pykit.base.graphics.additions import abline
from pykit.base.graphics.pages import layout, panels
from pykit.base.graphics.plots import matplot, plot
from pykit.base.models.printing import Parts
from pykit.base.models.significance.result import TestResult
from pykit.base.models.significance.samples import name_of
from pykit.base.values import floats
from pykit.base.vectors.time_series import frequency, is_ts, ts
from pykit.core.arguments import one_of
from pykit.core.errors import InputError

# Quantiles of the Dickey-Fuller statistic with a trend: Banerjee et al. (1993), table 4.2.
_ADF_SIZES = (25, 50, 100, 250, 500, 100_000)
_ADF_LIMITS = {
    0.01: (-4.38, -4.15, -4.04, -3.99, -3.98, -3.96),
    0.025: (-3.95, -3.80, -3.73, -3.69, -3.68, -3.66),
    0.05: (-3.60, -3.50, -3.45, -3.43, -3.42, -3.41),
    0.1: (-3.24, -3.18, -3.15, -3.13, -3.13, -3.12),
    0.9: (-1.14, -1.19, -1.22, -1.23, -1.24, -1.25),
    0.95: (-0.80, -0.87, -0.90, -0.92, -0.93, -0.94),
    0.975: (-0.50, -0.58, -0.62, -0.64, -0.65, -0.66),
    0.99: (-0.15, -0.24, -0.28, -0.31, -0.32, -0.33),
}


class Autocorrelations(Parts):
    """`acf` at each `lag`, which counts in the series' unit of time."""

    def plot(self, **options: Any) -> Autocorrelations:
        """With the limits within which 95% of those of white noise lie."""
        limit = special.ndtri(0.975) / np.sqrt(self.n_used)
        usual = {"xlabel": "Lag", "ylabel": "Partial ACF" if self.lag[0] else "ACF"}
        usual["ylim"] = min(-limit, self.acf.min()), max(limit, self.acf.max())  # type: ignore[assignment]
        plot(self.lag, self.acf, kind="spikes", **usual | options)
        abline(h=0)
        abline(h=[-limit, limit], color="blue", linestyle="--")
        return self

    def __repr__(self) -> str:
        return pd.Series(self.acf, pd.Index(self.lag, name="lag")).round(3).to_string()


def acf(x: Any, lags: int | None = None, *, partial: bool = False) -> Autocorrelations:
    """R's ``acf``, or if `partial` its ``pacf``, of one series."""
    values = floats(x)
    if np.isnan(values).any():
        raise InputError("autocorrelations need a series with no missing value")
    lags = int(min(10 * np.log10(len(values)) if lags is None else lags, len(values) - 1))
    centred, steps = values - values.mean(), np.arange(lags + 1)
    found = np.array([centred[k:] @ centred[: len(values) - k] for k in steps]) / (
        centred @ centred
    )
    if partial:
        from scipy.linalg import solve_toeplitz

        found[1:] = [solve_toeplitz(found[:k], found[1 : k + 1])[-1] for k in steps[1:]]
    at = steps / (frequency(x) if is_ts(x) else 1)
    return Autocorrelations(acf=found[partial:], lag=at[partial:], n_used=len(values))


def box_test(x: Any, lag: int = 1, kind: str = "Box-Pierce", fitdf: int = 0) -> TestResult:
    """R's ``Box.test`` of independence, by "Box-Pierce" or "Ljung-Box"."""
    squares, n = acf(x, lag).acf[1:] ** 2, len(x)
    weights = (n + 2) / (n - np.arange(1, lag + 1)) if kind == "Ljung-Box" else 1
    statistic, df = n * np.sum(weights * squares), lag - fitdf
    p = 1 - special.chdtr(df, statistic)  # as R does, which gives 0 far out
    return TestResult(f"{kind} test", name_of(x), "X-squared", statistic, p, {"df": df})


def adf_test(x: Any, alternative: str = "stationary", k: int | None = None) -> TestResult:
    """tseries' ``adf.test``, with a trend and `k` lags. Its p-value stops at 0.01 and 0.99.

    >>> adf_test(np.arange(40) ** 2 % 7 + np.arange(40) % 11).parameter
    3
    """
    values = floats(x)
    if np.isnan(values).any():
        raise InputError("the test needs a series with no missing value")
    k = int((len(values) - 1) ** (1 / 3) if k is None else k)
    steps = np.lib.stride_tricks.sliding_window_view(np.diff(values), k + 1)
    design = np.c_[values[k:-1], np.ones(len(steps)), np.arange(len(steps)), steps[:, :-1]]
    inverse = np.linalg.pinv(design)
    slopes = inverse @ steps[:, -1]
    variance = np.sum((steps[:, -1] - design @ slopes) ** 2) / (len(steps) - design.shape[1])
    statistic = slopes[0] / np.sqrt(variance * inverse[0] @ inverse[0])
    limits = [np.interp(len(values) - 1, _ADF_SIZES, row) for row in _ADF_LIMITS.values()]
    p = np.interp(statistic, limits, list(_ADF_LIMITS))
    about = "Augmented Dickey-Fuller Test", name_of(x), "Dickey-Fuller", statistic
    p = (
        p
        if one_of("alternative", alternative, ("stationary", "explosive")) == "stationary"
        else 1 - p
    )
    return TestResult(*about, p, {"Lag order": k}, alternative=alternative)


def moving_sum(x: Any, weights: Any, sides: int = 2) -> pd.Series:
    """R's ``filter``: a weighted sum around each value, or with `sides` 1 up to it."""
    series, weights = x if is_ts(x) else ts(x), floats(weights)
    found = np.full(len(series), np.nan)
    first = len(weights) - 1 - (len(weights) // 2 if sides == 2 else 0)
    if len(weights) > len(series):
        raise InputError("the filter is longer than the series")
    found[first : first + len(series) - len(weights) + 1] = np.convolve(series, weights, "valid")
    return ts(found, series.index[0], None, frequency(series))


def plot_series(*series: Any, **options: Any) -> None:
    """R's ``ts.plot``: a line for each series, over the times of them all.

    >>> plot_series(ts([1, 3, 2], 2001), ts([2, 1], 2003), color=["red", "blue"])
    """
    table = pd.concat([x if is_ts(x) else ts(x) for x in series], axis=1).sort_index()
    usual = {"xlabel": "Time", "ylabel": "", "color": 1, "linestyle": 1, "kind": "line"}
    matplot(table.index.to_numpy(), table.to_numpy(float), **usual | options)


def interpolate_gaps(x: Any, *, trim: bool = True) -> Any:
    """zoo's ``na.approx``: straight lines across the gaps. `trim` drops those at the ends.

    >>> interpolate_gaps([np.nan, 1, np.nan, 4])
    array([1. , 2.5, 4. ])
    """
    filled = pd.Series(floats(x)).interpolate(limit_area="inside")
    return (filled.dropna() if trim else filled).to_numpy(copy=True)


class Decomposition(Parts):
    """The series `x` as its `trend`, its `seasonal` part, which repeats `figure`, and `random`."""

    def plot(self) -> None:
        before = panels(4)
        for name in ("x", "trend", "seasonal", "random"):
            part, label = getattr(self, name), "observed" if name == "x" else name
            labels = {"xlabel": "Time" if name == "random" else "", "ylabel": label}
            plot(part.index.to_numpy(), part.to_numpy(), kind="line", **labels)
        plt.suptitle(f"Decomposition of {self.type} time series")
        layout(before)

    def estimates(self) -> dict[str, Any]:
        return {name: x for name, x in super().estimates().items() if name != "type"}


def decompose(x: pd.Series, kind: str = "additive") -> Decomposition:
    """R's ``decompose``, by moving averages. The `kind` may be "multiplicative"."""
    period = int(frequency(x))
    if period < 2 or x.count() < 2 * period:
        raise InputError("the series needs two or more whole periods")
    weights = np.ones(period) if period % 2 else np.r_[0.5, np.ones(period - 1), 0.5]
    trend, seasons = moving_sum(x, weights / period), np.arange(len(x)) % period
    without = np.subtract if kind == "additive" else np.divide
    figure = without(x, trend).groupby(seasons).mean().to_numpy()
    figure = without(figure, figure.mean())
    seasonal = ts(figure[seasons], x.index[0], None, period)
    rest = without(without(x, seasonal), trend)
    return Decomposition(x=x, seasonal=seasonal, trend=trend, random=rest, figure=figure, type=kind)
