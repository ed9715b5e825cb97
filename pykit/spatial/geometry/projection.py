"""Longitude and latitude to metres, and back."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from pykit.core.arguments import floats, read_only
from pykit.core.errors import InputError
from pykit.core.threads import run_split
from pykit.io.geometry import to_crs
from pykit.spatial.geometry.projection_kernels import project

if TYPE_CHECKING:
    import pyproj

_EARTH_RADIUS = 6_371_000.0
_NEAREST_TO_A_POLE = 89.0
_SAMPLE = 10_000
_TRUE_TO_SCALE = 0.02


@dataclass(frozen=True)
class Projection:
    """Lambert's azimuthal equal-area projection about (`lon`, `lat`), in metres.

    Areas are true everywhere. Distances are within 0.01% up to 180 km from the centre and
    0.1% up to 570 km. `datum` is the geographic CRS of the degrees, which is never shifted.

    Examples
    --------
    >>> from pykit.spatial.geometry.projection import Projection
    >>> x, y = Projection(121.4, 31.2).to_metres([121.41], [31.2])
    >>> x.round()
    array([953.])
    """

    lon: float
    lat: float
    datum: Any = "EPSG:4326"

    @classmethod
    def around(cls, lon: Any, lat: Any, datum: Any = "EPSG:4326") -> Projection:
        """Centred on the median of some places, to 0.01°, also across the date line."""
        lon, lat = np.asarray(lon, float), np.asarray(lat, float)
        if not len(lon):
            raise InputError("lon and lat are empty, so there is no place to project about")
        every = max(1, len(lon) // _SAMPLE)
        lon, lat = lon[::every], lat[::every]
        heading = np.degrees(np.angle(np.exp(1j * np.radians(lon)).sum()))
        middle = heading + np.median((lon - heading + 180) % 360 - 180)
        parallel = np.clip(np.median(lat), -_NEAREST_TO_A_POLE, _NEAREST_TO_A_POLE)
        return cls(round(float((middle + 180) % 360 - 180), 2), round(float(parallel), 2), datum)

    @cached_property
    def crs(self) -> pyproj.CRS:
        """The projected CRS. Its `geodetic_crs` is `datum`."""
        return _equal_area(self.lon, self.lat, to_crs(self.datum))

    @cached_property
    def _frame(self) -> tuple[float, float, float, float]:
        ellipsoid = to_crs(self.datum).get_geod()
        assert ellipsoid
        return float(self.lon), float(self.lat), ellipsoid.a, ellipsoid.es

    def to_metres(self, lon: Any, lat: Any) -> tuple[np.ndarray, np.ndarray]:
        """x and y, each of shape (n,). NaN stays NaN."""
        lon, lat = (read_only(np.ascontiguousarray(v, dtype=float).ravel()) for v in (lon, lat))
        if len(lon) != len(lat):
            raise InputError(f"lon and lat must be equally long, got {len(lon)} and {len(lat)}")
        x, y = np.empty(len(lon)), np.empty(len(lon))
        run_split(project, len(lon), lon, lat, self._frame, x, y, grain=100_000)
        return x, y

    def to_lonlat(self, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Longitude and latitude, in the shape of x and y."""
        import pyproj

        return pyproj.Proj(self.crs)(np.asarray(x, float), np.asarray(y, float), inverse=True)

    @staticmethod
    def distortion(metres: float) -> float:
        """The largest relative error of a short distance, this far from the centre."""
        return (metres / _EARTH_RADIUS) ** 2 / 8


@lru_cache(maxsize=32)  # PROJ takes 30 ms over each
def _equal_area(lon: float, lat: float, datum: pyproj.CRS) -> pyproj.CRS:
    from pyproj.crs import CRS, ProjectedCRS
    from pyproj.crs.coordinate_operation import LambertAzimuthalEqualAreaConversion

    conversion = LambertAzimuthalEqualAreaConversion(lat, lon)
    name = f"Equal-area projection about {lon:g}, {lat:g}"
    return CRS(ProjectedCRS(conversion, name, geodetic_crs=datum.to_2d()))


def is_true_to_scale(crs: pyproj.CRS | None, x: float, y: float) -> bool:
    """False where lengths in this plane are far from the ground's, as Web Mercator's are."""
    if crs is None or not crs.is_projected:
        return True
    import pyproj

    plane = pyproj.Proj(crs)
    factors = plane.get_factors(*plane(x, y, inverse=True))
    scales = np.array([factors.meridional_scale, factors.parallel_scale])
    return not (np.isfinite(scales).all() and np.abs(scales - 1).max() > _TRUE_TO_SCALE)


def degrees(lon: Any, lat: Any) -> tuple[np.ndarray, np.ndarray]:
    """`lon` and `lat` as arrays, refused unless they can be longitudes and latitudes."""
    lon, lat = floats("lon", lon), floats("lat", lat)
    if len(lon) != len(lat):
        raise InputError(f"lon and lat must be equally long, got {len(lon)} and {len(lat)}")
    if not len(lon) or can_be_degrees(lon.min(), lat.min(), lon.max(), lat.max()):
        return lon, lat
    row = int(np.argmax((np.abs(lat) > 90) | (lon < -180) | (lon > 360)))
    found = f"row {row} has lon {lon[row]:g} and lat {lat[row]:g}"
    if can_be_degrees(lat.min(), lon.min(), lat.max(), lon.max()) and np.median(np.abs(lat)) > 90:
        raise InputError(f"lon and lat look swapped: {found}. Longitude comes first")
    raise InputError(
        f"lon must be from -180 to 360 and lat from -90 to 90, but {found}. "
        "For projected coordinates use Points(x, y)"
    )


def can_be_degrees(west: float, south: float, east: float, north: float) -> bool:
    return west >= -180 and east <= 360 and south >= -90 and north <= 90
