"""The studentized range, by the quadrature of Copenhaver and Holland (1988).

R uses it too. SciPy's is more exact, and so differs from R's in the seventh digit.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy import special

_INNER, _OUTER = leggauss(12), leggauss(16)
_FARTHEST, _PIECES, _NEGLIGIBLE, _NEAR = 8, 50, 1e-16, 1e-4
# Odeh and Evans's (1974) rough normal quantile. R's quantiles follow from these signs and digits.
_ABOVE = (-0.453642210148e-4, -0.204231210125, -0.342242088547, -1, 0.322232421088)
_BELOW = (0.38560700634e-2, 0.10353775285, 0.531103462366, 0.588581570495, 0.099348462606)


def ptukey(q: Any, means: int, df: float) -> Any:
    """R's ``ptukey``: the chance of a studentized range of at most `q`."""
    return np.vectorize(_chance, [float])(q, means, df)[()]


def qtukey(p: Any, means: int, df: float) -> Any:
    """R's ``qtukey``, which is good to four decimals."""
    return np.vectorize(_quantile, [float])(p, means, df)[()]


def _normal_range(widths: np.ndarray, means: int) -> np.ndarray:
    """The chance that so many standard normals span at most each width."""
    found = (2 * special.ndtr(widths / 2) - 1) ** means
    for pieces, chosen in ((3, widths <= 3), (2, (widths > 3) & (widths < 2 * _FARTHEST))):
        width = widths[chosen, None]
        half = (_FARTHEST - width / 2) / pieces / 2
        z = width / 2 + half * np.add.outer(np.arange(1, 2 * pieces, 2), _INNER[0]).ravel()
        heights = np.exp(-z * z / 2) * (special.ndtr(z) - special.ndtr(z - width)) ** (means - 1)
        found[chosen] += half * heights @ np.tile(_INNER[1], pieces) * means * np.sqrt(2 / np.pi)
    return np.minimum(found, 1)


def _chance(q: float, means: int, df: float) -> float:
    if np.isnan(q) or not (means >= 2 and df >= 2):
        return np.nan
    if q <= 0 or df > 25_000:
        return _normal_range(np.array([max(q, 0.0)]), means)[0]
    half = 0.5 ** np.searchsorted([100, 800, 5000], df)
    # Twice the variance's estimate, whose density weighs the ranges.
    u = half * np.add.outer(np.arange(1, 2 * _PIECES, 2), _OUTER[0]).ravel()
    logs = df / 2 * np.log(u * df / 4) - special.gammaln(df / 2) - u * df / 4
    weights = half * np.tile(_OUTER[1], _PIECES) * np.exp(logs) / u
    used = weights > _NEGLIGIBLE
    return min(weights[used] @ _normal_range(q * np.sqrt(u[used] / 2), means), 1.0)


def _quantile(p: float, means: int, df: float) -> float:
    """By secants, from the start of algorithm AS 190."""
    if not (0 < p < 1 and means >= 2 and df >= 2):
        return {0: 0.0, 1: np.inf}.get(p, np.nan)  # type: ignore[call-overload]
    share = 1 / df if df < 120 else 0
    t = np.sqrt(-2 * np.log(0.5 - p / 2))
    t += np.polyval(_ABOVE, t) / np.polyval(_BELOW, t)
    t += share * (t + t**3) / 4
    slope = 0.8832 - 0.2368 * t + share * (1.208 * t - 1.214)
    last = t * (slope * np.log(means - 1) + 1.4142)
    missed = _chance(last, means, df) - p
    q = last - 1 if missed > 0 and last > 1 else last + 1
    for _ in range(50):
        misses = _chance(q, means, df) - p
        last, missed, q = q, misses, max(q - misses * (q - last) / (misses - missed), 0)
        if abs(q - last) < _NEAR:
            break
    return q
