"""Why a trip is rejected: every reason, and the rules that give them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.report.words import counted
from pykit.workflows import screening
from pykit.workflows.flow.periods import DAY
from pykit.workflows.flow.trips.area import OUTSIDE
from pykit.workflows.flow.trips.events import KINDS
from pykit.workflows.flow.trips.parsing import NO_TIME, SIDES, Trips

_NO_TIME = "missing or unreadable time"
_STRAY_TIME = "stray time, far from the rest"
_BACKWARDS = "ends before it starts"
_OUTSIDE = "outside the study area"
REASONS = (
    "",
    *(f"{side}: {_NO_TIME}" for side in SIDES),
    _BACKWARDS,
    _OUTSIDE,
    *(f"{side}: {reason}" for side in SIDES for reason in (*screening.REASONS[1:], _STRAY_TIME)),
)
# A longer time without trips divides the days into separate spans.
LONGEST_GAP_DAYS = 31
_FURTHEST_DAY = 3_000_000  # from 1970, which is past the year 9999


def reject_faults(trips: Trips) -> Trips:
    """Mark the rows that are unusable whatever the other rows hold."""
    reason = trips.reason.copy()
    for kind, side in enumerate(SIDES):
        missing = np.isnan(trips.lon[kind]) | np.isnan(trips.lat[kind])
        _reject(reason, missing, f"{side}: {screening.REASONS[screening.MISSING]}")
    for side, clock in zip(SIDES, trips.clock, strict=True):
        _reject(reason, clock == NO_TIME, f"{side}: {_NO_TIME}")
    _reject(reason, trips.instant[1] < trips.instant[0], _BACKWARDS)
    return replace(trips, reason=reason)


def reject_outside(trips: Trips) -> Trips:
    if not trips.district:
        return trips
    reason = trips.reason.copy()
    _reject(reason, (trips.district[0] == OUTSIDE) & (trips.district[1] == OUTSIDE), _OUTSIDE)
    return replace(trips, reason=reason)


def reject_strays(trips: Trips, places: screening.Screen, stray_days: np.ndarray) -> Trips:
    """Mark the rows that lie far from the rest of the input, in space or in time."""
    reason = trips.reason.copy()
    for kind, side in enumerate(SIDES):
        codes = places.reasons(trips.lon[kind], trips.lat[kind])
        for code in np.unique(codes[codes > 0]):
            _reject(reason, codes == code, f"{side}: {screening.REASONS[code]}")
        if len(stray_days):
            _reject(reason, np.isin(_days(trips.clock[kind]), stray_days), f"{side}: {_STRAY_TIME}")
    return replace(trips, reason=reason)


def sample_places(trips: Trips, offset: int, step: int) -> np.ndarray:
    """(lon and lat, start and end, rows) of every `step`-th row of the whole input."""
    rows = np.arange(-offset % step, len(trips.reason), step)
    rows = rows[trips.reason[rows] == 0]
    return np.array([[axis[kind][rows] for kind in KINDS] for axis in (trips.lon, trips.lat)])


def trips_by_day(trips: Trips) -> pd.Series:
    """Usable trips by day since 1970. One that is long enough to join two spans counts in both."""
    start, end = (_days(trips.usable(clock)) for clock in trips.clock)
    days = np.concatenate([start, end[end - start > LONGEST_GAP_DAYS]])
    first = days.min() if len(days) else 0
    counts = np.bincount(days - first)
    busy = np.flatnonzero(counts)
    return pd.Series(counts[busy], index=busy + first)


def spans_of(by_day: pd.Series) -> pd.DataFrame:
    """The `first` and `last` day and the `trips` of each span, and whether it is `stray`.

    The small spans are strays only if together they hold a handful of trips.
    """
    days = by_day.rename_axis("day").rename("trips").reset_index()
    span = (days["day"].diff() > LONGEST_GAP_DAYS).cumsum()
    spans = days.groupby(span).agg(
        first=("day", "min"), last=("day", "max"), trips=("trips", "sum")
    )
    handful = screening.most_strays(int(by_day.sum()))
    small = spans["trips"] <= handful
    return spans.assign(stray=small & (spans["trips"][small].sum() <= handful))


def stray_days(spans: pd.DataFrame) -> np.ndarray:
    """The days of the stray spans, and those on which their trips may end."""
    strays = spans.loc[spans["stray"], ["first", "last"]].to_numpy()
    return np.array([day for a, b in strays for day in range(a, b + LONGEST_GAP_DAYS + 1)])


def describe_spans(spans: pd.DataFrame) -> list[str]:
    kept = spans.loc[~spans["stray"], ["first", "last", "trips"]].to_numpy().tolist()
    return [
        f"{np.datetime64(first, 'D')} to {np.datetime64(last, 'D')} ({counted(trips, 'trip')})"
        for first, last, trips in kept
    ]


def _reject(reason: np.ndarray, rows: np.ndarray, why: str) -> None:
    """A row keeps the first reason found against it."""
    if rows.any():
        reason[rows & (reason == 0)] = REASONS.index(why)


def _days(clock: np.ndarray) -> np.ndarray:
    return np.clip(clock // DAY, -_FURTHEST_DAY, _FURTHEST_DAY)
