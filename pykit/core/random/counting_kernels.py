"""Poisson and binomial draws, by the published algorithms that R's manual names."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.random.continuous_kernels import exponential, horner, normal
from pykit.core.random.sampling_kernels import uniform
from pykit.core.threads import kernel

_POISSON_A = np.array(
    [0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5]
)
_NORMAL_PEAK = 1 / math.sqrt(2 * math.pi)


@kernel
def poisson(state: np.ndarray, mean: float) -> float:
    """Ahrens and Dieter (1982), algorithm PD."""
    if mean < 10:
        return _small_poisson(state, mean)
    s = math.sqrt(mean)
    guess = mean + s * normal(state)
    if guess >= 0:
        k = np.floor(guess)
        if k >= np.floor(mean - 1.1484):
            return k
        u = uniform(state)
        if 6 * mean * mean * u >= (mean - k) ** 3:
            return k
        px, py, fx, fy = _poisson_and_normal(mean, k)
        if fy - u * fy <= py * math.exp(px - fx):
            return k
    while True:
        e = exponential(state)
        u = 2 * uniform(state) - 1
        t = 1.8 + math.copysign(e, u)
        if t > -0.6744:
            k = np.floor(mean + s * t)
            px, py, fx, fy = _poisson_and_normal(mean, k)
            if 0.1069 / mean * abs(u) <= py * math.exp(px + e) - fy * math.exp(fx + e):
                return k


@kernel
def _poisson_and_normal(mean: float, k: float) -> tuple[float, float, float, float]:
    """The paper's procedure F: the two chances of k, as py exp(px) and fy exp(fx)."""
    if k < 10:
        px, py = -mean, mean**k / math.gamma(k + 1)
    else:
        delta, v = 1 / (12 * k), (mean - k) / k
        delta -= 4.8 * delta**3
        near = abs(v) <= 0.25
        px = k * v * v * horner(_POISSON_A, v) if near else k * math.log(1 + v) - (mean - k)
        px, py = px - delta, _NORMAL_PEAK / math.sqrt(k)
    b1 = 1 / (24 * mean)
    b2 = 0.3 * b1 * b1
    c3 = b1 * b2 / 7
    c2, c1, c0 = b2 - 15 * c3, b1 - 6 * b2 + 45 * c3, 1 - b1 + 3 * b2 - 15 * c3
    x = (k - mean + 0.5) ** 2 / mean
    return px, py, -0.5 * x, _NORMAL_PEAK / math.sqrt(mean) * (((c3 * x + c2) * x + c1) * x + c0)


@kernel
def _small_poisson(state: np.ndarray, mean: float) -> float:
    while mean > 0:
        u = uniform(state)
        chance = total = math.exp(-mean)
        for k in range(36):
            if u <= total:
                return float(k)
            chance *= mean / (k + 1)
            total += chance
    return 0.0


@kernel
def binomial(state: np.ndarray, n: float, chance: float) -> float:
    """Kachitvichyanukul and Schmeiser (1988), algorithms BINV and BTPE."""
    if n == 0 or chance in (0, 1):
        return n * chance
    p = min(chance, 1 - chance)
    count = _inverted_binomial(state, n, p) if n * p < 30 else _btpe(state, n, p)
    return n - count if chance > 0.5 else count


@kernel
def _inverted_binomial(state: np.ndarray, n: float, p: float) -> float:
    odds = p / (1 - p)
    while True:
        u, chance = uniform(state), (1 - p) ** n
        for k in range(112):
            if u < chance:
                return float(k)
            u -= chance
            chance *= odds * (n + 1) / (k + 1) - odds


@kernel
def _btpe(state: np.ndarray, n: float, p: float) -> float:
    q, peak = 1 - p, n * p + p
    mode = np.floor(peak)
    p1 = np.floor(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    middle, left, right = mode + 0.5, mode + 0.5 - p1, mode + 0.5 + p1
    c = 0.134 + 20.5 / (15.3 + mode)
    a, b = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = a * (1 + 0.5 * a), b * (1 + 0.5 * b)
    p2 = p1 * (1 + c + c)
    p3 = p2 + c / left_rate
    while True:
        u, v = uniform(state) * (p3 + c / right_rate), uniform(state)
        if u <= p1:
            return np.trunc(middle - p1 * v + u)
        if u <= p2:
            x = left + (u - p1) / c
            k, v = np.trunc(x), v * c + 1 - abs(middle - x) / p1
        elif u <= p3:
            k, v = np.trunc(left + math.log(v) / left_rate), v * (u - p2) * left_rate
        else:
            k, v = np.trunc(right - math.log(v) / right_rate), v * (u - p3) * right_rate
        if 0 <= k <= n and 0 < v <= 1 and _is_under_binomial(n, p, mode, k, v):
            return k + 0.0


@kernel
def _is_under_binomial(n: float, p: float, mode: float, k: float, v: float) -> bool:
    """Whether v is at most the chance of k over the chance of the mode."""
    q, apart = 1 - p, abs(k - mode)
    variance = n * p * q
    if apart <= 20 or apart >= variance / 2 - 1:
        ratio = 1.0
        for i in range(int(min(k, mode)) + 1, int(max(k, mode)) + 1):
            step = p / q * (n + 1) / i - p / q
            ratio = ratio * step if k > mode else ratio / step
        return v <= ratio
    slack = apart / variance * ((apart * (apart / 3 + 0.625) + 1 / 6) / variance + 0.5)
    gap = math.log(v) + apart * apart / (2 * variance)
    if abs(gap) > slack:
        return gap < 0
    x, f, z, w = k + 1, mode + 1, n + 1 - mode, n - k + 1
    bound = (mode + 0.5) * math.log(f / x) + (n - mode + 0.5) * math.log(z / w)
    bound += (k - mode) * math.log(w * p / (x * q))
    return math.log(v) <= bound + _stirling(f) + _stirling(z) + _stirling(x) + _stirling(w)


@kernel
def _stirling(x: float) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320
