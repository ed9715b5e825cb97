"""Tables of shapes, as the package sf reads, makes and joins them."""

from __future__ import annotations

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import column, frame_of, make_names, positions
from pykit.base.values import flat, picked
from pykit.core.errors import InputError
from pykit.core.extras import import_extra
from pykit.io.text import existing_path, reading

_EARTH_RADIUS = 6_371_010


def _geopandas() -> Any:
    return import_extra("geopandas", "geo", "working with sf's tables")


def read_features(
    path: str | PathLike[str], layer: str | None = None, *, check_names: bool = True
) -> Any:
    """A GeoDataFrame. Where single and multiple shapes of one kind are mixed, all are multiple."""
    import pyogrio
    import shapely

    geopandas = _geopandas()
    with reading(path):
        about = pyogrio.read_info(existing_path(path), layer=layer)
        read = geopandas.read_file(existing_path(path), layer=layer)
    shapes, kinds = list(read.geometry), set(read.geom_type.dropna())
    if len(kinds) == 2 and (multiple := max(kinds, key=len)) == f"Multi{min(kinds, key=len)}":
        shapes = [
            s if s is None or s.geom_type == multiple else getattr(shapely, multiple)([s])
            for s in shapes
        ]
    fields = read.drop(columns=read.geometry.name)
    days = [
        n
        for n, kind in zip(about["fields"], about["dtypes"], strict=True)
        if kind == "datetime64[D]"
    ]
    columns = [column(c.astype("M8[s]") if n in days else c) for n, c in fields.items()]
    table = frame_of(list(make_names(fields, True) if check_names else fields), columns, read.index)
    name = about["geometry_name"] or "geometry"
    table[name] = geopandas.GeoSeries(shapes, crs=read.crs)
    return geopandas.GeoDataFrame(table, geometry=name)


def point_features(frame: pd.DataFrame, coords: Any, crs: Any = None, remove: bool = True) -> Any:
    """A GeoDataFrame with a point for each row, at the two columns `coords`."""
    geopandas, names = _geopandas(), frame.columns[positions(frame, coords)]
    if frame[names].isna().any(axis=None):
        raise InputError(f"some of the coordinates {list(names)} are missing")
    points = geopandas.points_from_xy(*(frame[name] for name in names), crs=crs)
    return geopandas.GeoDataFrame(frame.drop(columns=names if remove else []), geometry=points)


def planar(shapes: Any) -> Any:
    """The shapes, unless they are in degrees: sf takes those on the sphere, and GeoPandas flat."""
    if _is_spherical(shapes):
        raise InputError("these shapes are in degrees; project them first, with to_crs")
    return shapes


def with_shapes(table: Any, shapes: Any) -> Any:
    """A copy of the table with other shapes."""
    return table.assign(**{table.geometry.name: shapes})


def _is_spherical(shapes: Any) -> bool:
    return shapes.crs is not None and shapes.crs.is_geographic


def _flattened(x: Any, y: Any) -> tuple[Any, Any]:
    """Two sets of shapes on one plane. On the sphere sf's edges are arcs of great circles, which
    the gnomonic projection makes straight."""
    import shapely

    if x.crs != y.crs:
        raise InputError(f"the two tables are in different systems: {x.crs} and {y.crs}")
    sides = [side.geometry.to_numpy() for side in (x, y)]
    if not (_is_spherical(x) and len(x) and len(y)):
        return sides[0], sides[1]

    def in_space(degrees: np.ndarray) -> np.ndarray:
        lon, lat = np.radians(degrees).T
        return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])

    corners = in_space(shapely.get_coordinates(np.concatenate(sides)))
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
    axes = np.linalg.svd(centre[None])[2]
    if (corners @ centre < 0.01).any():
        raise InputError("these shapes do not lie in one half of the globe; project them first")

    def project(degrees: np.ndarray) -> np.ndarray:
        turned = in_space(degrees) @ axes.T
        return turned[:, 1:] / turned[:, :1]

    return shapely.transform(sides[0], project), shapely.transform(sides[1], project)


def _meeting(x: Any, y: Any, predicate: str) -> np.ndarray:
    """The positions in `x` and in `y` of each pair of shapes for which the predicate holds."""
    import shapely

    ours, theirs = _flattened(x, y)
    return shapely.STRtree(theirs).query(ours, predicate)


def related(x: Any, y: Any, predicate: str = "intersects", sparse: bool = True) -> Any:
    """For each shape of `x`, the numbers from 1 of those of `y` that it meets; or else a matrix."""
    ours, theirs = _meeting(x, y, predicate)
    if sparse:
        order = np.lexsort([theirs, ours])
        return np.split(theirs[order] + 1, np.cumsum(np.bincount(ours, minlength=len(x))))[:-1]
    found = np.zeros((len(x), len(y)), bool)
    found[ours, theirs] = True
    return found


def filter_features(x: Any, y: Any, predicate: str = "intersects") -> Any:
    """The rows of `x` whose shapes meet any of `y`."""
    return x.iloc[np.unique(_meeting(x, y, predicate)[0])]


def _sphere() -> Any:
    import pyproj

    return pyproj.Geod(a=_EARTH_RADIUS, b=_EARTH_RADIUS)


def areas(x: Any) -> np.ndarray:
    """Each shape's area: in square metres on sf's sphere, if they are in degrees."""
    if not _is_spherical(x):
        return x.area.to_numpy()
    measure = _sphere().geometry_area_perimeter
    return np.array([abs(measure(shape)[0]) for shape in x.geometry.normalize()])


def feature_distances(x: Any, y: Any) -> np.ndarray:
    """The matrix of distances between shapes: in metres on sf's sphere for points in degrees."""
    import shapely

    if not _is_spherical(x) or x.crs != y.crs:
        ours, theirs = _flattened(x, y)
        return shapely.distance(ours[:, None], theirs)
    ends = np.broadcast_arrays(
        x.geometry.x.to_numpy()[:, None],
        x.geometry.y.to_numpy()[:, None],
        y.geometry.x,
        y.geometry.y,
    )
    return _sphere().inv(*ends)[2]


def union_of(x: Any) -> Any:
    """All the shapes as one."""
    return _geopandas().GeoSeries([planar(x).union_all()], crs=x.crs)


def keeping_shapes(result: pd.DataFrame, x: Any) -> Any:
    """A table that was made of the columns of `x`, with their shapes in its last column."""
    name = x.geometry.name
    shapes = result.get(name, x.geometry)
    table = pd.DataFrame(result).drop(columns=name, errors="ignore").assign(**{name: shapes.array})
    return _geopandas().GeoDataFrame(table, geometry=name, crs=x.crs)


def join_features(x: Any, y: Any, predicate: str = "intersects", left: bool = True) -> Any:
    """Each row of `x` beside each row of `y` whose shape it meets; with `left`, also the rest."""
    ours, theirs = _meeting(x, y, predicate)
    alone = np.setdiff1d(np.arange(len(x) * left), ours)
    ours, theirs = np.append(ours, alone), np.append(theirs, np.full(len(alone), -1))
    rows, name = np.lexsort([theirs, ours]), x.geometry.name
    added = y.drop(columns=y.geometry.name)
    shared = set(x) & set(added)
    found = (
        pd.DataFrame(x.drop(columns=name))
        .iloc[ours[rows]]
        .rename(columns={n: f"{n}.x" for n in shared})
    )
    for title, values in added.items():
        found[title + ".y" * (title in shared)] = column(picked(flat(values), theirs[rows])).array
    found[name] = x.geometry.array[ours[rows]]
    return _geopandas().GeoDataFrame(found, geometry=name)
