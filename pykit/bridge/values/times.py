"""Dates, times and durations, both ways."""

from __future__ import annotations

import datetime as dt
import os
import re

import numpy as np
import pandas as pd
from dateutil.tz import tzlocal

from pykit.bridge.values.tree import NA_REAL, RValue, numbers, texts
from pykit.core.errors import InputError
from pykit.core.notices import warn

SECONDS_BY_UNIT = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
# POSIX's spelling of a fixed offset, which R takes: "<+0530>-05:30".
_OFFSET = re.compile(r"<([+-]\d{4})>.*")


def times_from_r(value: RValue, counts: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """A Date, POSIXct or difftime whose numbers are `counts`, to the microsecond."""
    if "Date" in value.classes:
        return pd.array(_ticks(np.floor(counts), 86400).view("M8[s]"))
    if "difftime" in value.classes:
        return pd.array(
            _ticks(counts, SECONDS_BY_UNIT[value.attribute("units")[0]] * 10**6).view("m8[us]")
        )
    instants = pd.array(_ticks(counts, 10**6).view("M8[us]")).tz_localize("UTC")
    zone = (value.attribute("tzone") or [""])[0] or os.environ.get("TZ")
    if offset := _OFFSET.fullmatch(zone or ""):
        return instants.tz_convert(dt.datetime.strptime(offset[1], "%z").tzinfo)
    try:
        return instants.tz_convert(zone or tzlocal())
    except (KeyError, ValueError):
        warn(f"Python does not know R's time zone {zone!r}, so these instants are shown in UTC")
        return instants


def times_to_r(times: pd.DatetimeIndex | pd.TimedeltaIndex) -> RValue:
    """Times with no zone are sent as UTC; midnights with a unit of seconds are dates."""
    whole, part = np.divmod(times.asi8, np.timedelta64(1, "s") // np.timedelta64(1, times.unit))
    seconds = whole + part / (np.timedelta64(1, "s") / np.timedelta64(1, times.unit))
    missing = times.isna()
    if isinstance(times, pd.TimedeltaIndex):
        value = numbers(np.where(missing, NA_REAL, seconds))
        return value.having({"units": texts(["secs"])}).of_class("difftime")
    if times.tz is None and times.unit == "s" and not (whole[~missing] % 86400).any():
        return numbers(np.where(missing, NA_REAL, whole // 86400)).of_class("Date")
    value = numbers(np.where(missing, NA_REAL, seconds)).of_class("POSIXct", "POSIXt")
    return value.having({"tzone": texts([_zone_name(times.tz)])})


def _ticks(counts: np.ndarray, each: int) -> np.ndarray:
    known = np.isfinite(counts)
    if np.isinf(counts).any():
        warn("pandas has no infinite dates or times, so R's became NaT")
    counts = np.where(known, counts, 0)
    if np.abs(counts).max(initial=0) * each >= 2**63:
        raise InputError("R gave a date or time beyond those that pandas can hold")
    whole = np.floor(counts)
    ticks = whole.astype(np.int64) * each + np.rint((counts - whole) * each).astype(np.int64)
    return np.where(known, ticks, pd.NaT.value)


def _zone_name(zone: dt.tzinfo | None) -> str:
    if isinstance(zone, tzlocal):
        return ""
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return name
    offset = dt.timedelta(0) if zone is None else zone.utcoffset(None)
    if offset is None:
        raise InputError(f"R cannot take the time zone {zone}; use a name such as Europe/Paris")
    if not offset:
        return "UTC"
    east = dt.datetime(2000, 1, 1, tzinfo=zone).strftime("%z")
    return f"<{east}>{'-' if east[0] == '+' else '+'}{east[1:3]}:{east[3:5]}"
