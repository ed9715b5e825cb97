"""Numbers into classes."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import column, text_of
from pykit.core.errors import InputError

_MOST_DIGITS = 12


def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    *,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """The interval of each value, labelled as R does; with `labels` False, its number from 1.

    `breaks` are the limits, or a number of equal intervals.
    """
    values = column(x).to_numpy(float, na_value=np.nan)
    limits = _limits(values, np.asarray(column(breaks), float))
    codes = np.searchsorted(limits, values, "left" if right else "right") - 1
    if include_lowest:
        codes[values == limits[0 if right else -1]] = 0 if right else len(limits) - 2
    codes[codes == len(limits) - 1] = -1
    if labels is False:
        found: Any = codes + 1 if (codes >= 0).all() else np.where(codes < 0, np.nan, codes + 1)
    else:
        names = _labels(limits, right, include_lowest, dig_lab) if labels is None else labels
        places, levels = pd.factorize(text_of(names))
        if len(places) != len(limits) - 1:
            raise InputError(f"there are {len(places)} labels for {len(limits) - 1} intervals")
        found = pd.Categorical.from_codes(np.append(places, -1)[codes], levels, ordered_result)
    return _beside(x, found)


def _beside(x: Any, found: Any) -> Any:
    is_column = isinstance(x, pd.Series) and x.index.dtype.kind == "i"
    return pd.Series(found, x.index) if is_column else found


def _limits(values: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    if len(breaks) > 1:
        limits = np.sort(breaks[~np.isnan(breaks)])
        if (limits[1:] == limits[:-1]).any():
            raise InputError(f"the breaks are not all different: {limits}")
        return limits
    if not len(breaks) or not breaks[0] >= 2:
        raise InputError("breaks must be limits, or a number of intervals of at least 2")
    low, high, count = np.nanmin(values), np.nanmax(values), int(breaks[0]) + 1
    if low == high:
        room = (abs(low) or 1) / 1000
        return np.linspace(low - room, high + room, count)
    limits = np.linspace(low, high, count)
    limits[[0, -1]] = low - (high - low) / 1000, high + (high - low) / 1000
    return limits


def _labels(limits: np.ndarray, right: bool, include_lowest: bool, digits: int) -> list[str]:
    for shown in range(int(digits), max(_MOST_DIGITS, int(digits)) + 1):
        texts = [f"{limit + 0.0:.{shown}g}".replace("inf", "Inf") for limit in limits]
        if len(set(texts)) == len(texts):
            break
    else:
        return [f"Range_{at}" for at in range(1, len(limits))]
    texts = [" Inf" if text == "Inf" and "-Inf" in texts else text for text in texts]
    names = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in itertools.pairwise(texts)]
    if include_lowest and right:
        names[0] = f"[{names[0][1:]}"
    elif include_lowest:
        names[-1] = f"{names[-1][:-1]}]"
    return names


def find_interval(
    x: Any,
    vec: Any,
    *,
    rightmost_closed: bool = False,
    all_inside: bool = False,
    left_open: bool = False,
) -> Any:
    """How many of the rising limits `vec` each value has reached."""
    values, limits = (column(v).to_numpy(float, na_value=np.nan) for v in (x, vec))
    if np.isnan(limits).any() or (limits[1:] < limits[:-1]).any():
        raise InputError("the limits must rise, and none may be missing")
    found = np.searchsorted(limits, values, "left" if left_open else "right")
    if rightmost_closed and len(limits):
        found[values == limits[0 if left_open else -1]] = 1 if left_open else len(limits) - 1
    if all_inside:
        found = found.clip(1, len(limits) - 1)
    if np.isnan(values).any():
        found = np.where(np.isnan(values), np.nan, found)
    return _beside(x, found) if np.ndim(x) else found[0]
