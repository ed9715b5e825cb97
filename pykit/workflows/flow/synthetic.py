"""Synthetic trips in central Shanghai, with a commuting tide."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pykit.core.arguments import whole
from pykit.spatial.geometry.projection import Projection

FIRST_DAY = np.datetime64("2016-08-01", "s")  # a Monday, and the paper's day
JINGAN_TEMPLE = (121.445, 31.223)
ROWS_A_BATCH = 1_000_000

_HUBS = 40
_CITY_SD, _CITY_REACH = 6_000.0, 22_000.0  # metres
_HUB_SD, _HOMES_SD, _ERRAND_SD = 220.0, 420.0, 900.0
_COMMUTE = 1_700.0
_WEEKEND_VOLUME = 0.8
# Shares of trips towards a hub, back from one, and errands. Some who ride in go home otherwise.
_WEEKDAY_MIX, _WEEKEND_MIX = (0.36, 0.30, 0.34), (0.12, 0.12, 0.76)
_HOUR_MEAN, _HOUR_SD = np.array([8.3, 18.9, 14.5]), np.array([0.9, 1.3, 4.4])
_METRES_A_SECOND, _UNLOCKING_SECONDS = 3.0, 60


def synthetic_trips(trips: int = 60_000, *, days: int = 14, seed: int = 1) -> pd.DataFrame:
    """Generate bicycle trips around Jing'an Temple, Shanghai. None of them is real.

    Commuters ride from their homes to one of 40 hubs on weekday mornings, and rather fewer ride
    back in the evening. Errands go on all day, and are most of the weekend's trips.

    Parameters
    ----------
    trips : int
        The number of rows.
    days : int
        The days that they cover, from Monday 1 August 2016.
    seed : int
        The same seed gives the same trips.

    Returns
    -------
    DataFrame
        `start_time`, `start_lon`, `start_lat`, `end_time`, `end_lon` and `end_lat`, in order of
        time. ``attrs["synthetic"]`` is true, so that a report on them says what they are.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.synthetic_trips(500, days=2).shape
    (500, 6)
    """
    frame = pd.concat(synthetic_batches(trips, days=days, seed=seed), ignore_index=True)
    frame.attrs["synthetic"] = True
    return frame


def synthetic_batches(trips: int, *, days: int, seed: int) -> Iterator[pd.DataFrame]:
    """The rows of `synthetic_trips`, a day or less at a time."""
    trips, days = whole("trips", trips), whole("days", days)
    random = np.random.default_rng(whole("seed", seed, minimum=0))
    city = _City(random)
    weekend = np.arange(days) % 7 >= 5
    volume = np.where(weekend, _WEEKEND_VOLUME, 1.0)
    for day, count in enumerate(random.multinomial(trips, volume / volume.sum())):
        purpose = random.choice(3, count, p=_WEEKEND_MIX if weekend[day] else _WEEKDAY_MIX)
        hour = random.normal(_HOUR_MEAN[purpose], _HOUR_SD[purpose]) % 24
        order = np.argsort(hour)
        start = FIRST_DAY + ((day * 24 + hour[order]) * 3600).astype("timedelta64[s]")
        for first, last in itertools.pairwise([*range(0, count, ROWS_A_BATCH), count]):
            yield city.rides(start[first:last], purpose[order[first:last]])


class _City:
    """Places are complex numbers: metres east and north of the temple."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.hubs = self._scatter(_HUBS, _CITY_SD)
        self.hubs[0] = 0
        self.homes = self.hubs + _COMMUTE * np.exp(2j * np.pi * random.random(_HUBS))
        size = 1 / np.sqrt(np.arange(1, _HUBS + 1))
        self.popularity = size / size.sum()

    def rides(self, start: np.ndarray, purpose: np.ndarray) -> pd.DataFrame:
        count = len(start)
        which = self.random.choice(_HUBS, count, p=self.popularity)
        hub = self.hubs[which] + self._scatter(count, _HUB_SD)
        home = self.homes[which] + self._scatter(count, _HOMES_SD)
        anywhere = self._scatter(count, _CITY_SD)
        anywhere[np.abs(anywhere) > _CITY_REACH] /= 2
        origin = np.choose(purpose, [home, hub, anywhere])
        goal = np.choose(purpose, [hub, home, anywhere + self._scatter(count, _ERRAND_SD)])
        seconds = _UNLOCKING_SECONDS + np.abs(goal - origin) / _METRES_A_SECOND
        end = start + seconds.astype("timedelta64[s]")
        columns: dict[str, np.ndarray] = {}
        for side, time, place in (("start", start, origin), ("end", end, goal)):
            lon, lat = Projection(*JINGAN_TEMPLE).to_lonlat(place.real, place.imag)
            columns |= {
                f"{side}_time": time,
                f"{side}_lon": lon.round(6),
                f"{side}_lat": lat.round(6),
            }
        return pd.DataFrame(columns)

    def _scatter(self, count: int, sd: float) -> np.ndarray:
        return self.random.normal(0, sd, 2 * count).view(complex)
