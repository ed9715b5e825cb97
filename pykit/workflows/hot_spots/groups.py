"""Dividing the points by a column of types or of times."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.io.times import to_times

MAX_GROUPS = 36
PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_USUAL_PERIODS = 12
_WHOLE_ENOUGH = 0.8
_DATE = r"\d+[-/.年]\w+[-/.月]\d+"


def groups_of(column: pd.Series, period: str | None) -> pd.Categorical:
    """Each row's type or period, in order. Periods with no rows stay, so that time runs evenly."""
    name = str(column.name)
    if period is not None or column.dtype.kind == "M" or _looks_like_dates(column):
        groups = _periods(to_times(column, name=name), period, name)
    else:
        blank = column.astype(str).str.strip() == ""
        groups = pd.Categorical(column.mask(blank).convert_dtypes())
    if not 1 <= (count := len(groups.categories)) <= MAX_GROUPS:
        raise InputError(
            f"{option('by')} {name!r} gives {count:,} groups; a report takes 1 to {MAX_GROUPS}. "
            f"For times, give a longer {option('period')}"
        )
    if missing := int(groups.isna().sum()):
        warn(f"{missing:,} points have no usable {name!r}; they are in the main map only")
    return groups.rename_categories(str)


def _looks_like_dates(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and column.dropna().astype(str).str.contains(_DATE).mean() > 0.5


def _periods(times: pd.Series, period: str | None, name: str) -> pd.Categorical:
    if times.isna().all():
        raise InputError(f"{option('period')} needs times, and {name!r} holds none")
    times = times.dt.tz_localize(None)

    def count(unit: str) -> int:
        return (times.max().to_period(unit) - times.min().to_period(unit)).n + 1

    if period is None:
        unit = next((unit for unit in PERIODS.values() if count(unit) <= _USUAL_PERIODS), "Y")
    else:
        unit = PERIODS[one_of(option("period"), period, PERIODS)]
    every = pd.period_range(times.min(), times.max(), freq=unit)
    _note_partial(times.dropna(), every)
    return pd.Categorical(times.dt.to_period(unit), every)


def _note_partial(times: pd.Series, periods: pd.PeriodIndex) -> None:
    only_dates = times.eq(times.dt.normalize()).all()
    first, last = times.min(), times.max() + pd.Timedelta(days=int(only_dates))
    for period in periods[[0, -1]] if len(periods) > 1 else ():
        start, end = period.start_time, period.end_time
        if (share := (min(last, end) - max(first, start)) / (end - start)) < _WHOLE_ENOUGH:
            warn(f"The times span only {share:.0%} of {period}, which lowers its map")


def group_table(surfaces: dict[str, Any]) -> pd.DataFrame:
    """For each group: its points and their weight, and its peak with the place of that."""
    rows = []
    for name, surface in surfaces.items():
        cells = surface.to_frame()
        peak = cells.loc[cells["value"].idxmax()].rename({"value": "peak"})
        points = surface.points
        peak = peak if points.total else peak.where(peak.index == "peak", np.nan)
        rows.append({"group": name, "points": len(points), "weight": points.total, **peak})
    return pd.DataFrame(rows)
