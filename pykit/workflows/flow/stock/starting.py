"""The bicycles at each place before the first period: a number, a table or an estimate."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.io.columns import listed
from pykit.report.words import counted
from pykit.workflows.flow.periods import Periods
from pykit.workflows.flow.stock.parked import CLOSED
from pykit.workflows.flow.stock.places import Places, nearest
from pykit.workflows.flow.trips.events import CHECKOUT

RIDES_A_BICYCLE_A_DAY = 5.4  # Chen and Chen, section 4.1
# A file may open with the few trips that began before its month. They are not its first day.
_LEAST_DAY = 0.02
_LEAST_START = 0.002  # of that day's events: it may itself begin late, after a few long trips
_STALE = pd.Timedelta(days=2)  # more than any time zone and the wait for a first trip


def starting_stock(
    stock: int | pd.DataFrame | None, places: Places, demand: np.ndarray, periods: Periods
) -> tuple[np.ndarray, int]:
    """The stock by place, and the number of periods that were read to estimate it.

    `demand` is the (periods, cells) smoothed check-outs.
    """
    if isinstance(stock, int):
        return np.where(places.station | (not places.docked), stock, 0), 0
    if stock is not None:
        _check_fit(stock, places, periods)
    if stock is None or "bikes" not in stock:
        return _estimate(places, demand, periods)
    site, bikes = places.finder.site, stock["bikes"].to_numpy()
    if places.docked:
        return np.append(bikes, 0)[places.row], 0
    # A cell pools its parking areas, so no trip can show that a closed one has opened again.
    cell, bikes = _cells(stock, places), np.where(stock[CLOSED[CHECKOUT]], 0, bikes)
    if away := int(bikes[cell < 0].sum()):
        warn(
            f"{away:,} bicycles in the stock table are in cells that no trip comes near, "
            "and are left out"
        )
    return np.bincount(cell[cell >= 0], bikes[cell >= 0], len(site.cells)).astype(np.int64), 0


def _cells(stock: pd.DataFrame, places: Places) -> np.ndarray:
    site = places.finder.site
    return site.position(*site.projection.to_metres(*stock[["lon", "lat"]].to_numpy().T))


def _check_fit(stock: pd.DataFrame, places: Places, periods: Periods) -> None:
    """Say where the table and the trips differ in their stations or their dates."""
    if "lon" in stock:
        if (_cells(stock, places) < 0).all():
            raise InputError("no place in the stock table is near a trip; check its coordinates")
    elif (unknown := ~np.isin(np.arange(len(stock)), places.row)).all():
        raise InputError(
            f"no trip names a station of the stock table ({listed(stock['name'], 3)}); "
            "give it the trips' names, or columns for lon and lat"
        )
    elif unknown.any():
        warn(f"left out of the stock, as no trip names them: {listed(stock['name'][unknown], 5)}")
    missing = np.flatnonzero(places.station & (places.row < 0))
    if len(missing):
        events = places.counts.sum(axis=(0, 1))
        busiest = missing[np.argsort(-events[missing], kind="stable")]
        warn(
            f"the stock table lacks {counted(len(missing), 'station')}, with "
            f"{events[missing].sum() / events.sum():.1%} of the trips' ends. They "
            f"{'start empty and ' * ('bikes' in stock)}never fill: "
            f"{listed(places.names[busiest], 5)}"
        )
    when, first = stock.attrs.get("counted"), pd.Timestamp(periods.starts()[0])
    if pd.notna(when) and abs(when.tz_localize(None) - first) > _STALE:
        warn(
            f"station_status.json dates from {when:%Y-%m-%d}, but is taken as the stock when "
            f"the trips begin, on {first:%Y-%m-%d}"
        )


def _estimate(places: Places, demand: np.ndarray, periods: Periods) -> tuple[np.ndarray, int]:
    """Enough for the first day's deepest deficit, plus a reserve for that day's demand."""
    day = np.cumsum(periods.slots() == 0)
    by_period = places.counts.sum(axis=(0, 2))
    events = np.bincount(day, by_period)
    first = int(np.argmax(events[day] >= _LEAST_DAY * np.median(events[events > 0])))
    first += int(np.argmax(np.cumsum(by_period[first:]) >= _LEAST_START * events[day[first]]))
    warm_up = min(first + periods.a_day, periods.count)
    checkouts, checkins = places.counts[:, :warm_up]
    deficit = np.cumsum(checkouts - checkins, axis=0).max(axis=0, initial=0)
    # Rounded first, so that an engine's last digit cannot add a bicycle.
    reserve = np.ceil(np.round(demand[:warm_up].sum(axis=0) / RIDES_A_BICYCLE_A_DAY, 6))
    if places.docked:  # a cell's reserve stands at the nearest place in use
        used, cells = np.flatnonzero((checkouts + checkins).any(axis=0)), np.flatnonzero(reserve)
        home = used[nearest(places.finder.site.places[cells], places.xy[used])]
        reserve = np.bincount(home, reserve[cells], len(deficit))
    return np.minimum(deficit + reserve, places.capacity).astype(np.int64), warm_up
