"""Round numbers that cover a range, as R's ``pretty`` chooses them."""

from __future__ import annotations

import math
import sys

import numpy as np

_SLACK = 1e-10


def pretty(low: float, high: float, intervals: int, fewest: int = 0) -> np.ndarray:
    """About `intervals` steps of 1, 2 or 5 times a power of ten that cover `low` to `high`."""
    size, step = max(abs(low), abs(high)), (high - low) / max(intervals, 1)
    if step <= 4.2 * sys.float_info.epsilon * size:
        step = 0.75 * (9 + size / 10 if size > 10 else size or 1) / max(fewest, 1)
    unit = base = 10.0 ** math.floor(math.log10(step))
    for multiple, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):
        if multiple * base - step < bias * (step - unit):
            unit = multiple * base
    first = math.floor(low / unit + _SLACK)
    last = math.ceil(high / unit - _SLACK)
    if (lacking := fewest - (last - first)) > 0:
        below = (lacking + (first >= 0)) // 2
        first, last = first - below, last + lacking - below
    breaks = np.linspace(first * unit, last * unit, last - first + 1)
    return np.where(np.abs(breaks) < 1e-14 * unit, 0.0, breaks)
