"""Tests of correlation."""

from __future__ import annotations

import functools
import itertools
from typing import Any

import numpy as np
import scipy
from scipy import special

from pykit.base.models.significance.ranks import EXACT_BELOW, tails, tie_sizes
from pykit.base.models.significance.result import TWO_SIDED, TestResult, limits, p_value, side
from pykit.base.models.significance.samples import complete_pairs, name_of
from pykit.base.vectors.ordering import rank
from pykit.core.arguments import one_of
from pykit.core.errors import InputError

_COUNTED_UP_TO, _SERIES_UP_TO = 9, 1290


def cor_test(
    x: Any,
    y: Any,
    *,
    method: str = "pearson",
    alternative: str = TWO_SIDED,
    exact: bool | None = None,
    level: float = 0.95,
) -> TestResult:
    """R's ``cor.test``, on the complete pairs."""
    name, (x, y) = name_of(x, y), complete_pairs(x, y)
    n, interval, parameters = len(x), None, {}
    if n < 2 + (one_of("method", method, ("pearson", "kendall", "spearman")) == "pearson"):
        raise InputError(f"a test of correlation needs more complete pairs than {n}")
    untied = max(tie_sizes(x).max(), tie_sizes(y).max()) == 1
    with np.errstate(all="ignore"):
        if method == "pearson":
            r, title, names = (
                np.corrcoef(x, y)[0, 1],
                "Pearson's product-moment correlation",
                ("t", "cor"),
            )
            (statistic, below, above), parameters = _by_t(r, n), {"df": n - 2}
            if n > 3:
                z, error = np.arctanh(r), (n - 3) ** -0.5
                interval = limits(
                    alternative,
                    level,
                    lambda p: np.tanh(z + error * special.ndtri(p)),
                    lambda p: np.tanh(z - error * special.ndtri(p)),
                    (-1, 1),
                )
        elif method == "spearman":
            r = np.corrcoef(rank(x), rank(y))[0, 1]
            title, names = "Spearman's rank correlation rho", ("S", "rho")
            statistic, (_, below, above) = (n**3 - n) * (1 - r) / 6, _by_t(r, n)
            if exact is not False and untied and n <= _SERIES_UP_TO:
                below, above = (
                    _at_least(round(s), n) for s in (statistic, (n**3 - n) / 3 - statistic)
                )
        else:
            r, title = (
                scipy.stats.kendalltau(x, y, method="asymptotic").statistic,
                "Kendall's rank correlation tau",
            )
            if untied and (n < EXACT_BELOW if exact is None else exact):
                statistic, names = round((r + 1) * n * (n - 1) / 4), ("T", "tau")
                below, above = tails(_inversions(n), statistic)
            else:
                statistic, names = _kendall_z(r, tie_sizes(x), tie_sizes(y)), ("z", "tau")
                below, above = special.ndtr(statistic), special.ndtr(-statistic)
    return TestResult(
        title,
        name,
        names[0],
        statistic,
        p_value(alternative, below, above),
        parameters=parameters,
        estimated={names[1]: r},
        null={"correlation": 0},
        alternative=side(alternative),
        interval=interval,
        level=level,
    )


def _by_t(r: float, n: int) -> tuple[float, float, float]:
    t = r * np.sqrt((n - 2) / (1 - r * r))
    return t, special.stdtr(n - 2, t), special.stdtr(n - 2, -t)


def _at_least(s: int, n: int) -> float:
    """The chance of squared differences of ranks that sum to `s` or more (algorithm AS 89)."""
    if n <= _COUNTED_UP_TO:
        return tails(_spearman_counts(n), s)[1]
    if s <= 0:
        return 1.0
    b = 1 / n
    x = (6 * (s - 1) * b / (n * n - 1) - 1) * np.sqrt(n - 1)
    y = x * x
    far = 0.0072 - 0.0831 * b + y * b * (0.0131 - 4.6e-4 * y)
    near = -0.0758 + b * (0.1033 + 0.3932 * b) - y * b * (0.0879 + 0.0151 * b - y * far)
    series = x * b * (0.2274 + b * (0.2531 + 0.1745 * b) + y * near)
    return float(np.clip(series * np.exp(-y / 2) + special.ndtr(-x), 0, 1))


@functools.cache
def _spearman_counts(n: int) -> np.ndarray:
    orders = np.array(list(itertools.permutations(range(n))))
    return np.bincount(np.sum((orders - np.arange(n)) ** 2, axis=1))


def _inversions(n: int) -> np.ndarray:
    return functools.reduce(np.convolve, (np.full(k, 1 / k) for k in range(1, n + 1)))


def _kendall_z(tau: float, *ties: np.ndarray) -> float:
    n = ties[0].sum()
    pairs = np.array([np.sum(t * (t - 1)) for t in ties])
    triples = np.prod([np.sum(t * (t - 1) * (t - 2)) for t in ties])
    spread = n * (n - 1) * (2 * n + 5) - sum(np.sum(t * (t - 1) * (2 * t + 5)) for t in ties)
    variance = (
        spread / 18 + pairs.prod() / (2 * n * (n - 1)) + triples / (9 * n * (n - 1) * (n - 2))
    )
    return tau * np.sqrt(np.prod(n * (n - 1) - pairs) / 4 / variance)
