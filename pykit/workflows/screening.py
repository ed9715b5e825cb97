"""Telling usable coordinates from missing, impossible, swapped and stray ones."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pykit.core.errors import InputError
from pykit.core.options import option

USABLE, MISSING, OUT_OF_RANGE, SWAPPED, STRAY = range(5)
REASONS = (
    "",
    "missing coordinates",
    "coordinates out of range",
    "swapped coordinates",
    "stray coordinates, far from the rest",
)

# Strays are a handful of rows, or one in a thousand of a large file. More are a second place.
HANDFUL, ROWS_A_STRAY = 5, 1000
# A gap is empty ground out to this multiple of the distance from the middle of the points.
GAP_FACTOR = {"lonlat": 3.0, "planar": 10.0}
LEAST_GAP_DEGREES = 0.45  # 50 km
# A point is taken as swapped if swapping brings it this many times nearer the middle.
_MIRROR_FACTOR = 20


def most_strays(rows: int) -> int:
    """How many of so many rows may be rejected for lying far away: never over a tenth."""
    return min(max(HANDFUL, rows // ROWS_A_STRAY), rows // 10)


@dataclass(frozen=True)
class Screen:
    """The square around the bulk of some points, decided once and applied to any batch.

    `reach` is half its side: in degrees of latitude, or in the units of planar coordinates.
    `far_share` of the rows lie beyond a gap too, but are too many to be strays, and are kept.
    """

    centre: tuple[float, float]
    reach: float
    lonlat: bool
    far_share: float = 0.0

    @classmethod
    def fit(cls, x: np.ndarray, y: np.ndarray, *, lonlat: bool = True) -> Screen:
        """Find the bulk of these points, or of a sample. They may hold NaN and strays.

        Arrays of (places, rows) give several places a row, as the two ends of a trip.
        """
        row = np.indices(x.shape)[-1]
        present = np.isfinite(x) & np.isfinite(y) & ((x != 0) | (y != 0))
        x, y, row = x[present], y[present], row[present]
        if lonlat:
            valid = _in_range(x, y)
            _require_degrees(x, y, valid)
            x, y, row = x[valid], y[valid], row[valid]
        if not len(x):
            return cls((0.0, 0.0), -1.0 if lonlat else math.inf, lonlat)
        middle = len(x) // 2
        centre = float(np.partition(x, middle)[middle]), float(np.partition(y, middle)[middle])
        probe = cls(centre, math.inf, lonlat)
        distance = probe._distance(x, y)
        if lonlat:
            mirrored = np.maximum(probe._distance(y, x), LEAST_GAP_DEGREES)
            if not (swapped := distance > _MIRROR_FACTOR * mirrored).all():
                distance, row = distance[~swapped], row[~swapped]
        furthest = np.full(row.max() + 1, -1.0)
        np.maximum.at(furthest, row, distance)
        furthest = np.sort(furthest[furthest >= 0])
        reach = _reach(furthest, most_strays(len(furthest)), lonlat)
        far = (furthest > _reach(furthest, len(furthest) // 4, lonlat)) & (furthest <= reach)
        return cls(centre, reach, lonlat, float(far.mean()))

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
            f"longitude and latitude appear to be swapped ({example}); "
            f"name them with {option('columns')}"
        )
    raise InputError(f"most coordinates are not degrees of longitude and latitude ({example})")


def _reach(distances: np.ndarray, most: int, lonlat: bool) -> float:
    """The far side of the first gap with at most `most` of the sorted `distances` beyond it."""
    outer = distances[len(distances) - 1 - most :]
    if lonlat:
        reach = np.maximum(GAP_FACTOR["lonlat"] * outer, outer + LEAST_GAP_DEGREES)
    else:
        # Points in one place give no scale by which to call another far.
        reach = np.where(outer > 0, GAP_FACTOR["planar"] * outer, np.inf)
    return float(reach[np.argmax(np.append(outer[1:] > reach[:-1], True))])
