"""Transformations that learn from the data. Each gives a function that can take new data."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError

Basis = Callable[[np.ndarray], Any]


def polynomials(x: np.ndarray, degree: Any = (1,), raw: Any = (False,)) -> Basis:
    """Orthonormal on `x`, by the three-term recurrence."""
    if len(degree) != 1:
        raise InputError("poly takes one variable and a degree")
    count = int(degree[0])
    if raw[0]:
        return functools.partial(_powers, count)
    if np.isnan(x).any():
        raise InputError("poly takes no missing values")
    if count >= len(np.unique(x)):
        raise InputError("the degree of poly must be less than the number of distinct values")
    centre = x.mean()
    found, steps = np.full((len(x), 1), len(x) ** -0.5), []
    for _ in range(count):
        raised = (x - centre) * found[:, -1]
        shares = found.T @ raised
        shares += found.T @ (raised - found @ shares)
        rest = raised - found @ shares
        steps.append((shares, np.linalg.norm(rest)))
        found = np.column_stack([found, rest / steps[-1][1]])
    return functools.partial(_recur, centre, len(x) ** -0.5, steps)


def _powers(count: int, x: np.ndarray) -> np.ndarray:
    return x.reshape(-1, 1) ** np.arange(1, count + 1)


def _recur(centre: float, first: float, steps: list[Any], x: np.ndarray) -> np.ndarray:
    found = np.full((len(x), 1), first)
    for shares, length in steps:
        found = np.column_stack([found, ((x - centre) * found[:, -1] - found @ shares) / length])
    return found[:, 1:]


def standardising(x: np.ndarray, center: Any = (True,), scale: Any = (True,)) -> Basis:
    if any(len(flag) != 1 or flag[0] not in (0, 1) for flag in (center, scale)):
        raise InputError("scale takes TRUE or FALSE in a formula")
    centre = np.nanmean(x, axis=0) if center[0] else 0.0
    spread = np.sqrt(np.nansum((x - centre) ** 2, axis=0) / (pd.notna(x).sum(axis=0) - 1))
    return functools.partial(_standardised, centre, spread if scale[0] else 1.0)


def _standardised(centre: Any, spread: Any, x: np.ndarray) -> np.ndarray:
    return (x - centre) / spread


def b_splines(x: np.ndarray, df: Any = None, knots: Any = None, degree: Any = (3,)) -> Basis:
    order = int(degree[0])
    return functools.partial(_splines, _knots(x, df, knots, order, order), order, False)


def natural_splines(x: np.ndarray, df: Any = None, knots: Any = None) -> Basis:
    return functools.partial(_splines, _knots(x, df, knots, 1, 3), 3, True)


def _knots(x: np.ndarray, df: Any, knots: Any, spent: int, degree: int) -> np.ndarray:
    x = x[~np.isnan(x)]
    if knots is None:
        count = 0 if df is None else max(int(df[0]) - spent, 0)
        knots = np.quantile(x, np.linspace(0, 1, count + 2)[1:-1])
    if not ((x.min() < knots) & (knots < x.max())).all():
        raise InputError("the knots of a spline must lie inside the range of its variable")
    return np.sort([*[x.min(), x.max()] * (degree + 1), *knots])


def _splines(knots: np.ndarray, degree: int, natural: bool, x: np.ndarray) -> np.ndarray:
    from scipy.interpolate import BSpline

    curves = BSpline(knots, np.eye(len(knots) - degree - 1)[:, 1:], degree)
    if not natural:
        return curves(x)
    inside = x.clip(knots[0], knots[-1])
    values = curves(inside) + (x - inside)[:, None] * curves(inside, 1)
    straight_at_ends = np.linalg.qr(curves(knots[[0, -1]], 2).T, "complete").Q[:, 2:]
    return values @ straight_at_ends


LEARNERS: dict[str, Callable[..., Basis]] = {
    "poly": polynomials,
    "scale": standardising,
    **dict.fromkeys(("bs", "splines::bs"), b_splines),
    **dict.fromkeys(("ns", "splines::ns"), natural_splines),
}
