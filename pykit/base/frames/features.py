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
    if shapes.crs is not None and shapes.crs.is_geographic:
        raise InputError("these shapes are in degrees; project them first, with to_crs")
    return shapes


def with_shapes(table: Any, shapes: Any) -> Any:
    """A copy of the table with other shapes."""
    return table.assign(**{table.geometry.name: shapes})


def join_features(x: Any, y: Any, predicate: str = "intersects", left: bool = True) -> Any:
    """Each row of `x` beside each row of `y` whose shape it meets; with `left`, also the rest."""
    if x.crs != y.crs:
        raise InputError(f"the two tables are in different systems: {x.crs} and {y.crs}")
    ours, theirs = planar(y).sindex.query(x.geometry, predicate=predicate)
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
