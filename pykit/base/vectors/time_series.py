"""Regular time series: a Series whose index, named "time", counts in years or other units."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import flat, floats, is_times, recycled

# Times are rounded so that equal ones match, and R takes those within _SAME_TIME for equal.
_PLACES, _SAME_TIME = 9, 1e-5


def is_ts(x: Any) -> bool:
    """Whether it is a time series."""
    return isinstance(x, pd.Series) and is_times(x.index)


def _moment(time: Any, frequency: float) -> float:
    """A time that may be given as a year and a period, from 1, within it."""
    year, *period = floats(time)
    return year + (period[0] - 1) / frequency if period else year


def ts(data: Any, start: Any = None, end: Any = None, frequency: float = 1) -> pd.Series:
    """A series of `frequency` values a unit. Given both ends, the data are cut or repeated."""
    values = flat(data)
    if not len(values):
        raise ValueError("a time series needs at least one value")
    first = _moment(1 if start is None else start, frequency)
    if end is not None and start is None:
        first = _moment(end, frequency) - (len(values) - 1) / frequency
    elif end is not None:
        values = recycled(values, int((_moment(end, frequency) - first) * frequency + 1.01))
    times = np.round(first + np.arange(len(values)) / frequency, _PLACES)
    series = pd.Series(values, pd.Index(times, name="time"), copy=True)
    series.attrs["frequency"] = frequency
    return series


def frequency(x: pd.Series) -> float:
    """The number of values in a unit of time."""
    if len(x) > 1:
        spacing = (len(x) - 1) / (x.index[-1] - x.index[0])
        noted = x.attrs.get("frequency", np.round(spacing, 4))
        return float(noted if np.isclose(noted, spacing) else spacing)
    if "frequency" not in x.attrs:
        raise ValueError("the frequency of this series of one value is not known")
    return float(x.attrs["frequency"])


def _periods(x: pd.Series) -> np.ndarray:
    """Each value's count of periods since time 0."""
    return np.round(x.index[0] * frequency(x)) + np.arange(len(x))


def time(x: pd.Series) -> pd.Series:
    """The series of its times."""
    exact = _periods(x) / frequency(x)
    return ts(
        exact if np.allclose(exact, x.index, 0, 1e-8) else x.index, x.index[0], None, frequency(x)
    )


def cycle(x: pd.Series) -> pd.Series:
    """The series of its places, from 1, within the unit: the months of a monthly series."""
    return ts(_periods(x) % frequency(x) + 1, x.index[0], None, frequency(x))


def period_at(x: pd.Series, at: int) -> Any:
    """The year and the period of a value; its bare time where that falls on no period."""
    count, moment = frequency(x), x.index[at]
    if count % 1 or abs(moment * count - round(moment * count)) > _SAME_TIME:
        return moment
    return np.add(divmod(round(moment * count), count), [0, 1])


def window(x: pd.Series, start: Any = None, end: Any = None) -> pd.Series:
    """The part between two times, both included."""
    count = frequency(x)
    first = -np.inf if start is None else _moment(start, count) - _SAME_TIME / count
    last = np.inf if end is None else _moment(end, count) + _SAME_TIME / count
    part = x[(x.index >= first) & (x.index <= last)]
    if part.empty:
        raise ValueError(f"the series has no value between {start} and {end}")
    return ts(part, part.index[0], None, count)


def overlap(x: pd.Series, other: pd.Series) -> pd.Series:
    """The part of `x` for which `other` has values too."""
    if not np.isclose(frequency(x), frequency(other)):
        raise ValueError("the two series differ in frequency")
    return window(x, other.index[0], other.index[-1])


def earlier(x: pd.Series, k: float = 1) -> pd.Series:
    """The same values, `k` periods earlier: R's ``lag`` of a time series."""
    return ts(x, x.index[0] - round(k) / frequency(x), None, frequency(x))


def coarser(x: pd.Series, function: Callable[[Any], Any], per_unit: float = 1) -> pd.Series:
    """`function` of each whole run of values from the start, with `per_unit` runs in a unit."""
    size, rest = divmod(frequency(x), per_unit)
    if rest:
        raise ValueError(f"a frequency of {frequency(x):g} cannot be changed to {per_unit:g}")
    runs = x.to_numpy()[: int(len(x) // size * size)].reshape(-1, int(size))
    return ts(list(map(function, runs)), x.index[0], None, per_unit)
