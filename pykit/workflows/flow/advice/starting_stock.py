"""The bicycles in each cell before the first period: a number, a table or an estimate."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np

from pykit.core.arguments import whole
from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.io.columns import listed, words
from pykit.io.tables import read_table
from pykit.io.values import to_numbers
from pykit.workflows.flow.density.rates import Flows
from pykit.workflows.flow.density.site import Site
from pykit.workflows.flow.periods import Periods
from pykit.workflows.flow.trips.events import CHECKOUT

MAX_STOCK = 10_000_000
RIDES_A_BICYCLE_A_DAY = 5.4  # Chen and Chen, section 4.1
# A file may open with the few trips that began before its month. They are not its first day.
_LEAST_DAY = 0.02
_WORDS = {
    "lon": {"lon", "lng", "long", "longitude", "x"},
    "lat": {"lat", "latitude", "y"},
    "bikes": {"bikes", "bicycles", "stock", "count"},
}


class Parked(NamedTuple):
    lon: np.ndarray
    lat: np.ndarray
    bikes: np.ndarray


def read_stock(stock: Any) -> int | Parked | None:
    if stock is None:
        return None
    if isinstance(stock, str) and re.fullmatch(r"[-+]?\d+(\.\d*)?", stock):
        stock = float(stock)
    if isinstance(stock, int | float | np.number):
        return whole("stock", stock, minimum=0, maximum=MAX_STOCK)
    table = read_table(stock)
    columns = []
    for role, names in _WORDS.items():
        headers = [header for header in table if names & set(words(header))]
        headers = [header for header in headers if words(header) == [role]] or headers
        if len(headers) != 1:
            raise InputError(
                f"the stock table needs one column each for lon, lat and bikes; "
                f"it has {listed(table.columns)}"
            )
        columns.append(to_numbers(table[headers[0]]))
    lon, lat, bikes = columns
    sound = (np.abs(lon) <= 180) & (np.abs(lat) <= 90) & (np.floor(bikes) == bikes)
    sound &= (bikes >= 0) & (bikes <= MAX_STOCK)
    if not sound.all():
        raise InputError(
            f"row {np.argmin(sound) + 1} of the stock table needs a longitude, a latitude and a "
            f"whole number of bicycles from 0 to {MAX_STOCK:,}"
        )
    return Parked(lon, lat, bikes)


def starting_stock(
    stock: int | Parked | None, flows: Flows, site: Site, periods: Periods, scale: float
) -> tuple[np.ndarray, int]:
    """The stock by cell, and the number of periods that were read to estimate it."""
    if stock is None:
        return _estimate(flows, periods, scale)
    if isinstance(stock, int):
        return np.full(len(site.cells), stock, np.int64), 0
    cell = site.position(*site.projection.to_metres(stock.lon, stock.lat))
    if away := int(stock.bikes[cell < 0].sum()):
        if away == stock.bikes.sum():
            raise InputError("no bicycle in the stock table is near a trip; check its coordinates")
        warn(
            f"{away:,} bicycles in the stock table are in cells that no trip comes near, "
            "and are left out"
        )
    held = np.bincount(cell[cell >= 0], stock.bikes[cell >= 0], len(site.cells))
    return held.astype(np.int64), 0


def _estimate(flows: Flows, periods: Periods, scale: float) -> tuple[np.ndarray, int]:
    """Enough for the first day's deepest deficit, plus a reserve for that day's demand."""
    day = np.cumsum(periods.slots() == 0)
    events = np.bincount(day, flows.counts.sum(axis=(0, 2)))
    full = events[day] >= _LEAST_DAY * np.median(events[events > 0])
    warm_up = min(int(np.argmax(full)) + periods.a_day, periods.count)
    checkouts, checkins = flows.counts[:, :warm_up]
    deficit = np.cumsum(checkouts - checkins, axis=0).max(axis=0, initial=0)
    demand = flows.rates[CHECKOUT, :warm_up].sum(axis=0) / scale
    # Rounded first, so that an engine's last digit cannot add a bicycle.
    reserve = np.ceil(np.round(demand / RIDES_A_BICYCLE_A_DAY, 6))
    return deficit + reserve.astype(np.int64), warm_up
