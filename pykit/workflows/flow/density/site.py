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
from pykit.workflows.flow.trips.events import Events

MAX_CELL_PERIODS = 100_000_000


class GridTooLarge(InputError):
    pass


def lay_grid(bounds: Bounds, cell: float, reach: float, periods: int) -> Grid:
    """Cells around the trips' `bounds`. One is centred on the origin, so no trip moves them."""
    low, high = np.round(np.add(np.reshape(bounds, (2, 2)), [[-reach], [reach]]) / cell)
    outline = (*(low - 0.5) * cell, *(high + 0.5) * cell)
    width, height = outline[2] - outline[0], outline[3] - outline[1]
    cells = math.ceil(width / cell) * math.ceil(height / cell)
    if cells * periods > MAX_CELL_PERIODS:
        raise GridTooLarge(
            f"the grid spans {width / 1000:,.0f} by {height / 1000:,.0f} km: {cells:,} cells in "
            f"each of {periods:,} periods is above the limit of {MAX_CELL_PERIODS:,}. Use a larger "
            f"{option('cell')}, a longer {option('period')}, fewer days, or {option('area')} "
            "around one city"
        )
    return Grid.over(outline, cell=cell)


def onto(grid: Grid, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With a tiny kernel, an event on the edge may lie a hair beyond the grid."""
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

    def position(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Where each location's cell is in `cells`, or -1."""
        return self._positions[self.grid.cell_of(x, y)]

    def position_of(self, events: Events) -> np.ndarray:
        """The same for recorded events, which all have a cell."""
        return self.position(*onto(self.grid, events.x, events.y))

    def raster(self, values: np.ndarray) -> np.ndarray:
        """Values by cell in the grid's shape: 0 on empty ground, NaN outside the area."""
        flat = np.append(values, 0.0)[self._positions[:-1]].reshape(self.grid.shape)
        return flat if self.mask is None else np.where(self.mask, flat, np.nan)

    @cached_property
    def _positions(self) -> np.ndarray:
        positions = np.full(self.grid.size + 1, -1)  # the last answers for "off the grid"
        positions[self.cells] = np.arange(len(self.cells))
        return positions
