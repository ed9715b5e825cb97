"""Lambert's azimuthal equal-area projection of the ellipsoid (Snyder 1987, section 24).

pyproj gives the same numbers, but takes 7 s more CPU time for the ends of 36 million trips, for
which all of `pykit flow` takes 16 s on two cores.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel

_RADIANS = math.pi / 180
# Series stand in for the library's sine and logarithm, which would stop the loop vectorising.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(11)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(11)))
_AUTHALIC = tuple((k + 1) / (2 * k + 1) for k in reversed(range(8)))


@kernel(fastmath={"contract"}, forceinline=True)
def _series(terms: tuple[float, ...], square: float) -> float:
    total = 0.0
    for term in terms:
        total = total * square + term
    return total


@kernel(fastmath={"contract"}, forceinline=True)
def _authalic_sine(latitude: float, e2: float) -> float:
    angle = latitude * _RADIANS
    sine = angle * _series(_SINE, angle * angle)
    return sine * _series(_AUTHALIC, e2 * sine * sine) / _series(_AUTHALIC, e2)


@kernel(fastmath={"contract"})
def project(
    start: int,
    stop: int,
    lon: np.ndarray,
    lat: np.ndarray,
    frame: tuple[float, float, float, float],
    x: np.ndarray,
    y: np.ndarray,
) -> None:
    """`frame` is the central longitude and latitude, the semi-major axis and e²."""
    lon0, lat0, axis, e2 = frame
    sphere = axis * math.sqrt((1 - e2) * _series(_AUTHALIC, e2))
    sin0 = _authalic_sine(lat0, e2)
    cos0 = math.sqrt(1 - sin0 * sin0)
    parallel = math.cos(lat0 * _RADIANS) / math.sqrt(1 - e2 * math.sin(lat0 * _RADIANS) ** 2)
    stretch = axis * parallel / (sphere * cos0)
    lon, lat, x, y = lon[start:stop], lat[start:stop], x[start:stop], y[start:stop]
    for i in range(len(lon)):
        east = lon[i] - lon0
        half = (east - 360 * np.rint(east * (1 / 360))) * (_RADIANS / 2)
        sin_half = half * _series(_SINE, half * half)
        sin_east = 2 * sin_half * _series(_COSINE, half * half)
        cos_east = 1 - 2 * sin_half * sin_half
        sine = _authalic_sine(lat[i], e2)
        cosine = math.sqrt(abs(1 - sine * sine))
        scale = sphere * math.sqrt(2 / (1 + sin0 * sine + cos0 * cosine * cos_east))
        x[i] = scale * stretch * cosine * sin_east
        y[i] = scale * (1 / stretch) * (cos0 * sine - sin0 * cosine * cos_east)
