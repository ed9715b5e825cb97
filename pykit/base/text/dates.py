"""R's dates and times, as pandas' own."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.elements import each_text, shaped_like, texts_of
from pykit.bridge.values.times import SECONDS_BY_UNIT

_DATE_LAYOUTS = ("%Y-%m-%d", "%Y/%m/%d")
_TIME_LAYOUTS = tuple(d + t for t in (" %H:%M:%S", " %H:%M", "") for d in _DATE_LAYOUTS)
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%D": "%m/%d/%y", "%OS": "%S", "%h": "%b"}
# What R reads for each field. It ignores whatever follows the last one.
_FIELDS = {
    **dict.fromkeys("mdeHIMSy", r"\s*\d{1,2}"),
    **dict.fromkeys("bBaAp", r"[^\W\d]+"),
    "Y": r"\s*\d{1,4}",
    "j": r"\d{1,3}",
    "z": r"(?:Z|[-+]\d\d:?\d\d)",
    "%": "%",
}


def as_date(x: Any, layout: str | None = None, *, origin: Any = "1970-01-01") -> Any:
    """R's ``as.Date``, of text, of times, or of days since `origin`. NA where text does not fit."""
    column = _column(x)
    if column.dtype.kind == "M":
        return _like(x, column.dt.tz_localize(None).dt.normalize())
    if column.dtype.kind in "iuf":
        return _like(x, pd.Timestamp(origin) + pd.to_timedelta(np.floor(column), unit="D"))
    return _like(x, _parsed(column, [layout] if layout else _DATE_LAYOUTS).dt.normalize())


def as_time(x: Any, layout: str | None = None, *, tz: str | None = None) -> Any:
    """R's ``as.POSIXct`` of text. Without `tz` the times have no zone."""
    column = _column(x)
    if column.dtype.kind != "M":
        column = _parsed(column, [layout] if layout else _TIME_LAYOUTS)
    if tz and column.dt.tz is None:
        column = column.dt.tz_localize(tz, ambiguous=True, nonexistent="NaT")
    return _like(x, column.dt.tz_convert(tz) if tz else column)


def _parsed(column: pd.Series, layouts: Any) -> pd.Series:
    texts = pd.Series(texts_of(column), column.index, dtype="str")
    given = texts[texts.notna() & (texts != "")]
    for layout in map(_spelled_out, layouts):
        pattern = re.sub(
            r"%(.)|(\s+)|.",
            lambda part: _FIELDS[part[1]] if part[1] else r"\s*" if part[2] else re.escape(part[0]),
            layout,
        )
        fitting = texts.str.extract(f"^({pattern})", expand=False).str.strip()
        times = _with_either_month(fitting, layout.replace("%e", "%d"))
        # A layout is chosen by the first date, or by all the times.
        chosen = times[given.index[:1] if layouts is _DATE_LAYOUTS else given.index]
        if len(layouts) == 1 or chosen.notna().all():
            return times
    raise ValueError(f"{given.iloc[0]!r} is not a date in a standard layout; give its format")


def _with_either_month(texts: pd.Series, layout: str) -> pd.Series:
    """R takes a month's name, whole or short, for %b and %B alike."""
    short, whole = layout.replace("%B", "%b"), layout.replace("%b", "%B")
    read = [
        pd.to_datetime(texts, format=one, errors="coerce", utc="%z" in one)
        for one in {short, whole}
    ]
    return read[0].dt.as_unit("us").fillna(read[-1])


def _spelled_out(layout: str) -> str:
    return re.sub("|".join(_SHORTHANDS), lambda found: _SHORTHANDS[found[0]], layout)


def format_time(x: Any, layout: str) -> Any:
    """Dates or times as text in a layout such as "%Y-%m"; NA stays missing."""
    texts = _column(x).dt.strftime(_spelled_out(layout))
    return each_text(shaped_like(x, texts_of(texts)), str)


def difftime(later: Any, earlier: Any, units: str = "days") -> Any:
    """The time between two, as a plain number of `units`."""
    a, b = (x.array if isinstance(x, pd.Series) else x for x in (later, earlier))
    gaps = (a - b) / pd.Timedelta(seconds=SECONDS_BY_UNIT[units])
    column = next((x for x in (later, earlier) if isinstance(x, pd.Series)), None)
    return gaps if column is None else pd.Series(gaps, column.index)


def in_own_unit(gaps: Any) -> Any:
    """Durations as numbers of the largest unit, up to days, that the shortest of them fills."""
    seconds = gaps / pd.Timedelta(seconds=1)
    least = pd.Series(seconds).abs().min()
    return seconds / next((size for size in (86400, 3600, 60) if least >= size), 1)


def _column(x: Any) -> pd.Series:
    return x if isinstance(x, pd.Series) else pd.Series([x] if np.ndim(x) == 0 else x)


def _like(x: Any, times: pd.Series) -> Any:
    if isinstance(x, pd.Series):
        return times
    return times.iloc[0] if np.ndim(x) == 0 else pd.DatetimeIndex(times)


def cut_dates(x: Any, unit: str) -> Any:
    """Each date's day, week (from Monday), month, quarter or year, as a factor of first days."""
    periods = pd.DatetimeIndex(x).to_period(unit[0].upper())
    levels = pd.period_range(periods.min(), periods.max())
    starts = levels.start_time.strftime("%Y-%m-%d")
    return pd.Categorical.from_codes(levels.get_indexer(periods), starts)
