"""Telling usable coordinates from missing, impossible, swapped and stray ones."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pykit.core.errors import InputError

USABLE, MISSING, OUT_OF_RANGE, SWAPPED, STRAY = range(5)
REASONS = (
    "",
    "missing coordinates",
    "coordinates out of range",
    "swapped coordinates",
    "stray coordinates, far from the rest",
)

# Strays are few: more points than this beyond a gap are a second place.
STRAY_SHARE = 0.05
STRAYS_IN_A_SMALL_FILE = 3
# A gap is empty ground out to this multiple of the distance from the middle of the points.
GAP_FACTOR = {"lonlat": 3.0, "planar": 10.0}
LEAST_GAP_DEGREES = 0.45  # 50 km
_MIRROR_FACTOR = 20


@dataclass(frozen=True)
class Screen:
    """The square around the bulk of some points, decided once and applied to any batch.

    `reach` is half its side: in degrees of latitude, or in the units of planar coordinates.
    """

    centre: tuple[float, float]
    reach: float
    lonlat: bool

    @classmethod
    def fit(cls, x: np.ndarray, y: np.ndarray, *, lonlat: bool = True) -> Screen:
        """Find the bulk of these points, or of a sample. They may hold NaN and strays."""
        present = np.isfinite(x) & np.isfinite(y) & ((x != 0) | (y != 0))
        x, y = x[present], y[present]
        if lonlat:
            valid = _in_range(x, y)
            _require_degrees(x, y, valid)
            x, y = x[valid], y[valid]
        if not len(x):
            return cls((0.0, 0.0), -1.0 if lonlat else math.inf, lonlat)
        middle = len(x) // 2
        centre = float(np.partition(x, middle)[middle]), float(np.partition(y, middle)[middle])
        probe = cls(centre, math.inf, lonlat)
        distance = probe._distance(x, y)
        if lonlat:
            far = distance > _MIRROR_FACTOR * np.maximum(probe._distance(y, x), LEAST_GAP_DEGREES)
            distance = distance[~far] if not far.all() else distance
        return cls(centre, _reach(np.sort(distance), lonlat), lonlat)

    def reasons(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """An index into `REASONS` for each point: 0, `USABLE`, for those to keep."""
        codes = np.zeros(len(x), np.uint8)
        doubtful = np.flatnonzero(~self._plainly_inside(x, y))
        x, y = x[doubtful], y[doubtful]
        codes[doubtful] = np.select(
            [
                np.isnan(x) | np.isnan(y),
                self._holds(x, y),
                self._holds(y, x),
                ~self._possible(x, y),
            ],
            [MISSING, USABLE, SWAPPED, OUT_OF_RANGE],
            STRAY,
        )
        return codes

    @property
    def _x_scale(self) -> float:
        return math.cos(math.radians(self.centre[1])) if self.lonlat else 1.0

    def _plainly_inside(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Four comparisons, which settle nearly every point of a large batch."""
        (x0, y0), across = self.centre, self.reach / self._x_scale
        x_end, y_end = (180, 90) if self.lonlat else (math.inf, math.inf)
        inside = (x > max(x0 - across, -x_end)) & (x < min(x0 + across, x_end))
        return inside & (y > max(y0 - self.reach, -y_end)) & (y < min(y0 + self.reach, y_end))

    def _possible(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return _in_range(x, y) if self.lonlat else np.isfinite(x) & np.isfinite(y)

    def _holds(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return self._possible(x, y) & (self._distance(x, y) <= self.reach)

    def _distance(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        across = x - self.centre[0]
        if self.lonlat:
            across = (across + 180) % 360 - 180
        return np.maximum(np.abs(across) * self._x_scale, np.abs(y - self.centre[1]))


def _in_range(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    return (np.abs(lon) <= 180) & (np.abs(lat) <= 90)


def _require_degrees(lon: np.ndarray, lat: np.ndarray, valid: np.ndarray) -> None:
    if 2 * valid.sum() >= len(valid):
        return
    first = np.argmin(valid)
    example = f"longitude {lon[first]:.10g}, latitude {lat[first]:.10g}"
    if 2 * _in_range(lat, lon).sum() > len(valid):
        raise InputError(
            f"longitude and latitude appear to be swapped ({example}); name them with --columns"
        )
    raise InputError(f"most coordinates are not degrees of longitude and latitude ({example})")


def _reach(distances: np.ndarray, lonlat: bool) -> float:
    """The far side of the first gap that leaves only a few of the sorted `distances` beyond it."""
    n = len(distances)
    strays = max(int(STRAY_SHARE * n), min(STRAYS_IN_A_SMALL_FILE, n // 4))
    outer = distances[n - 1 - strays :]
    if lonlat:
        reach = np.maximum(GAP_FACTOR["lonlat"] * outer, outer + LEAST_GAP_DEGREES)
    else:
        # Points in one place give no scale by which to call another far.
        reach = np.where(outer > 0, GAP_FACTOR["planar"] * outer, np.inf)
    return float(reach[np.argmax(np.append(outer[1:] > reach[:-1], True))])
