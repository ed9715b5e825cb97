"""The commonest distributions, for loops: a call of ``scipy.stats`` takes 30 times as long.

Unlike SciPy's, the normal, log-normal and chi-squared ones take a spread of 0, as R's do.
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
    if _lacks_spread(sd):
        found = _without_spread(found, sd, x - mean, np.where(x == mean, np.inf, -np.inf))
    return found if log else np.exp(found)


def pnorm(q: Any, mean: Any = 0.0, sd: Any = 1.0, *, upper: bool = False, log: bool = False) -> Any:
    """The normal distribution function."""
    q, mean, sd = _numbers(q, mean, sd)
    z = np.divide(q - mean, sd)
    if _lacks_spread(sd):
        z = _without_spread(z, sd, q - mean, np.where(q < mean, -np.inf, np.inf))
    return (special.log_ndtr if log else special.ndtr)(-z if upper else z)


def qnorm(p: Any, mean: Any = 0.0, sd: Any = 1.0, *, upper: bool = False, log: bool = False) -> Any:
    """Normal quantiles."""
    p, mean, sd = _numbers(p, mean, sd)
    z = (special.ndtri_exp if log else special.ndtri)(p)
    step = sd * z
    if _lacks_spread(sd):
        step = np.where(np.isinf(z) & ~np.isnan(sd), z, _without_spread(step, sd, z, 0.0))[()]
    return mean - step if upper else mean + step


def dlnorm(x: Any, mean: Any = 0.0, sd: Any = 1.0, *, log: bool = False) -> Any:
    """The log-normal density."""
    x, mean, sd = _numbers(x, mean, sd)
    logarithm = np.log(np.where(x <= 0, 1.0, x))
    found = dnorm(logarithm, mean, sd, log=True) - logarithm
    return _density(found, (x <= 0) & ~np.isnan(found), log)


def plnorm(q: Any, mean: Any = 0.0, sd: Any = 1.0, **tail: bool) -> Any:
    """The log-normal distribution function."""
    return pnorm(np.log(np.maximum(np.asarray(q, float), 0)), mean, sd, **tail)


def qlnorm(p: Any, mean: Any = 0.0, sd: Any = 1.0, **tail: bool) -> Any:
    """Log-normal quantiles."""
    return np.exp(qnorm(p, mean, sd, **tail))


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


def dchisq(x: Any, df: Any, *, log: bool = False) -> Any:
    """The chi-squared density."""
    x, df = _numbers(x, df)
    found = dgamma(x, df / 2, 0.5, log=True)
    if _lacks_spread(df):
        found = _without_spread(found, df, x, np.where(x == 0, np.inf, -np.inf))
    return found if log else np.exp(found)


def pchisq(q: Any, df: Any, *, upper: bool = False) -> Any:
    """The chi-squared distribution function."""
    q, df = _numbers(q, df)
    found = (special.chdtrc if upper else special.chdtr)(df, np.maximum(q, 0))
    return _without_spread(found, df, q, (q > 0) != upper) if _lacks_spread(df) else found


def qchisq(p: Any, df: Any, *, upper: bool = False) -> Any:
    """Chi-squared quantiles."""
    p, df = _numbers(p, df)
    found = 2 * (special.gammainccinv if upper else special.gammaincinv)(df / 2, p)
    if _lacks_spread(df):
        valid = np.where((p < 0) | (p > 1), np.nan, p)
        found = _without_spread(found, df, valid, np.where(p == (not upper), np.inf, 0.0))
    return found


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


def _lacks_spread(spread: Any) -> bool:
    return spread <= 0 if isinstance(spread, float | int) else bool((spread <= 0).any())


def _without_spread(found: Any, spread: Any, given: Any, limit: Any) -> Any:
    """`found`, but the `limit` where all mass is at one point, and NaN for a spread below 0."""
    found = np.where((spread == 0) & ~np.isnan(given), limit, found)
    return np.where(spread < 0, np.nan, found)[()]


def _is_no_count(given: Any, nearest: Any) -> Any:
    """R forgives a little rounding."""
    return (given < 0) | (abs(given - nearest) > 1e-9 * np.maximum(nearest, 1))


def _numbers(*values: Any) -> list[Any]:
    return [v if isinstance(v, float | int) else np.asarray(v, float) for v in values]


def _density(logarithm: Any, outside: Any, log: bool) -> Any:
    if outside is not False:
        logarithm = np.where(outside, -np.inf, logarithm)[()]
    return logarithm if log else np.exp(logarithm)
