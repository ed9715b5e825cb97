"""Surfaces and points totalled by district."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.io.geometry import read_geometry
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.mappable import Mappable
from pykit.spatial.maps.regions import Regions, in_plane
from pykit.spatial.maps.sheet import Layer
from pykit.spatial.maps.surface import Surface

# A district that covers less than this share of a cell only touches it.
_SLIVER = 1e-9


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Districts(Regions, Mappable):
    """A value for each district, which `grade` and `choropleth` take like a surface's."""

    name: str
    per_area: bool
    weighted: bool

    @property
    def names(self) -> list[str]:
        return self.table["district"].tolist()

    @property
    def values(self) -> np.ndarray:
        """The table's `value`: see `by_district`."""
        return self.table["value"].to_numpy()

    def headline(self) -> str:
        return f"{self.name.capitalize()} in {len(self):,} district{'s' * (len(self) > 1)}"

    def layer(self) -> Layer:
        about = self.name, self.per_area, self.weighted, self.crs, self.projection
        return Layer(self.values, *about, shapes=self.shapes, names=self.names)


def by_district(source: Surface | Points, districts: Any, *, crs: Any = None) -> Districts:
    """Total a surface, or count points, in each of some polygons.

    Parameters
    ----------
    source : Surface or Points
    districts : path, GeoDataFrame or shapely polygons
        As `read_geometry` takes them. They are brought into the plane of `source`.
    crs : optional
        The CRS of districts that state none.

    Returns
    -------
    Districts
        A row for each district. From a surface: its `area`, the share `covered` by cells with
        values, their mean as `value`, their `peak` and, for an intensity, their `mass`. From
        points: the `area`, the share `covered` by the window, `points`, their weight as `mass`,
        and mass per covered area as `value`. Where nothing is covered the value is NaN.
        From `relative_risk`, `value` is the risk among the district's `cases` and `controls`.

    Notes
    -----
    A cell on a boundary is shared by exact area; a point on one goes to the first district.
    The time is linear in vertices plus cells, or districts times points.

    Examples
    --------
    >>> import pykit as pk, shapely
    >>> points = pk.Points([1, 2, 7], [1, 2, 1], window=(0, 0, 10, 4))
    >>> pk.by_district(points, [shapely.box(0, 0, 5, 4), shapely.box(5, 0, 10, 4)]).values
    array([0.1 , 0.05])
    """
    if not isinstance(source, Surface | Points):
        raise InputError(f"source must be a surface or Points, got {type(source).__name__}")
    areas = read_geometry(districts, crs=crs)
    shapes = in_plane(areas, source)
    if not shapely.intersects(shapes, source.window.geometry).any():
        raise InputError(
            f"no district meets the {source.window}; check the CRS of both ({option('crs')})"
        )
    table = pd.DataFrame({"district": areas.names, "area": shapely.area(shapes)})
    if isinstance(source, Points):
        name, per_area, totals = "intensity", True, count_in(source, shapes)
    else:
        name, per_area, totals = source.name, source.per_area, _total(source, shapes)
        totals = totals.assign(**source.counted_in(shapes))
    totals["covered"] = (totals["covered"] / table["area"]).round(12)
    return Districts(
        table=table.join(totals),
        shapes=shapes,
        crs=source.crs,
        projection=source.projection,
        name=name,
        per_area=per_area,
        weighted=source.weights is not None if isinstance(source, Points) else source.weighted,
    )


def district_of(x: np.ndarray, y: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The position of the first of `shapes` that holds each point, or -1."""
    found = np.full(len(x), -1)
    # Copies, because threads must not share a prepared shape.
    for index, shape in enumerate(shapely.from_wkb(shapely.to_wkb(shapes))):
        xmin, ymin, xmax, ymax = shape.bounds
        near = np.flatnonzero((x >= xmin) & (x <= xmax) & (y >= ymin) & (y <= ymax) & (found < 0))
        shapely.prepare(shape)
        found[near[shapely.intersects_xy(shape, x[near], y[near])]] = index
    return found


def count_in(points: Points, shapes: np.ndarray) -> pd.DataFrame:
    slot = district_of(points.x, points.y, shapes) + 1
    covered = shapely.area(shapely.intersection(shapely.make_valid(shapes), points.window.geometry))
    mass = np.bincount(slot, points.weights, len(shapes) + 1)[1:].astype(float)
    return pd.DataFrame(
        {
            "covered": covered,
            "points": np.bincount(slot, minlength=len(shapes) + 1)[1:],
            "mass": mass,
            "value": mass / np.where(covered > 0, covered, np.nan),
        }
    )


def _total(surface: Surface, shapes: np.ndarray) -> pd.DataFrame:
    rows = []
    for shape in shapes:
        block, shares = _cell_shares(shape, surface.grid)
        values = surface.values[block]
        held = (shares > _SLIVER) & ~np.isnan(values)
        values, areas = values[held], shares[held] * surface.cell_area
        mass, covered = (values * areas).sum(), areas.sum()
        rows.append((covered, *((mass, mass / covered, values.max()) if covered else [np.nan] * 3)))
    totals = pd.DataFrame(rows, columns=["covered", "mass", "value", "peak"])
    return totals if surface.per_area else totals.drop(columns="mass")


def _cell_shares(shape: shapely.Geometry, grid: Grid) -> tuple[tuple[slice, slice], np.ndarray]:
    """The block of cells around a polygon, and the share of each that lies inside it.

    By Green's theorem: each piece of the boundary adds the area on its right within its row.
    """
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    vertices, ring = shapely.get_coordinates(rings, return_index=True)
    vertices = (vertices - (grid.xmin, grid.ymin)) / (grid.dx, grid.dy)
    low = np.clip(np.floor(vertices.min(axis=0)), 0, grid.shape[::-1]).astype(int)
    high = np.clip(np.ceil(vertices.max(axis=0)), low, grid.shape[::-1]).astype(int)
    size, joined = high - low, ring[:-1] == ring[1:]
    start, end = _cut_at_cells(vertices[:-1][joined] - low, vertices[1:][joined] - low, size)
    (x, y), fall = (start + end).T / 2, (start - end)[:, 1]
    row, column = y.astype(int), x.astype(int)
    steps = np.zeros((size[1] + 1, size[0] + 2))
    np.add.at(steps, (row, column), fall * (column + 1 - x))
    np.add.at(steps, (row, column + 1), fall * (x - column))
    return np.s_[low[1] : high[1], low[0] : high[0]], steps.cumsum(axis=1)[:-1, :-2]


def _cut_at_cells(
    start: np.ndarray, end: np.ndarray, size: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Edges cut at whole coordinates, with the pieces beyond 0 and `size` pressed onto those."""
    each = np.arange(len(start))
    edges, along = [each, each], [np.zeros(len(each)), np.ones(len(each))]
    for a, b, last_line in zip(start.T, end.T, size, strict=True):
        first = np.maximum(np.floor(np.minimum(a, b)) + 1, 0)
        last = np.minimum(np.ceil(np.maximum(a, b)) - 1, last_line)
        lines = np.maximum(last - first + 1, 0).astype(int)
        edge = np.repeat(each, lines)
        line = first[edge] + np.arange(len(edge)) - (lines.cumsum() - lines)[edge]
        edges.append(edge)
        along.append((line - a[edge]) / (b - a)[edge])
    edge, share = np.concatenate(edges), np.concatenate(along)
    order = np.lexsort((share, edge))
    edge, share = edge[order], share[order, None]
    cuts = np.clip(start[edge] + share * (end - start)[edge], 0, size)
    same = edge[:-1] == edge[1:]
    return cuts[:-1][same], cuts[1:][same]
