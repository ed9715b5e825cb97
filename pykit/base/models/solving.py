"""Roots and minima (Brent 1973, Nash 1990) and integrals, which stop where R's stop."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import floats, like
from pykit.core.errors import InputError

_EPSILON = sys.float_info.epsilon
_TOLERANCE = _EPSILON**0.25
_HUGE = 1e35
_GOLDEN = (3 - math.sqrt(5)) / 2


def uniroot(f: Callable[[float], Any], interval: Any, tol: float = _TOLERANCE) -> dict[str, Any]:
    """R's ``uniroot``: where `f` is zero, between two points at which its signs differ."""
    a, b = map(float, interval)
    fa, fb, steps = float(f(a)), float(f(b)), 0
    if not fa * fb <= 0:
        raise InputError(
            f"the function must change sign from {a:g} to {b:g}, and is {fa:g} and {fb:g}"
        )
    c, fc = a, fa
    while True:
        last_step = b - a
        if abs(fc) < abs(fb):
            a, b, c, fa, fb, fc = b, c, b, fb, fc, fb
        near, step = 2 * _EPSILON * abs(b) + tol / 2, (c - b) / 2
        if abs(step) <= near or fb == 0:
            found = {"root": b, "f.root": f(b), "iter": steps, "init.it": math.nan}
            return found | {"estim.prec": abs(c - b) if steps else 0.0}
        if abs(last_step) >= near and abs(fa) > abs(fb):
            if a == c:
                p, q = (c - b) * (fb / fa), 1 - fb / fa
            else:
                q, r, s = fa / fc, fb / fc, fb / fa
                p, q = s * ((c - b) * q * (q - r) - (b - a) * (r - 1)), (q - 1) * (r - 1) * (s - 1)
            p, q = abs(p), -q if p > 0 else q
            if p < 0.75 * (c - b) * q - abs(near * q) / 2 and p < abs(last_step * q / 2):
                step = p / q
        a, fa, b = b, fb, b + math.copysign(max(abs(step), near), step)
        fb, steps = _finite(f(b)), steps + 1
        if (fb > 0 and fc > 0) or (fb < 0 and fc < 0):
            c, fc = a, fa


def optimize(
    f: Callable[[float], Any], interval: Any, *, maximum: bool = False, tol: float = _TOLERANCE
) -> dict[str, Any]:
    """R's ``optimize``: a local minimum or maximum, by golden sections and parabolas."""
    a, b, sign = float(min(interval)), float(max(interval)), -1 if maximum else 1
    x = v = w = a + _GOLDEN * (b - a)
    fx = fv = fw = _finite(sign * f(x))
    step = earlier = 0.0
    while True:
        middle, near = (a + b) / 2, math.sqrt(_EPSILON) * abs(x) + tol / 3
        if abs(x - middle) <= 2 * near - (b - a) / 2:
            return {"maximum" if maximum else "minimum": x, "objective": f(x)}
        p = q = r = 0.0
        if abs(earlier) > near:
            r, q = (x - w) * (fx - fv), (x - v) * (fx - fw)
            p, q = (x - v) * q - (x - w) * r, 2 * (q - r)
            p, q, r, earlier = -p if q > 0 else p, abs(q), earlier, step
        if abs(p) >= abs(q * r / 2) or not q * (a - x) < p < q * (b - x):
            earlier = (b if x < middle else a) - x
            step = _GOLDEN * earlier
        else:
            step = p / q
            if min(x + step - a, b - (x + step)) < 2 * near:
                step = near if x < middle else -near
        u = x + (step if abs(step) >= near else near if step > 0 else -near)
        if (fu := _finite(sign * f(u))) <= fx:
            a, b = (a, x) if u < x else (x, b)
            v, w, x, fv, fw, fx = w, x, u, fw, fx, fu
        else:
            a, b = (u, b) if u < x else (a, u)
            if fu <= fw or w == x:
                v, w, fv, fw = w, u, fw, fu
            elif fu <= fv or v in (x, w):
                v, fv = u, fu


def optim(
    f: Callable[[Any], Any],
    start: Any,
    *,
    fnscale: float = 1,
    maxit: int = 500,
    reltol: float = _TOLERANCE**2,
) -> dict[str, Any]:
    """R's ``optim`` by Nelder and Mead's simplex. It minimises `f` over `fnscale`."""
    calls = 0

    def height(x: np.ndarray) -> float:
        nonlocal calls
        calls += 1
        with np.errstate(all="ignore"):
            found = floats(f(like(x.copy(), start)))[0] / fnscale
        return found if math.isfinite(found) else _HUGE

    x = floats(start)
    step = 0.1 * np.abs(x).max() or 0.1
    corners, size = np.vstack([x, x + step * np.eye(len(x))]), step * len(x)
    heights, low, failure = np.array([height(corner) for corner in corners]), 0, 1
    if heights[0] == _HUGE:
        raise InputError("the function has no finite value at the start")
    near = reltol * (abs(heights[0]) + reltol)
    while calls <= maxit:
        high = low if heights[low] == heights.max() else heights.argmax()
        low = low if heights[low] == heights.min() else int(heights.argmin())
        if heights[high] <= heights[low] + near:
            failure = 0
            break
        centre = np.vstack([-corners[high], corners]).cumsum(axis=0)[-1] / len(x)
        mirrored = 2 * centre - corners[high]
        there, worst = height(mirrored), heights[high]
        if there < worst:
            corners[high], heights[high] = mirrored, there
        further = there < min(worst, *np.delete(heights, high))
        tried = 2 * mirrored - centre if further else (corners[high] + centre) / 2
        if (found := height(tried)) < heights[high]:
            corners[high], heights[high] = tried, found
        elif there >= worst:
            corners = (corners - corners[low]) / 2 + corners[low]
            if size <= (size := np.abs(corners - corners[low]).sum()):
                failure = 10
                break
            for at in np.delete(np.arange(len(corners)), low):
                heights[at] = height(corners[at])
    counts = pd.Series({"function": calls, "gradient": np.nan})
    best = {"par": like(corners[low], start), "value": heights[low] * fnscale, "counts": counts}
    return best | {"convergence": failure, "message": None}


def integrate(f: Callable[[Any], Any], lower: float, upper: float) -> dict[str, float]:
    """R's ``integrate``: QUADPACK, with R's tolerances. `f` takes an array."""
    from scipy.integrate import quad

    limits = {"epsabs": _TOLERANCE, "epsrel": _TOLERANCE, "limit": 100}
    value, error, _, *trouble = quad(
        lambda x: np.ravel(f(np.array([x])))[0], lower, upper, full_output=True, **limits
    )
    if trouble:
        raise InputError(f"the integral failed: {trouble[0]}")
    return {"value": value, "abs.error": error}


def _finite(value: Any) -> float:
    value = float(value)
    return (
        value if math.isfinite(value) else -sys.float_info.max if value < 0 else sys.float_info.max
    )
