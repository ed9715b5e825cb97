"""One draw, or many, from any distribution. Parameters out of range give NaN and draw nothing."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.random.continuous_kernels import beta, exponential, gamma, normal
from pykit.core.random.counting_kernels import binomial, poisson
from pykit.core.random.sampling_kernels import uniform
from pykit.core.threads import kernel

UNIFORM, NORMAL, LOG_NORMAL, CAUCHY, LOGISTIC = range(5)
EXPONENTIAL, GAMMA, BETA, STUDENT, FISHER, WEIBULL = range(5, 11)
BINOMIAL, POISSON, GEOMETRIC, NEGATIVE_BINOMIAL, GAMMA_POISSON = range(11, 16)


@kernel
def draw(state: np.ndarray, kind: int, a: float, b: float) -> float:
    if math.isnan(a) or math.isnan(b):
        return math.nan
    if kind == UNIFORM:
        if not -math.inf < a <= b < math.inf:
            return math.nan
        return a if a == b else a + (b - a) * uniform(state)
    if kind <= LOGISTIC:
        return _shifted(state, kind, a, b)
    if a < 0 or b < 0:
        return math.nan
    return _continuous(state, kind, a, b) if kind < BINOMIAL else _count(state, kind, a, b)


@kernel
def fill(state: np.ndarray, kind: int, a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """The parameters are recycled."""
    i = j = 0
    for at in range(len(out)):
        out[at] = draw(state, kind, a[i], b[j])
        i = i + 1 if i + 1 < len(a) else 0
        j = j + 1 if j + 1 < len(b) else 0


@kernel
def _shifted(state: np.ndarray, kind: int, centre: float, scale: float) -> float:
    if not 0 <= scale < math.inf:
        return math.nan
    if scale == 0 or math.isinf(centre):
        standard = 0.0
    elif kind == CAUCHY:
        standard = math.tan(math.pi * uniform(state))
    elif kind == LOGISTIC:
        u = uniform(state)
        standard = math.log(u / (1 - u))
    else:
        standard = normal(state)
    x = centre + scale * standard
    return math.exp(x) if kind == LOG_NORMAL else x


@kernel
def _scaled_gamma(state: np.ndarray, shape: float, scale: float) -> float:
    if shape == 0 or scale == 0:
        return 0.0
    return math.inf if math.inf in (shape, scale) else scale * gamma(state, shape)


@kernel
def _mean_square(state: np.ndarray, df: float) -> float:
    return 1.0 if df == math.inf else 2 * gamma(state, df / 2) / df


@kernel
def _continuous(state: np.ndarray, kind: int, a: float, b: float) -> float:
    if kind == GAMMA:
        return _scaled_gamma(state, a, b)
    if kind == BETA:
        return beta(state, a, b)
    if a == 0:
        return math.nan
    if kind == EXPONENTIAL:
        return 0.0 if a == math.inf else 1 / a * exponential(state)
    if kind == WEIBULL:
        return 0.0 if b == 0 else b * (-math.log(uniform(state))) ** (1 / a)
    if kind == STUDENT:
        return normal(state) / math.sqrt(_mean_square(state, a))
    return math.nan if b == 0 else _mean_square(state, a) / _mean_square(state, b)


@kernel
def _count(state: np.ndarray, kind: int, a: float, b: float) -> float:
    if a == math.inf or b == math.inf:
        return math.nan
    if kind == POISSON:
        return poisson(state, a)
    if kind == BINOMIAL:
        return binomial(state, a, b) if a == np.floor(a) and a < 2**31 - 1 and b <= 1 else math.nan
    if a == 0:
        return math.nan
    if kind == GAMMA_POISSON:
        return poisson(state, _scaled_gamma(state, a, b / a))
    if not 0 < b <= 1:
        return math.nan
    if kind == GEOMETRIC:
        return poisson(state, exponential(state) * ((1 - b) / b))
    return poisson(state, _scaled_gamma(state, a, (1 - b) / b))
