"""How long a trip lasts, from a column of durations or from its two times."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.io.columns import words
from pykit.io.times import find_zone, localise
from pykit.io.values import to_numbers

_SECONDS_IN = {
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds", "毫秒"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "秒"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "分", "分钟"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "小时"), 3600.0),
}
# Between them these zones put their clocks back when most of the world's cities do.
_SAMPLE_ZONES = (
    "America/New_York",
    "Europe/London",
    "Europe/Paris",
    "Europe/Athens",
    "Australia/Sydney",
)


def to_durations(series: pd.Series, *, name: str, unit: str | None = None) -> pd.Series:
    """A column as durations, NaT where it is missing or unreadable.

    Text such as 0:14:26, 14min 26sec or PT14M carries its unit. Numbers are in `unit` ("ms",
    "s", "min" or "h"), by default that of `duration_unit`; for batches, get that once.

    >>> to_durations(pd.Series([1.5]), name="Duration (min)").tolist()
    [Timedelta('0 days 00:01:30')]
    """
    if series.dtype.kind == "m":
        return series.dt.as_unit("us")
    scale = _SECONDS_IN[unit or duration_unit(series, name)]
    seconds = to_numbers(series) * scale
    written = np.isnan(seconds) & series.notna().to_numpy()
    if series.dtype.kind == "O" and written.any():
        codes, texts = pd.factorize(series[written].astype("str").str.strip())
        two_parts = r"\1:00" if scale == 3600 else r"0:\1"
        texts = texts.str.replace(r"^(\d+:\d\d)$", two_parts, regex=True)
        texts = texts.str.replace(r"([a-z])\.", r"\1", regex=True)
        seconds[written] = pd.to_timedelta(texts, errors="coerce").total_seconds().to_numpy()[codes]
    seconds = np.where(np.abs(seconds) < 1e11, seconds, np.nan)
    return pd.Series(np.rint(seconds * 1e6).astype("m8[us]"), index=series.index, name=series.name)


def duration_unit(series: pd.Series, name: str) -> str:
    """The unit that the header names; or seconds, if the values are typical of trips in seconds."""
    for word in reversed(words(name)):
        if word in _SECONDS_IN:
            return word
    values = to_numbers(series) if series.dtype.kind != "m" else np.array([])
    values = values[values > 0]
    if len(values) and not 100 <= (typical := np.median(values)) <= 50_000:
        raise InputError(
            f"column {name!r} does not say its unit, and a typical {typical:g} is unlikely to be "
            f"seconds; rename it {name}_ms, {name}_seconds, {name}_minutes or {name}_hours"
        )
    return "s"


def wall_clock(times: pd.Series) -> pd.Series:
    """Naive times as the local clock showed them, from which periods are cut."""
    return times if times.dt.tz is None else times.dt.tz_localize(None)


def elapsed(start: pd.Series, end: pd.Series, timezone: str | None = None) -> pd.Series:
    """`end - start`, where a trip through the hour that the clocks repeat is not negative.

    >>> start, end = (pd.Series(pd.to_datetime([f"2021-11-07 {t}"])) for t in ("01:50", "01:05"))
    >>> elapsed(start, end, "America/Chicago").tolist()
    [Timedelta('0 days 00:15:00')]
    """
    if start.dt.tz is not None and end.dt.tz is not None:
        return end - start
    start, end = wall_clock(start), wall_clock(end)
    spans = end - start
    backwards = np.flatnonzero((spans < pd.Timedelta(0)) & (spans > -pd.Timedelta(hours=1)))
    if len(backwards):
        for zone in [find_zone(timezone)] if timezone else _SAMPLE_ZONES:
            real = localise(end.iloc[backwards], zone, summer=False) - localise(
                start.iloc[backwards], zone
            )
            repeated = (real >= pd.Timedelta(0)).to_numpy()
            spans.iloc[backwards[repeated]] = real.to_numpy()[repeated]
    return spans
