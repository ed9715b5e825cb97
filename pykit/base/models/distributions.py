"""The commonest distributions, for loops: a call of ``scipy.stats`` takes 30 times as long.

The arguments are R's, and `upper` is its ``lower.tail = FALSE``.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy import special

_LOG_ROOT_2_PI = math.log(2 * math.pi) / 2


def dnorm(x: Any, mean: Any = 0.0, sd: Any = 1.0, *, log: bool = False) -> Any:
    """The normal density."""
    x, mean, sd = _numbers(x, mean, sd)
    found = -(np.divide(x - mean, sd) ** 2) / 2 - np.log(sd) - _LOG_ROOT_2_PI
    return found if log else np.exp(found)


def pnorm(q: Any, mean: Any = 0.0, sd: Any = 1.0, *, upper: bool = False) -> Any:
    """The normal distribution function."""
    q, mean, sd = _numbers(q, mean, sd)
    return special.ndtr(np.divide(mean - q if upper else q - mean, sd))


def qnorm(p: Any, mean: Any = 0.0, sd: Any = 1.0, *, upper: bool = False) -> Any:
    """Normal quantiles."""
    p, mean, sd = _numbers(p, mean, sd)
    return mean + (-sd if upper else sd) * special.ndtri(p)


def pt(q: Any, df: Any, *, upper: bool = False) -> Any:
    """Student's distribution function."""
    q, df = _numbers(q, df)
    return special.stdtr(df, -q if upper else q)


def qt(p: Any, df: Any, *, upper: bool = False) -> Any:
    """Student's quantiles."""
    p, df = _numbers(p, df)
    # SciPy's is not infinite at both ends in every version.
    size = np.where(p * (1 - p) == 0, np.inf, np.abs(special.stdtrit(df, p)))
    return np.copysign(size, 0.5 - p if upper else p - 0.5)


def pchisq(q: Any, df: Any, *, upper: bool = False) -> Any:
    """The chi-squared distribution function."""
    q, df = _numbers(q, df)
    return (special.chdtrc if upper else special.chdtr)(df, np.maximum(q, 0))


def qchisq(p: Any, df: Any, *, upper: bool = False) -> Any:
    """Chi-squared quantiles."""
    p, df = _numbers(p, df)
    return 2 * (special.gammainccinv if upper else special.gammaincinv)(df / 2, p)


def pf(q: Any, df1: Any, df2: Any, *, upper: bool = False) -> Any:
    """The F distribution function."""
    q, df1, df2 = _numbers(q, df1, df2)
    return (special.fdtrc if upper else special.fdtr)(df1, df2, np.maximum(q, 0))


def dexp(x: Any, rate: Any = 1.0, *, log: bool = False) -> Any:
    """The exponential density."""
    return dgamma(x, 1.0, rate, log=log)


def dgamma(x: Any, shape: Any, rate: Any = 1.0, *, log: bool = False) -> Any:
    """The gamma density."""
    x, shape, rate = _numbers(x, shape, rate)
    found = special.xlogy(shape - 1, x * rate) - x * rate + np.log(rate) - special.gammaln(shape)
    return _density(found, x < 0, log)


def dbeta(x: Any, shape1: Any, shape2: Any, *, log: bool = False) -> Any:
    """The beta density."""
    x, a, b = _numbers(x, shape1, shape2)
    found = special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b)
    return _density(found, (x < 0) | (x > 1), log)


def dbinom(x: Any, size: Any, prob: Any, *, log: bool = False) -> Any:
    """Binomial probabilities."""
    given, n, p = _numbers(x, size, prob)
    x = np.rint(given)
    ways = -np.log1p(n) - special.betaln(n - x + 1, x + 1)
    found = ways + special.xlogy(x, p) + special.xlog1py(n - x, -p)
    return _density(found, _is_no_count(given, x) | (x > n), log)


def dpois(x: Any, mean: Any, *, log: bool = False) -> Any:
    """Poisson probabilities."""
    given, mean = _numbers(x, mean)
    x = np.rint(given)
    found = special.xlogy(x, mean) - mean - special.gammaln(x + 1)
    return _density(found, _is_no_count(given, x), log)


def ppoints(n: Any, a: float | None = None) -> np.ndarray:
    """Evenly spread probabilities: `n` of them, or one for each element of a vector."""
    n = int(np.ravel(n)[0]) if np.size(n) == 1 else len(n)
    a = (3 / 8 if n <= 10 else 1 / 2) if a is None else a
    return (np.arange(1, n + 1) - a) / (n + 1 - 2 * a)


def _is_no_count(given: Any, nearest: Any) -> Any:
    """R forgives a little rounding."""
    return (given < 0) | (abs(given - nearest) > 1e-9 * np.maximum(nearest, 1))


def _numbers(*values: Any) -> list[Any]:
    return [v if isinstance(v, float | int) else np.asarray(v, float) for v in values]


def _density(logarithm: Any, outside: Any, log: bool) -> Any:
    if outside is not False:
        logarithm = np.where(outside, -np.inf, logarithm)[()]
    return logarithm if log else np.exp(logarithm)
