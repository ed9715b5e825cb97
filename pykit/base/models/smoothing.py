"""Cleveland's (1979) robust locally weighted regression, with R's conventions for ties."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pykit.base.values import floats
from pykit.core.errors import InputError


def lowess(
    x: Any, y: Any = None, *, span: float = 2 / 3, iterations: int = 3
) -> dict[str, np.ndarray]:
    """The sorted "x", and the smooth "y" there, each from the nearest `span` of the points."""
    if y is None and (isinstance(x, Mapping) or np.ndim(x) == 2):
        x, y = (x["x"], x["y"]) if isinstance(x, Mapping) else np.asarray(x).T[:2]
    x, y = (np.arange(1.0, len(x) + 1), floats(x)) if y is None else (floats(x), floats(y))
    if not (len(x) and np.isfinite([x, y]).all()):
        raise InputError("lowess needs points, and none that is missing or infinite")
    order = np.argsort(x, kind="stable")
    x, y, trust = x[order], y[order], np.ones(len(x))
    knots, count = _knots(x), max(min(int(span * len(x) + 1e-7), len(x)), 2)
    for _ in range(int(iterations) + 1):
        smooth = np.interp(x, x[knots], [_local_line(x, y, trust, at, count) for at in knots])
        misses = np.abs(y - smooth)
        if (limit := 6 * np.median(misses)) <= 1e-7 * misses.mean():
            break
        trust = _tapered(misses / limit, 2)
    return {"x": x, "y": smooth}


def _knots(x: np.ndarray) -> list[int]:
    """Where lines are fitted: about a hundredth of the range apart."""
    knots, reach = [0], 0.01 * np.ptp(x)
    while x[knots[-1]] < x[-1]:
        tied, near = np.searchsorted(x, x[knots[-1]] + np.array([0, reach]), "right")
        knots.append(max(tied, near - 1))
    return knots


def _tapered(distance: np.ndarray, power: int) -> np.ndarray:
    return np.select([distance <= 0.001, distance <= 0.999], [1, (1 - distance**power) ** power])


def _local_line(x: np.ndarray, y: np.ndarray, trust: np.ndarray, at: int, count: int) -> float:
    gaps = np.abs(x - x[at])
    radius = np.partition(gaps, min(count, len(x)) - 1)[min(count, len(x)) - 1]
    weights = trust * (_tapered(gaps / radius, 3) if radius else gaps == 0)
    if not weights.any():
        return y[at]
    weights /= weights.sum()
    centred = x - weights @ x
    spread = weights @ centred**2
    if radius and np.sqrt(spread) > 0.001 * np.ptp(x):
        weights *= 1 + centred[at] * centred / spread
    return weights @ y
