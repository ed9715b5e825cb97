"""The price of a trip not yet taken."""

from __future__ import annotations

from datetime import tzinfo
from typing import Any, NamedTuple

import pandas as pd

from pykit.core.arguments import floats, whole
from pykit.core.errors import InputError
from pykit.spatial.geometry.projection import degrees
from pykit.workflows.flow.advice.incentives import price
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.trips.area import OUTSIDE
from pykit.workflows.flow.trips.events import Events, Piece, events_in


class Quote(NamedTuple):
    checkout_incentive: float
    checkin_incentive: float
    total: float


class History(NamedTuple):
    """The events that a result keeps, from period `first` on. With a `zone` they are in UTC."""

    pieces: list[Piece]
    first: int
    zone: tzinfo | None
    timezone: str | None

    def clock(self, time: Any) -> pd.Timestamp:
        """`time` on the local clock."""
        try:
            stamp = pd.Timestamp(time)
        except (TypeError, ValueError):
            stamp = pd.NaT
        if stamp is pd.NaT:
            raise InputError(f'time must be a time such as "2016-08-01 12:30", got {time!r}')
        zone = self.zone or self.timezone
        return (stamp.tz_convert(zone) if stamp.tz and zone else stamp).tz_localize(None)

    def until(self, time: Any, events: Events) -> Events:
        moment = self.clock(time).tz_localize(
            self.zone, ambiguous=True, nonexistent="shift_forward"
        )
        return events.take(events.time <= moment.as_unit("us").asm8.view("i8"))


def quote_event(
    run: Run, history: History, kind: int, place: Any, time: Any, order: int | None
) -> float:
    name = ("start", "end")[kind]
    lonlat = floats(name, place)
    if lonlat.shape != (2,):
        raise InputError(f"{name} must be (longitude, latitude), got {place!r}")
    lon, lat = degrees(lonlat[:1], lonlat[1:])
    period = run.next_period if time is None else period_of(run, history.clock(time), ahead=1)
    if max(period - 1, 0) < history.first:
        start = run.periods.starts(ahead=1)[history.first + 1]
        raise InputError(
            f"a run through Dask keeps only its last trips, and quotes from {start} on"
        )
    if order is not None:
        order = whole("order", order)

    site = run.site
    x, y = site.projection.to_metres(lon, lat)
    cell = site.position(x, y)[0]
    if cell < 0 or (run.area and run.area.district_of(lon, lat)[0] == OUTSIDE):
        return 0.0
    finder = run.places.finder
    place = finder.place_at(x, y)
    turn = order
    if order is None:
        events = events_in(history.pieces, kind, period)
        events = events if time is None else history.until(time, events)
        order = 1 + int((site.position_of(events) == cell).sum())
        turn = 1 + int((finder.places(events) == place).sum())
    wanted = place >= 0 and turn <= run.tariff.wanted[kind, period, place]
    if not wanted and run.settings.trigger != "rate":
        return 0.0
    if run.tariff.forecasts is None:
        (rate,) = run.estimator.at([events_in(history.pieces, kind, period - 1)], [(x, y)])
    else:
        rate = run.tariff.forecasts[kind, period, [cell]]
    return price(rate, run.tariff.thresholds[kind, period, [cell]], order).item()


def period_of(run: Run, clock: pd.Timestamp, *, ahead: int = 0) -> int:
    """The period that holds `clock`, which may be up to `ahead` periods past the last."""
    edges = run.periods.starts(ahead=ahead + 1)
    if not edges[0] <= clock < edges[-1]:
        raise InputError(f"time must be from {edges[0]} and before {edges[-1]}, got {clock}")
    return int((edges <= clock).sum()) - 1
