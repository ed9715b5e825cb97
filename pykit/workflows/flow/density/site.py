"""The grid, and those of its cells that trips ever reach."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.spatial.geometry.grid import Bounds, Grid
from pykit.spatial.geometry.projection import Projection

MAX_CELL_PERIODS = 100_000_000
MAX_NEIGHBOURS = 20_000_000


def lay_grid(
    bounds: Bounds, outline: Bounds | None, cell: float, reach: float, periods: int
) -> Grid:
    """Cells centred on the study area's `outline`, or else around the trips' `bounds`.

    With no area a cell is centred on the origin, so the cells don't depend on the bounds.
    """
    if outline is None:
        low, high = np.round(np.add(np.reshape(bounds, (2, 2)), [[-reach], [reach]]) / cell)
        outline = (*(low - 0.5) * cell, *(high + 0.5) * cell)
    width, height = outline[2] - outline[0], outline[3] - outline[1]
    cells = math.ceil(width / cell) * math.ceil(height / cell)
    if cells * periods > MAX_CELL_PERIODS:
        raise InputError(
            f"the grid spans {width / 1000:,.0f} by {height / 1000:,.0f} km: {cells:,} cells in "
            f"each of {periods:,} periods is above the limit of {MAX_CELL_PERIODS:,}. Use a larger "
            f"{option('cell')}, a longer {option('period')}, fewer days, or {option('area')} "
            "around one city"
        )
    return Grid.over(outline, cell=cell)


def onto(grid: Grid, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Events on the edge of a study area may project a hair beyond its grid."""
    xmin, ymin, xmax, ymax = grid.bounds
    return np.clip(x, xmin, xmax), np.clip(y, ymin, ymax)


@dataclass(frozen=True)
class Site:
    """`cells` are ascending indices into the grid; arrays by cell follow their order.

    `mask` marks the grid's cells whose centre is in the study area, if there is one.
    """

    projection: Projection
    grid: Grid
    cells: np.ndarray
    mask: np.ndarray | None

    @cached_property
    def places(self) -> np.ndarray:
        """(cells, 2) centres in metres."""
        rows, columns = np.divmod(self.cells, self.grid.shape[1])
        return np.column_stack([self.grid.x[columns], self.grid.y[rows]])

    @cached_property
    def lonlat(self) -> np.ndarray:
        """(2, cells) centres in degrees, to a tenth of a millimetre."""
        return np.round(self.projection.to_lonlat(*self.places.T), 9)

    @cached_property
    def inside(self) -> np.ndarray:
        return np.ones(len(self.cells), bool) if self.mask is None else self.mask.flat[self.cells]

    def mapped(self, rates: np.ndarray) -> np.ndarray:
        """The rates (..., cells) that make up a map, with one 0 for any empty ground on it."""
        rates = rates[..., self.inside]
        if self.mask is not None and rates.shape[-1] == self.mask.sum():
            return rates
        return np.concatenate([rates, np.zeros((*rates.shape[:-1], 1))], axis=-1)

    def position(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Where each location's cell is in `cells`, or -1."""
        return self._positions[self.grid.cell_of(x, y)]

    def raster(self, values: np.ndarray) -> np.ndarray:
        """Values by cell in the grid's shape: 0 on empty ground, NaN outside the area."""
        flat = np.append(values, 0.0)[self._positions[:-1]].reshape(self.grid.shape)
        return flat if self.mask is None else np.where(self.mask, flat, np.nan)

    def neighbours(self, radius: float) -> np.ndarray:
        """Cells whose centre may be within `radius` of a point in each cell, nearest first.

        Rows are filled up with -1.
        """
        side = self.grid.dx
        steps = np.arange(-math.ceil(radius / side + 0.5), math.ceil(radius / side + 0.5) + 1)
        if len(self.cells) * len(steps) ** 2 > MAX_NEIGHBOURS:
            raise InputError(
                f"the replay would track over {MAX_NEIGHBOURS:,} pairs of cells within a walk; "
                f"use a larger {option('cell')} or a smaller {option('radius')}"
            )
        east, north = (axis.ravel() for axis in np.meshgrid(steps, steps))
        gap = np.hypot(*(np.maximum(np.abs([east, north]) - 0.5, 0))) * side
        near = np.argsort(np.hypot(east, north), kind="stable")[1:]
        near = near[gap[near] <= radius]
        x, y = self.places.T[:, :, None]
        found = self.position(x + side * east[near], y + side * north[near])
        return np.take_along_axis(found, np.argsort(found < 0, axis=1, kind="stable"), axis=1)

    @cached_property
    def _positions(self) -> np.ndarray:
        positions = np.full(self.grid.size + 1, -1)  # the last answers for "off the grid"
        positions[self.cells] = np.arange(len(self.cells))
        return positions
