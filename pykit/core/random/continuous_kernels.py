"""Normal, exponential, gamma and beta draws, by the published algorithms that R's manual names."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.random.sampling_kernels import uniform
from pykit.core.threads import kernel

# Wichura's rational approximations, highest power first: the centre, the tails, the far tails.
_ABOVE = np.array([
    [2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608],
    [7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
     1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959,
     1.42343711074968357734],
    [2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
     0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699,
     6.6579046435011037772],
])  # fmt: skip
_BELOW = np.array([
    [5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0],
    [1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
     0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187,
     1.0],
    [2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
     0.59983220655588793769, 1.0],
])  # fmt: skip
_FINE = 2.0**27
_LOG_2, _LOG_4, _LARGEST = math.log(2), 1.3862944, np.finfo(float).max
_PARTIAL_SUMS = np.cumsum([_LOG_2**k / math.factorial(k) for k in range(1, 17)])
_GAMMA_Q = np.array(
    [2.424e-4, 2.4511e-4, -7.388e-5, 0.00144121, 0.00801191, 0.02083148, 0.04166669]
)
_GAMMA_A = np.array([0.1233795, -0.1367177, 0.1423657, -0.1662921, 0.2000062, -0.250003, 0.3333333])


@kernel
def horner(coefficients: np.ndarray, x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@kernel
def normal(state: np.ndarray) -> float:
    """Inversion of a uniform made from two (Wichura 1988, algorithm AS 241)."""
    coarse = math.floor(_FINE * uniform(state))
    p = (coarse + uniform(state)) / _FINE
    q = p - 0.5
    if abs(q) <= 0.425:
        r = 0.180625 - q * q
        return q * horner(_ABOVE[0], r) / horner(_BELOW[0], r)
    r = math.sqrt(-math.log(p if q < 0 else 1 - p))
    row, r = (1, r - 1.6) if r <= 5 else (2, r - 5)
    return math.copysign(horner(_ABOVE[row], r) / horner(_BELOW[row], r), q)


@kernel
def exponential(state: np.ndarray) -> float:
    """Ahrens and Dieter (1972), algorithm SA."""
    whole, u = 0.0, 2 * uniform(state)
    while u <= 1:
        whole, u = whole + _LOG_2, 2 * u
    u -= 1
    if u <= _LOG_2:
        return whole + u
    least = uniform(state)
    for bound in _PARTIAL_SUMS[1:]:
        least = min(least, uniform(state))
        if u <= bound:
            break
    return whole + least * _LOG_2


@kernel
def gamma(state: np.ndarray, shape: float) -> float:
    """Ahrens and Dieter (1982), algorithm GD."""
    if shape < 1:
        return _small_gamma(state, shape)
    s = math.sqrt(shape - 0.5)
    t = normal(state)
    x = s + 0.5 * t
    if t >= 0:
        return x * x
    u = uniform(state)
    if (5.656854 - 12 * s) * u <= t * t * t:
        return x * x
    if x > 0 and math.log(1 - u) <= _log_quotient(shape, s, t):
        return x * x
    if shape <= 3.686:
        centre, width, c = 0.463 + s + 0.178 * (shape - 0.5), 1.235, 0.195 / s - 0.079 + 0.16 * s
    elif shape <= 13.022:
        centre, width, c = 1.654 + 0.0076 * (shape - 0.5), 1.68 / s + 0.275, 0.062 / s + 0.024
    else:
        centre, width, c = 1.77, 0.75, 0.1515 / s
    while True:
        e = exponential(state)
        u = 2 * uniform(state) - 1
        t = centre + math.copysign(width * e, u)
        if t >= -0.71874483771719:
            q = _log_quotient(shape, s, t)
            if q > 0 and c * abs(u) <= math.expm1(q) * math.exp(e - 0.5 * t * t):
                return (s + 0.5 * t) ** 2


@kernel
def _log_quotient(shape: float, s: float, t: float) -> float:
    q0, v = horner(_GAMMA_Q, 1 / shape) / shape, t / (s + s)
    if abs(v) <= 0.25:
        return q0 + 0.5 * t * t * horner(_GAMMA_A, v) * v
    return q0 - s * t + 0.25 * t * t + 2 * (shape - 0.5) * math.log(1 + v)


@kernel
def _small_gamma(state: np.ndarray, shape: float) -> float:
    """Ahrens and Dieter (1974), algorithm GS."""
    b = 1 + shape * math.exp(-1)
    while shape > 0:
        p = b * uniform(state)
        x = -math.log((b - p) / shape) if p >= 1 else math.exp(math.log(p) / shape)
        if exponential(state) >= ((1 - shape) * math.log(x) if p >= 1 else x):
            return x
    return 0.0


@kernel
def beta(state: np.ndarray, first: float, second: float) -> float:
    """Cheng (1978), algorithms BB and BC."""
    small, large = min(first, second), max(first, second)
    if large == 0:
        return 0.0 if uniform(state) < 0.5 else 1.0
    if small == 0 or large == math.inf:
        return 0.5 if small == large else 1.0 * (first > second)
    if small > 1:
        w = _beta_bb(state, small, large)
        return w / (large + w) if first == small else large / (large + w)
    w = _beta_bc(state, large, small)
    return small / (small + w) if first == small else w / (small + w)


@kernel
def _beta_bb(state: np.ndarray, a: float, b: float) -> float:
    total = a + b
    spread = math.sqrt((total - 2) / (2 * a * b - total))
    while True:
        u1, u2 = uniform(state), uniform(state)
        v = spread * math.log(u1 / (1 - u1))
        w, z = min(a * math.exp(v), _LARGEST), u1 * u1 * u2
        r = (a + 1 / spread) * v - _LOG_4
        s, t = a + r - w, math.log(z)
        if s + 2.609438 >= 5 * z or s > t or r + total * math.log(total / (b + w)) >= t:
            return w


@kernel
def _beta_bc(state: np.ndarray, a: float, b: float) -> float:
    total, delta = a + b, 1 + a - b
    k1 = delta * (0.0138889 + 0.0416667 * b) / (a / b - 0.777778)
    k2 = 0.25 + (0.5 + 0.25 / delta) * b
    while True:
        u1, u2 = uniform(state), uniform(state)
        z = u1 * u1 * u2
        if (0.25 * u2 + z - u1 * u2 >= k1) if u1 < 0.5 else (z > 0.25 and z >= k2):
            continue
        v = math.log(u1 / (1 - u1)) / b
        w = min(a * math.exp(v), _LARGEST)
        if u1 >= 0.5 and z <= 0.25:
            return w
        if total * (math.log(total / (b + w)) + v) - _LOG_4 >= math.log(z):
            return w
