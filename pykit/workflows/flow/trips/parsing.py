"""One partition of the input: its rows as arrays, and its usable trips as events."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import tzinfo
from typing import NamedTuple

import numpy as np
import pandas as pd

from pykit.io import times
from pykit.io.values import to_numbers
from pykit.spatial.geometry.projection import Projection
from pykit.workflows.flow.periods import Periods
from pykit.workflows.flow.trips.area import OUTSIDE, Area
from pykit.workflows.flow.trips.durations import elapsed, to_durations, wall_clock
from pykit.workflows.flow.trips.events import KINDS, Events, Piece, file_by_period
from pykit.workflows.flow.trips.sources import Layout
from pykit.workflows.flow.trips.stations import NO_STATION, Named, name_stations

SIDES = ("start", "end")
NO_TIME = np.iinfo(np.int64).min  # NaT as a number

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
    stations: Named | None
    reason: np.ndarray  # an index into rejection.REASONS; 0 for a usable row

    def usable(self, column: np.ndarray) -> np.ndarray:
        return column[self.reason == 0] if self.reason.any() else column


def parse(frame: pd.DataFrame, source: int, layout: Layout, area: Area | None) -> Trips:
    # Copies: the caller may change a frame, and Arrow does not hand back the memory that it frees.
    lon, lat = (
        tuple(to_numbers(frame[layout.columns[f"{side}_{axis}"]]).copy() for side in SIDES)
        for axis in ("lon", "lat")
    )
    start, end = _times(frame, layout)
    span = elapsed(start, end, layout.timezone)
    instant: Pair = (_microseconds(start), _microseconds(start + span))
    clock = tuple(_microseconds(wall_clock(time)) for time in (start, end))
    if all(map(np.array_equal, instant, clock)):
        instant = clock
    district = tuple(map(area.district_of, lon, lat)) if area else None
    named = [frame[name] for side in SIDES if (name := layout.columns.get(f"{side}_station"))]
    stations = name_stations(*named) if named else None
    reason = np.zeros(len(frame), np.uint8)
    return Trips(source, start.dt.tz, instant, clock, lon, lat, district, stations, reason)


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
        return start, start + to_durations(frame[name], name=name, unit=layout.duration_unit)
    end = read("end")
    if "start_date" in layout.columns and "end_date" not in layout.columns:
        past_midnight = elapsed(start, end, layout.timezone) < -pd.Timedelta(hours=1)
        end = end.mask(past_midnight, end + pd.Timedelta(days=1))
    return start, end


def _microseconds(time: pd.Series) -> np.ndarray:
    return time.dt.as_unit("us").array.asi8.copy()


class Extent(NamedTuple):
    """`earliest` is the first check-out's (time, lon, lat); `clock` the first and last time."""

    earliest: tuple[int, float, float]
    clock: tuple[int, int]
    zone: tzinfo | None
    sightings: list[pd.DataFrame]


def find_extent(trips: Trips) -> Extent | None:
    if trips.reason.all():
        return None
    start = trips.usable(trips.instant[0])
    rows = np.flatnonzero((trips.instant[0] == start.min()) & (trips.reason == 0))
    place = min(zip(trips.lon[0][rows].tolist(), trips.lat[0][rows].tolist(), strict=True))
    clocks = [trips.usable(clock) for clock in trips.clock]
    span = int(clocks[0].min()), int(max(clock.max() for clock in clocks))
    return Extent((int(start.min()), *place), span, trips.zone, _sightings(trips))


def _sightings(trips: Trips) -> list[pd.DataFrame]:
    """The earliest check-outs and check-ins at each station."""
    if trips.stations is None:
        return []
    (names, codes), found = trips.stations, []
    for code, time, lon, lat in zip(codes, trips.instant, trips.lon, trips.lat, strict=True):
        rows = np.flatnonzero((code != NO_STATION) & (trips.reason == 0))
        earliest = np.full(len(names), np.iinfo(np.int64).max)
        np.minimum.at(earliest, code[rows], time[rows])
        rows = rows[time[rows] == earliest[code[rows]]]
        columns = {
            "name": names[code[rows]],
            "time": time[rows],
            "lon": lon[rows],
            "lat": lat[rows],
        }
        found.append(pd.DataFrame(columns))
    return found


def to_events(
    trips: Trips, offset: int, periods: Periods, projection: Projection, names: pd.Index, clip: bool
) -> Piece:
    """Each usable trip's check-out and check-in; with `clip`, only those in the study area."""
    rows = len(trips.reason)
    trip = np.arange(offset, offset + rows, dtype=np.int32 if offset + rows < 2**31 else np.int64)
    # When the clocks go back, a check-in must not fall in a period before its check-out.
    clocks = trips.clock[0], np.maximum(*trips.clock)
    piece: Piece = {}
    for kind in KINDS:
        district = trips.district[kind] if trips.district else np.zeros(rows, np.int16)
        kept = (trips.reason == 0) & (district != OUTSIDE) if clip else trips.reason == 0
        station = np.full(rows, NO_STATION, np.min_scalar_type(-len(names) - 1))
        if trips.stations:
            known = np.append(names.get_indexer(trips.stations.names), NO_STATION)
            station[:] = known[trips.stations.codes[kind]]
        which = slice(None) if kept.all() else kept
        x, y = projection.to_metres(trips.lon[kind][which], trips.lat[kind][which])
        events = Events(
            trip[which], trips.instant[kind][which], x, y, district[which], station[which]
        )
        piece |= file_by_period(kind, events, clocks[kind][which] // periods.length - periods.first)
    return piece


def count_events(piece: Piece, periods: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Events by (kind, period), the bounds of each such set, and those in the area by district."""
    sizes = np.zeros((len(KINDS), periods), np.int64)
    for key, events in piece.items():
        sizes[key] = len(events.trip)
    bounds = [(e.x.min(), e.y.min(), e.x.max(), e.y.max()) for e in piece.values()]
    districts = max((int(e.district.max()) + 1 for e in piece.values()), default=0)
    by_district = np.zeros((len(KINDS), districts), np.int64)
    for (kind, _), events in piece.items():
        by_district[kind] += np.bincount(events.district + 1, minlength=districts + 1)[1:]
    return sizes, np.reshape(bounds, (-1, 4)), by_district
