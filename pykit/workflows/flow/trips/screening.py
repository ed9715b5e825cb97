"""Stage 1, a partition at a time: rows become arrays, are screened, and become events."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import NamedTuple

import numpy as np
import pandas as pd

from pykit.io import times
from pykit.io.values import to_numbers
from pykit.spatial.geometry import screening
from pykit.spatial.geometry.projection import Projection
from pykit.workflows.flow.trips.area import OUTSIDE, Area
from pykit.workflows.flow.trips.events import KINDS, Events, Piece, file_by_period
from pykit.workflows.flow.trips.periods import DAY, Periods
from pykit.workflows.flow.trips.sources import Layout

_SIDES = ("start", "end")
_STRAY_TIME = "stray time, far from the rest"
REASONS = (
    "",
    "start: missing or unreadable time",
    "end: missing or unreadable time",
    "ends before it starts",
    "outside the study area",
    *(f"{side}: {reason}" for side in _SIDES for reason in (*screening.REASONS[1:], _STRAY_TIME)),
)
_NO_TIME, _BACKWARDS, _OUTSIDE_AREA = 1, 3, 4
_FURTHEST_DAY = 3_000_000  # from 1970, which is past the year 9999

Pair = tuple[np.ndarray, ...]  # the starts' and the ends'


@dataclass(frozen=True)
class Trips:
    """`instant` orders events and `clock` cuts periods; they differ only for zoned times."""

    source: int
    zone: tzinfo | None
    instant: Pair
    clock: Pair
    lon: Pair
    lat: Pair
    district: Pair | None
    reason: np.ndarray  # an index into REASONS; 0 for a usable row

    def usable(self, column: np.ndarray) -> np.ndarray:
        return column[self.reason == 0] if self.reason.any() else column


def parse(frame: pd.DataFrame, source: int, layout: Layout, area: Area | None) -> Trips:
    # Copies: the caller may change a frame, and Arrow does not hand back the memory that it frees.
    lon, lat = (
        tuple(to_numbers(frame[layout.columns[f"{side}_{axis}"]]).copy() for side in _SIDES)
        for axis in ("lon", "lat")
    )
    start, end = _times(frame, layout)
    span = times.elapsed(start, end, layout.timezone)
    instant: Pair = (_microseconds(start), _microseconds(start + span))
    clock = tuple(_microseconds(times.wall_clock(time)) for time in (start, end))
    if all(map(np.array_equal, instant, clock)):
        instant = clock
    reason = np.zeros(len(frame), np.uint8)
    for side in KINDS:
        missing = np.isnan(lon[side]) | np.isnan(lat[side])
        _reject(reason, missing, _code(side, screening.REASONS[screening.MISSING]))
    for side, time in enumerate((start, end)):
        _reject(reason, time.isna().to_numpy(), _NO_TIME + side)
    _reject(reason, instant[1] < instant[0], _BACKWARDS)
    district = None
    if area:
        district = tuple(map(area.district_of, lon, lat))
        _reject(reason, (district[0] == OUTSIDE) & (district[1] == OUTSIDE), _OUTSIDE_AREA)
    return Trips(source, start.dt.tz, instant, clock, lon, lat, district, reason)


def _times(frame: pd.DataFrame, layout: Layout) -> tuple[pd.Series, pd.Series]:
    def read(side: str) -> pd.Series:
        return times.to_times(
            layout.written_times(frame, side),
            name=layout.columns[f"{side}_time"],
            date_format=layout.date_format,
            timezone=layout.timezone,
        )

    start = read("start")
    if name := layout.columns.get("duration"):
        return start, start + times.to_durations(frame[name], name=name, unit=layout.duration_unit)
    end = read("end")
    if "start_date" in layout.columns and "end_date" not in layout.columns:
        past_midnight = times.elapsed(start, end, layout.timezone) < -pd.Timedelta(hours=1)
        end = end.mask(past_midnight, end + pd.Timedelta(days=1))
    return start, end


def _microseconds(time: pd.Series) -> np.ndarray:
    return time.dt.as_unit("us").array.asi8.copy()


def _code(side: int, reason: str) -> int:
    return REASONS.index(f"{_SIDES[side]}: {reason}")


def _reject(reason: np.ndarray, rows: np.ndarray, code: int) -> None:
    """A row keeps the first reason found against it."""
    if rows.any():
        reason[rows & (reason == 0)] = code


def _days(clock: np.ndarray) -> np.ndarray:
    return np.clip(clock // DAY, -_FURTHEST_DAY, _FURTHEST_DAY)


def count_days(trips: Trips) -> tuple[int, int, pd.Series]:
    """The source, the number of rows, and the number of usable events on each day."""
    days = np.concatenate([_days(trips.usable(clock)) for clock in trips.clock])
    first = days.min() if len(days) else 0
    counts = np.bincount(days - first)
    busy = np.flatnonzero(counts)
    return trips.source, len(trips.reason), pd.Series(counts[busy], index=busy + first)


def sample_places(trips: Trips, offset: int, step: int) -> np.ndarray:
    """Both ends of every `step`-th row of the whole input, however that is partitioned."""
    rows = np.arange(-offset % step, len(trips.reason), step)
    rows = rows[trips.reason[rows] == 0]
    return np.array(
        [np.concatenate([end[rows] for end in axis]) for axis in (trips.lon, trips.lat)]
    )


def screen(trips: Trips, places: screening.Screen, stray_days: np.ndarray) -> Trips:
    reason = trips.reason.copy()
    for side in KINDS:
        codes = places.reasons(trips.lon[side], trips.lat[side])
        for code in np.unique(codes[codes > 0]):
            _reject(reason, codes == code, _code(side, screening.REASONS[code]))
        if len(stray_days):
            _reject(reason, np.isin(_days(trips.clock[side]), stray_days), _code(side, _STRAY_TIME))
    return replace(trips, reason=reason)


class Extent(NamedTuple):
    """`earliest` is the first check-out's (time, lon, lat); `clock` the first and last time."""

    earliest: tuple[int, float, float]
    clock: tuple[int, int]
    zone: tzinfo | None


def find_extent(trips: Trips) -> tuple[np.ndarray, Extent | None]:
    if trips.reason.all():
        return trips.reason, None
    start = trips.usable(trips.instant[0])
    rows = np.flatnonzero((trips.instant[0] == start.min()) & (trips.reason == 0))
    place = min(zip(trips.lon[0][rows].tolist(), trips.lat[0][rows].tolist(), strict=True))
    clocks = [trips.usable(clock) for clock in trips.clock]
    span = int(clocks[0].min()), int(max(clock.max() for clock in clocks))
    return trips.reason, Extent((int(start.min()), *place), span, trips.zone)


def to_events(trips: Trips, offset: int, periods: Periods, projection: Projection) -> Piece:
    """Each usable trip's check-out and check-in, but for an end outside the study area."""
    rows = len(trips.reason)
    trip = np.arange(offset, offset + rows, dtype=np.int32 if offset + rows < 2**31 else np.int64)
    # When the clocks go back, a check-in must not fall in a period before its check-out.
    clocks = trips.clock[0], np.maximum(*trips.clock)
    piece: Piece = {}
    for kind in KINDS:
        district = trips.district[kind] if trips.district else np.zeros(rows, np.int16)
        kept = (trips.reason == 0) & (district != OUTSIDE)
        which = slice(None) if kept.all() else kept
        x, y = projection.to_metres(trips.lon[kind][which], trips.lat[kind][which])
        events = Events(trip[which], trips.instant[kind][which], x, y, district[which])
        piece |= file_by_period(kind, events, clocks[kind][which] // periods.length - periods.first)
    return piece


def count_events(piece: Piece, periods: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Events by (kind, period), the bounds of each such set, and events by (kind, district)."""
    sizes = np.zeros((len(KINDS), periods), np.int64)
    for key, events in piece.items():
        sizes[key] = len(events.trip)
    bounds = [(e.x.min(), e.y.min(), e.x.max(), e.y.max()) for e in piece.values()]
    districts = max((int(e.district.max()) + 1 for e in piece.values()), default=0)
    by_district = np.zeros((len(KINDS), districts), np.int64)
    for (kind, _), events in piece.items():
        by_district[kind] += np.bincount(events.district, minlength=districts)
    return sizes, np.reshape(bounds, (-1, 4)), by_district
