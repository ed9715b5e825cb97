"""Points from any table: finding the coordinates, and accounting for every row."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of
from pykit.core.errors import InputError, PykitWarning
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.io.columns import find_column, listed, words
from pykit.io.geometry import Areas, to_crs
from pykit.io.values import to_numbers
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.projection import can_be_degrees, is_true_to_scale
from pykit.spatial.geometry.window_sources import read_areas
from pykit.workflows.screening import REASONS, STRAY, SWAPPED, USABLE, Screen

ROLES = {
    "lon": {"lon", "lng", "long", "longitude", "longitud", "经度"},
    "lat": {"lat", "latitude", "latitud", "纬度"},
    "x": {"x", "xcoord", "easting", "eastings"},
    "y": {"y", "ycoord", "northing", "northings"},
}
_PAIRS = (("lon", "lat"), ("x", "y"))
_BY_ROLE = "lon=HEADER,lat=HEADER or x=HEADER,y=HEADER"
_REASONS = (*REASONS, "missing weight", "negative weight", "outside the study area")
_NO_WEIGHT, _NEGATIVE_WEIGHT, _OUTSIDE = range(len(REASONS), len(_REASONS))
# Columns called x and y are degrees if they cover a region this small, far from the origin.
_REGION_DEGREES = 6.0


@dataclass(frozen=True, eq=False)
class PointTable:
    """The usable `rows` as `points`, and the others in `rejected` with `row` and `reason`."""

    points: Points
    areas: Areas | None
    columns: dict[str, str]
    rejected: pd.DataFrame
    degrees: tuple[np.ndarray, np.ndarray] | None
    planar: bool
    rows: np.ndarray


def read_points(
    table: pd.DataFrame,
    *,
    columns: str | None = None,
    weights: str | None = None,
    area: Any = None,
    crs: Any = None,
    planar: bool = False,
    encoding: str | None = None,
) -> PointTable:
    """The points of a tidy table. It warns wherever the columns could be read another way."""
    if table.empty:
        raise InputError("the table has no rows")
    roles = _named(table, columns) if columns else _recognised(list(table))
    x, y = (to_numbers(table[header]) for header in roles.values())
    if not (known := np.isfinite(x) & np.isfinite(y)).any():
        raise InputError(f"no row has numbers in both of {listed(roles.values())}")
    crs = None if crs is None else to_crs(crs)
    areas = None if area is None else read_areas(area, crs, encoding)
    lonlat = not planar and _are_degrees(x[known], y[known], roles, crs)
    if lonlat or crs is None or crs.is_geographic:
        crs = (crs if crs is not None and crs.is_geographic else "EPSG:4326") if lonlat else None

    screen = Screen.fit(x, y, lonlat=lonlat)
    codes = screen.reasons(x, y)
    if screen.far_share and areas is None:
        warn(
            f"{screen.far_share:.1%} of the points lie far from the rest. They are too many to be "
            f"strays, so the map spans them too; {option('area')} narrows it"
        )
    weight = None
    if weights is not None:
        roles["weights"] = find_column(table, weights)
        weight = to_numbers(table[roles["weights"]])
        codes[(codes == USABLE) & ~np.isfinite(weight)] = _NO_WEIGHT
        codes[(codes == USABLE) & (weight < 0)] = _NEGATIVE_WEIGHT
    if crs and not lonlat and not is_true_to_scale(crs, np.median(x[known]), np.median(y[known])):
        import pyproj

        x, y = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True).transform(x, y)
        crs, lonlat = crs.geodetic_crs, True

    kept, window = codes == USABLE, None
    if areas is not None:
        window = areas if crs is not None else list(areas.shapes)
        # The area, not the bulk of the points, says what is far away.
        kept |= np.isin(codes, (STRAY, SWAPPED)) & _could_count(x, y, weight, lonlat)
    rows = np.flatnonzero(kept)
    _require_some(rows, codes)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*outside the window", PykitWarning)
        weight = None if weight is None else weight[rows]
        points = Points(x[rows], y[rows], weight, window, crs=crs, planar=planar)
    outside, rows = rows[points.outside.index], np.delete(rows, points.outside.index)
    codes[outside[codes[outside] == USABLE]] = _OUTSIDE
    codes[rows] = USABLE
    _require_some(rows, codes)
    if not points.total:
        raise InputError(f"every weight in {roles['weights']!r} is 0")
    left_out = np.flatnonzero(codes)
    rejected = pd.DataFrame({"row": left_out + 1, "reason": np.take(_REASONS, codes[left_out])})
    return PointTable(
        points, areas, roles, rejected, (x[rows], y[rows]) if lonlat else None, planar, rows
    )


def _named(table: pd.DataFrame, columns: str) -> dict[str, str]:
    """From "lon=SX,lat=SY", or from "SX,SY", which are x and y."""
    parts = [part.strip() for part in columns.split(",")]
    if len(parts) == 2 and not any("=" in part for part in parts):
        parts = [f"x={parts[0]}", f"y={parts[1]}"]
    given = {role.strip().lower(): name for role, _, name in (p.partition("=") for p in parts)}
    for role in given:
        one_of(f"each role in {option('columns')}", role, ROLES)
    for pair in _PAIRS:
        if set(pair) == set(given):
            return {role: find_column(table, given[role].strip()) for role in pair}
    raise InputError(f"{option('columns')} must be {_BY_ROLE}; got {columns}")


def _recognised(headers: list[str]) -> dict[str, str]:
    """The first two headers that differ only in a word for longitude and latitude, or x and y."""
    for pair in _PAIRS:
        first, second = (_by_other_words(headers, ROLES[role]) for role in pair)
        shared = [rest for rest in first if rest in second and first[rest] != second[rest]]
        if not shared:
            continue
        best = () if () in shared else shared[0]
        if len(shared) > 1:
            others = listed(
                side[rest] for rest in shared if rest != best for side in (first, second)
            )
            warn(
                f"The points are {first[best]!r}, {second[best]!r}; "
                f"{option('columns')} can choose {others}"
            )
        return {pair[0]: first[best], pair[1]: second[best]}
    raise InputError(
        f"no columns of longitude and latitude, or of x and y, among {listed(headers)}; "
        f"name them with {option('columns')} {_BY_ROLE}"
    )


def _by_other_words(headers: list[str], names: set[str]) -> dict[tuple[str, ...], str]:
    found: dict[tuple[str, ...], str] = {}
    for header in headers:
        spaced = words(header.replace("经度", " 经度 ").replace("纬度", " 纬度 "))
        if names.intersection(spaced):
            # A word such as E or N, for the direction, differs between the two.
            rest = (word for word in spaced if word not in names and word not in ("e", "n"))
            found.setdefault(tuple(rest), header)
    return found


def _are_degrees(x: np.ndarray, y: np.ndarray, roles: dict[str, str], crs: Any) -> bool:
    if (crs is None and "lon" in roles) or (crs is not None and crs.is_geographic):
        return True
    placed = (x != 0) | (y != 0)
    if not placed.any():
        return False
    xy = np.array([x[placed], y[placed]])
    low, middle, high = np.quantile(xy, [0.25, 0.5, 0.75], axis=1, method="nearest")
    in_order = can_be_degrees(*low, *high)
    if not (in_order or can_be_degrees(*low[::-1], *high[::-1])):
        return False
    if "lon" in roles:
        return True
    spread = np.hypot(*(high - low))
    regional = spread < _REGION_DEGREES / 2 and np.hypot(*middle) > max(
        10 * spread, _REGION_DEGREES
    )
    names = listed(roles.values())
    if regional and (xy % 1).any():
        warn(f"{names} are taken as degrees; {option('planar', True)} says that they are not")
        return True
    if in_order and crs is None:
        warn(
            f"{names} are taken as planar; {option('crs', 'EPSG:4326')} says that they are degrees"
        )
    return False


def _could_count(x: np.ndarray, y: np.ndarray, weight: np.ndarray | None, lonlat: bool) -> Any:
    possible = (np.abs(x) <= 180) & (np.abs(y) <= 90) if lonlat else np.isfinite(x + y)
    return possible if weight is None else possible & np.isfinite(weight) & (weight >= 0)


def _require_some(rows: np.ndarray, codes: np.ndarray) -> None:
    if not len(rows):
        reasons, counts = np.unique(codes, return_counts=True)
        tally = "; ".join(
            f"{n:,} {_REASONS[code]}" for code, n in zip(reasons, counts, strict=True)
        )
        hint = f"; check {option('area')} and {option('crs')}" if _OUTSIDE in reasons else ""
        raise InputError(f"no row is usable: {tally}{hint}")
