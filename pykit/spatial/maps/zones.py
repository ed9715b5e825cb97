"""Clusters on a surface: the connected zones of each level."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.arguments import whole
from pykit.core.errors import InputError
from pykit.spatial.maps.levels.classes import Grading
from pykit.spatial.maps.levels.grade import grading_for
from pykit.spatial.maps.palettes import accent
from pykit.spatial.maps.regions import Regions
from pykit.spatial.maps.sheet import broken_line
from pykit.spatial.maps.surface import Surface

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_ZONES = 200_000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Zones(Regions):
    """Connected zones, by level and then by falling peak."""

    surface: Surface
    grading: Grading
    nested: bool

    def headline(self) -> str:
        kind = "at or above each level" if self.nested else "of each level"
        return f"{len(self):,} connected zone{'s' * (len(self) != 1)} {kind}"

    def plot(self, palette: str = "purple", *, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the zones' outlines over the surface; the options are those of `choropleth`."""
        axes = self.surface.plot(self.grading, ax=ax, palette=palette, **options)
        axes.plot(*broken_line(self.shapes).T, color=accent(palette), linewidth=1.2)
        return axes


def zones(
    surface: Surface,
    grading: Grading | None = None,
    *,
    classes: int | None = None,
    style: str | None = None,
    levels: Any = None,
    nested: bool = False,
) -> Zones:
    """Find the connected zones of each level of a surface, as polygons.

    Parameters
    ----------
    surface : Surface
    grading : Grading, optional
        By default the one that `choropleth` would make from `classes` and `style`.
    classes, style : optional
        In place of `grading`; see `grade`.
    levels : int or sequence of int, optional
        Only these levels.
    nested : bool
        A level's zones take in the higher levels too, so each is a whole hot spot rather than
        a band around one. Otherwise the zones tile the surface.

    Returns
    -------
    Zones
        `shapes`, and a row for each: `zone`, `level`, `cells`, `area`, `peak`, where the peak is
        (`x`, `y`, and `lon`, `lat` if known) and, for an intensity or a density, `mass`.

    Notes
    -----
    Cells connect along sides, not at corners. The time is linear in cells times levels.

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([2, 2, 8], [2, 2, 8], window=(0, 0, 10, 10))
    >>> surface = pk.kde(points, kernel="quartic", radius=1.5, cell=0.1)
    >>> hot = pk.zones(surface, pk.grade(surface, breaks=[0, 1e-9, 1]), levels=1)
    >>> hot.to_frame()["mass"].round(2).tolist()
    [2.0, 1.0]
    """
    from scipy import ndimage

    if not isinstance(surface, Surface):
        raise InputError(f"surface must be a Surface, got {type(surface).__name__}")
    grading = grading_for(surface.values, grading, classes, style, "native")
    asked = range(1, grading.classes + 1) if levels is None else np.ravel(levels).tolist()
    wanted = sorted({whole("levels", level, maximum=grading.classes) for level in asked})
    if not wanted:
        raise InputError("levels must name at least one level")
    of_cell = grading.level(surface)
    tables, shapes, found = [], [], 0
    for level in wanted:
        inside = (of_cell > 0) & (of_cell <= level) if nested else of_cell == level
        labels, count = ndimage.label(inside)
        if (found := found + count) > MAX_ZONES:
            raise InputError(
                f"the surface has over {MAX_ZONES:,} zones; use fewer levels or a wider bandwidth"
            )
        table = _measure(surface, labels, level).sort_values("peak", ascending=False, kind="stable")
        tables.append(table)
        shapes.append(_outlines(labels, count)[table.index])
    table = pd.concat(tables, ignore_index=True)
    table.insert(0, "zone", np.arange(1, len(table) + 1))
    if surface.projection is not None:
        table["lon"], table["lat"] = surface.projection.to_lonlat(table["x"], table["y"])
    grid = surface.grid
    return Zones(
        table=table if surface.per_area else table.drop(columns="mass"),
        shapes=shapely.transform(
            np.concatenate(shapes), lambda xy: xy * (grid.dx, grid.dy) + (grid.xmin, grid.ymin)
        ),
        crs=surface.crs,
        projection=surface.projection,
        surface=surface,
        grading=grading,
        nested=bool(nested),
    )


def _measure(surface: Surface, labels: np.ndarray, level: int) -> pd.DataFrame:
    cells = np.flatnonzero(labels)
    values = pd.Series(surface.values.ravel()[cells], cells).groupby(labels.ravel()[cells] - 1)
    row, column = np.divmod(values.idxmax().to_numpy(int), labels.shape[1])
    return pd.DataFrame(
        {
            "level": level,
            "cells": values.size(),
            "area": values.size() * surface.cell_area,
            "peak": values.max(),
            "mass": values.sum() * surface.cell_area,
            "x": surface.x[column],
            "y": surface.y[row],
        }
    )


def _outlines(labels: np.ndarray, count: int) -> np.ndarray:
    """The polygon of each label from 1, in columns and rows."""
    inside = np.pad(labels > 0, 1)
    upright = np.argwhere(inside[1:-1, 1:] != inside[1:-1, :-1])[:, ::-1]
    flat = np.argwhere(inside[1:, 1:-1] != inside[:-1, 1:-1])[:, ::-1]
    ends = np.concatenate([np.add(upright, (0, 1)), np.add(flat, (1, 0))])
    sides = shapely.linestrings(np.stack([np.concatenate([upright, flat]), ends], axis=1))
    faces = shapely.get_parts(shapely.polygonize(sides))
    column, row = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(int).T
    outlines = np.empty(count + 1, object)
    outlines[labels[row, column]] = faces
    return outlines[1:]
