"""R's functions that draw from a distribution, as the methods of a stream."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.core.arguments import floats, whole
from pykit.core.errors import InputError
from pykit.core.random import draw_kernels as kernels
from pykit.core.random.sampling_kernels import fill_uniform

INVERSION = 4
_NUMBER = (int, float, np.number)
_FROM_UNIFORMS = (
    *(kernels.UNIFORM, kernels.CAUCHY, kernels.LOGISTIC),
    *(kernels.EXPONENTIAL, kernels.BETA, kernels.WEIBULL),
)


class Distributions:
    """Each method gives an array of `n` draws, or one number if `n` is left out.

    Parameters may be arrays, which are recycled. A missing parameter gives a missing draw.
    """

    _head: int
    _state: np.ndarray

    def runif(self, n: int | None = None, low: Any = 0.0, high: Any = 1.0) -> Any:
        """R's ``runif``."""
        if n is not None and np.ndim(low) == np.ndim(high) == 0 and (low, high) == (0, 1):
            # Clustering needs only this, and so does not wait for the other kernels to compile.
            fill_uniform(self._state, out := np.empty(whole("n", n, minimum=0)))
            return out
        return self._draw(kernels.UNIFORM, n, low, high, "low must not be above high, both finite")

    def rnorm(self, n: int | None = None, mean: Any = 0.0, sd: Any = 1.0) -> Any:
        """R's ``rnorm``."""
        return self._draw(kernels.NORMAL, n, mean, sd, "sd must be finite and 0 or more")

    def rlnorm(self, n: int | None = None, meanlog: Any = 0.0, sdlog: Any = 1.0) -> Any:
        """R's ``rlnorm``."""
        return self._draw(kernels.LOG_NORMAL, n, meanlog, sdlog, "sdlog must be 0 or more")

    def rcauchy(self, n: int | None = None, location: Any = 0.0, scale: Any = 1.0) -> Any:
        """R's ``rcauchy``."""
        return self._draw(kernels.CAUCHY, n, location, scale, "scale must be 0 or more")

    def rlogis(self, n: int | None = None, location: Any = 0.0, scale: Any = 1.0) -> Any:
        """R's ``rlogis``."""
        return self._draw(kernels.LOGISTIC, n, location, scale, "scale must be 0 or more")

    def rexp(self, n: int | None = None, rate: Any = 1.0) -> Any:
        """R's ``rexp``."""
        return self._draw(kernels.EXPONENTIAL, n, rate, 0.0, "rate must be above 0")

    def rgamma(
        self, n: int | None = None, shape: Any = 1.0, rate: Any = None, scale: Any = None
    ) -> Any:
        """R's ``rgamma``. Give `rate` or `scale`, not both."""
        if rate is not None and scale is not None:
            raise InputError("give rate or scale, not both")
        if scale is None:
            scale = 1.0 if rate is None else np.divide(1.0, rate)
        return self._draw(kernels.GAMMA, n, shape, scale, "shape and scale must be 0 or more")

    def rchisq(self, n: int | None = None, df: Any = 1.0) -> Any:
        """R's ``rchisq``."""
        return self._draw(kernels.GAMMA, n, np.divide(df, 2), 2.0, "df must be 0 or more")

    def rbeta(self, n: int | None = None, shape1: Any = 1.0, shape2: Any = 1.0) -> Any:
        """R's ``rbeta``."""
        return self._draw(kernels.BETA, n, shape1, shape2, "the shapes must be 0 or more")

    def rt(self, n: int | None = None, df: Any = 1.0) -> Any:
        """R's ``rt``."""
        return self._draw(kernels.STUDENT, n, df, 0.0, "df must be above 0")

    def rf(self, n: int | None = None, df1: Any = 1.0, df2: Any = 1.0) -> Any:
        """R's ``rf``."""
        return self._draw(kernels.FISHER, n, df1, df2, "df1 and df2 must be above 0")

    def rweibull(self, n: int | None = None, shape: Any = 1.0, scale: Any = 1.0) -> Any:
        """R's ``rweibull``."""
        return self._draw(kernels.WEIBULL, n, shape, scale, "shape and scale must be above 0")

    def rbinom(self, n: int | None = None, size: Any = 1, prob: Any = 0.5) -> Any:
        """R's ``rbinom``."""
        needs = "size must be a count under 2147483647, and prob from 0 to 1"
        return self._draw(kernels.BINOMIAL, n, size, prob, needs)

    def rpois(self, n: int | None = None, mean: Any = 1.0) -> Any:
        """R's ``rpois``."""
        return self._draw(kernels.POISSON, n, mean, 0.0, "mean must be finite and 0 or more")

    def rgeom(self, n: int | None = None, prob: Any = 0.5) -> Any:
        """R's ``rgeom``."""
        return self._draw(kernels.GEOMETRIC, n, 1.0, prob, "prob must be above 0 and at most 1")

    def rnbinom(self, n: int | None = None, size: Any = 1, prob: Any = None, mu: Any = None) -> Any:
        """R's ``rnbinom``. Give `prob` or `mu`."""
        if (prob is None) == (mu is None):
            raise InputError("give prob or mu, not both")
        if prob is None:
            return self._draw(kernels.GAMMA_POISSON, n, size, mu, "size and mu must be above 0")
        needs = "size and prob must be above 0, and prob at most 1"
        return self._draw(kernels.NEGATIVE_BINOMIAL, n, size, prob, needs)

    def rmultinom(self, n: int, size: int, prob: Any) -> np.ndarray:
        """R's ``rmultinom``: a column of counts for each of the `n` draws."""
        shares = floats("prob", prob)
        if (shares < 0).any() or not shares.any():
            raise InputError("prob must be 0 or more, and not all 0")
        shares = shares / np.cumsum(shares)[-1]
        counts = np.zeros((len(shares), whole("n", n, minimum=0)), np.int64)
        for column in counts.T:
            left, mass = whole("size", size, minimum=0), shares.sum(dtype=np.longdouble)
            for at, share in enumerate(shares[:-1]):
                if share and left:
                    column[at] = self.rbinom(None, left, min(float(share / mass), 1.0))
                left, mass = left - column[at], mass - share
            column[-1] = left
        return counts

    def _draw(self, kind: int, n: int | None, a: Any, b: Any, needs: str) -> Any:
        if self._head // 100 % 100 != INVERSION and kind not in _FROM_UNIFORMS:
            raise InputError("this stream's normal.kind is not R's default, Inversion")
        if n is None and isinstance(a, _NUMBER) and isinstance(b, _NUMBER):
            one = kernels.draw(self._state, kind, float(a), float(b))
            if one == one:  # not NaN
                return int(one) if kind >= kernels.BINOMIAL else one
        out = np.empty(1 if n is None else whole("n", n, minimum=0))
        a, b = _parameter(a), _parameter(b)
        kernels.fill(self._state, kind, a, b, out)
        if (missing := np.isnan(out)).any():
            if (
                missing & ~np.isnan(np.resize(a, len(out))) & ~np.isnan(np.resize(b, len(out)))
            ).any():
                raise InputError(needs)
        elif kind >= kernels.BINOMIAL:
            out = out.astype(np.int64)
        return out[0] if n is None else out


def _parameter(given: Any) -> np.ndarray:
    try:
        values = np.asarray(given, float).flatten("F")
    except (TypeError, ValueError):
        raise InputError(f"a distribution's parameters must be numbers, got {given!r}") from None
    return values if len(values) else np.array([np.nan])
