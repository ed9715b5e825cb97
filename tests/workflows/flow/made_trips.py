"""Small tables of trips for the tests, and a slow, obviously right pricing of them."""

import numpy as np
import pandas as pd

import pykit as pk
from pykit.spatial.geometry.projection import Projection

PLANE = Projection(121.0, 31.0)  # the workflow's own plane for trips near here
MONDAY = pd.Timestamp("2016-08-01")


def trips_in_metres(hours, start, end, minutes=10):
    """Trips at `hours` after MONDAY between (x, y) places in `PLANE`."""
    hours = np.atleast_1d(hours)
    time = MONDAY + pd.to_timedelta(np.rint(hours * 3600), unit="s")
    columns = {"start_time": time, "end_time": time + pd.to_timedelta(minutes, unit="min")}
    for side, places in (("start", start), ("end", end)):
        x, y = np.broadcast_to(places, (len(hours), 2)).T
        columns[f"{side}_lon"], columns[f"{side}_lat"] = PLANE.to_lonlat(x, y)
    return pd.DataFrame(columns)


def random_trips(seed, count=300, hours=30, spread=700):
    """Unsorted, with many tied times, and a drift to the east."""
    random = np.random.default_rng(seed)
    start = random.normal(0, spread, (count, 2))
    end = random.normal([1100, 0], spread, (count, 2))
    when = random.integers(0, 2 * hours, count) / 2
    return trips_in_metres(when, start, end, random.integers(0, 90, count))


def one_way(count, hours, end=(2200, 0)):
    return trips_in_metres(np.linspace(0.1, hours - 0.5, count), (0, 0), end)


def docked(trips, spacing=400):
    """The same trips between stations on a lattice, each named by its place in metres."""
    trips = trips.copy()
    for side in ("start", "end"):
        lon, lat = f"{side}_lon", f"{side}_lat"
        x, y = np.rint(np.divide(PLANE.to_metres(trips[lon], trips[lat]), spacing)) * spacing
        trips[lon], trips[lat] = PLANE.to_lonlat(x, y)
        trips[f"{side}_station_name"] = [
            f"{a + 0:.0f}/{b + 0:.0f}" for a, b in zip(x, y, strict=True)
        ]
    return trips


def flow(trips, **options):
    """Priced by rates alone, which is the rule that `prices_one_by_one` follows."""
    return pk.flow_control(
        trips, **{"engine": "native", "trigger": "rate", "response": 0.5, "seeds": 1, **options}
    )


def prices_one_by_one(trips, radius=787, cell=550, hours=6, levels=(12, 11), scale=1):
    """(trips, 2): each trip's check-out and check-in incentive, straight from the paper."""
    events = []
    for side in ("start", "end"):
        x, y = PLANE.to_metres(trips[f"{side}_lon"], trips[f"{side}_lat"])
        time = ((trips[f"{side}_time"] - MONDAY) / pd.Timedelta(hours=1)).to_numpy()
        events.append((x + 1j * y, time, time // hours))
    steps = np.arange(-12, 13) * cell
    centres = (steps[:, None] + 1j * steps).ravel()

    def rate(kind, period, at):
        places, _, periods = events[kind]
        near = np.abs(np.subtract.outer(at, places[periods == period])) / radius
        weights = 3 / (np.pi * radius**2) * np.where(near < 1, (1 - near**2) ** 2, 0)
        return weights.sum(axis=-1) * cell**2 * scale

    prices = np.zeros((len(trips), 2))
    for kind, (places, times, periods) in enumerate(events):
        taken = {}
        for row in sorted(range(len(trips)), key=lambda row: (times[row], row)):
            home, period = np.abs(centres - places[row]).argmin(), periods[row]
            order = taken[home, period] = taken.get((home, period), 0) + 1
            opposite = rate(1 - kind, period - 1, centres)
            breaks = np.linspace(0, opposite.max(), levels[1 - kind] + 1)[:-1]
            threshold = breaks[breaks <= opposite[home]].max()
            prices[row, kind] = max(threshold - rate(kind, period - 1, places[row]), 0) / 2**order
    return prices
