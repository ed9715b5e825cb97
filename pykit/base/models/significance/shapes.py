"""Tests of a distribution's shape."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from numpy.polynomial.polynomial import polyval
from scipy import special

from pykit.base.models.significance.result import TWO_SIDED, TestResult, side
from pykit.base.models.significance.samples import name_of, present, sample_of
from pykit.core.errors import InputError

# Royston (1995), algorithm AS R94: corrections to the two largest weights.
_CORRECTIONS = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def shapiro_test(x: Any) -> TestResult:
    """R's ``shapiro.test``. SciPy's rounds Royston's constants, and differs in the sixth digit."""
    values = np.sort(present(x))
    n = len(values)
    if not 3 <= n <= 5000 or values[0] == values[-1]:
        raise InputError(f"the test needs 3 to 5000 values that are not all equal, got {n}")
    scores = -special.ndtri((np.arange(1, n // 2 + 1) - 0.375) / (n + 0.25))
    weights = scores / np.sqrt(2 * scores @ scores)
    if n > 3:
        ends = 1 + (n > 5)
        weights[:ends] += [polyval(n**-0.5, row) for row in _CORRECTIONS[:ends]]
        weights[ends:] *= np.sqrt((0.5 - np.sum(weights[:ends] ** 2)) / np.sum(weights[ends:] ** 2))
    spans = (values[::-1] - values)[: n // 2]
    w = min((weights @ spans) ** 2 / (n * values.var()), 1.0)
    return TestResult("Shapiro-Wilk normality test", name_of(x), "W", w, _shapiro_p(w, n))


def _shapiro_p(w: float, n: int) -> float:
    if n == 3:
        return max(6 / np.pi * (np.arcsin(np.sqrt(w)) - np.pi / 3), 0.0)
    y = np.log1p(-w)
    if n <= 11:
        y = -np.log(0.459 * n - 2.273 - y)
        mean = polyval(n, (0.544, -0.39978, 0.025054, -6.714e-4))
        log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(np.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(np.log(n), (-0.4803, -0.082676, 0.0030302))
    return special.ndtr((mean - y) / np.exp(log_sd))


def anderson_test(x: Any) -> TestResult:
    """nortest's ``ad.test`` of normality, with the p-value of Stephens (1986)."""
    z = scipy.stats.zscore(np.sort(present(x)), ddof=1)
    if (n := len(z)) < 8:
        raise InputError(f"the test needs 8 or more values, got {n}")
    a = -n - np.mean(np.arange(1, 2 * n, 2) * (special.log_ndtr(z) + special.log_ndtr(-z[::-1])))
    adjusted = a * (1 + 0.75 / n + 2.25 / n**2)
    pieces = [(-13.436, 101.14, -223.73), (-8.318, 42.796, -59.938), (0.9177, -4.279, -1.38)]
    pieces += [(1.2937, -5.709, 0.0186), (np.log(3.7e-24), 0, 0)]
    at = np.searchsorted([0.2, 0.34, 0.6, 10], adjusted, "right")
    p = np.exp(polyval(adjusted, pieces[at]))
    return TestResult("Anderson-Darling normality test", name_of(x), "A", a, 1 - p if at < 2 else p)


def jarque_bera_test(x: Any) -> TestResult:
    """tseries' ``jarque.bera.test`` of normality."""
    statistic = scipy.stats.jarque_bera(sample_of(x), nan_policy="raise").statistic
    p = 1 - scipy.stats.chi2.cdf(statistic, 2)
    return TestResult("Jarque Bera Test", name_of(x), "X-squared", statistic, p, {"df": 2})


def ks_test(
    x: Any,
    y: Callable[[np.ndarray], Any] | Any,
    *,
    alternative: str = TWO_SIDED,
    exact: bool | None = None,
) -> TestResult:
    """R's ``ks.test``, against a distribution function or a second sample."""
    values, alternative = np.sort(present(x)), side(alternative)
    other = values if callable(y) else np.sort(present(y))
    if not (n := len(values)) or not (m := len(other)):
        raise InputError("the test needs a value that is not missing in each sample")
    if callable(y):
        below = y(values) - np.arange(n) / n
        d, size = _distance(1 / n - below, below, alternative), float(n)
        if exact := n < 100 and len(np.unique(values)) == n if exact is None else exact:
            p = (scipy.stats.kstwo if alternative == TWO_SIDED else scipy.stats.ksone).sf(d, n)
    else:
        pooled = np.sort(np.concatenate([values, other]))
        gaps = (
            np.searchsorted(values, pooled, "right") / n
            - np.searchsorted(other, pooled, "right") / m
        )
        d, size = _distance(gaps, -gaps, alternative), n * m / (n + m)
        if exact := n * m < 10_000 if exact is None else exact:
            p = _paths_beyond(d, n, m, np.append(np.diff(pooled) > 0, True), alternative)
    if not exact:
        p = (
            _kolmogorov(np.sqrt(size) * d)
            if alternative == TWO_SIDED
            else np.exp(-2 * size * d * d)
        )
    how, samples = "Exact" if exact else "Asymptotic", "one" if callable(y) else "two"
    method = f"{how} {samples}-sample Kolmogorov-Smirnov test"
    symbol = {"less": "D^-", "greater": "D^+"}.get(alternative, "D")
    name = name_of(x, None if callable(y) else y)
    return TestResult(method, name, symbol, d, p, alternative=alternative.replace(".", "-"))


def _distance(above: np.ndarray, below: np.ndarray, alternative: str) -> float:
    return {"greater": above, "less": below}.get(alternative, np.maximum(above, below)).max()


def _kolmogorov(x: float) -> float:
    """Its series, cut as short as R cuts them."""
    if x < 1:
        return 1 - np.sqrt(2 * np.pi) / x * np.exp(-(np.pi**2) / (8 * x * x)) if x > 0 else 1.0
    terms = 2 * np.exp(-2 * (np.arange(1, 6) * x) ** 2)
    return np.sum((terms * [1, -1, 1, -1, 1])[: np.argmax(terms <= 1e-6) + 1])


def _paths_beyond(d: float, n: int, m: int, distinct: np.ndarray, alternative: str) -> float:
    """The share of the splits of the pooled values that reach `d` (Schröer and Trenkler 1995)."""
    i, chances, reached = np.arange(n + 1), np.zeros(n + 1), 0.0
    chances[0] = 1
    for taken, counts in enumerate(distinct):
        moving = chances * (n - i) / (n + m - taken)
        chances = chances * np.maximum(m - taken + i, 0) / (n + m - taken) + np.roll(moving, 1)
        gaps = i / n - (taken + 1 - i) / m
        beyond = counts & (
            {"greater": gaps, "less": -gaps}.get(alternative, abs(gaps)) > d - 0.5 / (n * m)
        )
        reached, chances = reached + chances[beyond].sum(), chances * ~beyond
    return min(reached, 1.0)
