"""A regular grid of cells."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.core.arguments import positive, whole
from pykit.core.errors import InputError
from pykit.core.resources import require_memory

MAX_CELLS = 25_000_000
_BYTES_A_CELL = 70  # at the height of a binned estimate with an edge correction
DEFAULT_SHAPE = (128, 128)
# Along each axis. Such a grid can still be explored and written as GeoJSON.
MOST_DEFAULT_CELLS = 1024

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Grid:
    """`shape` = (rows, columns) cells of `dx` by `dy`, from the corner (`xmin`, `ymin`).

    Row 0 is the lowest.

    Examples
    --------
    >>> from pykit.spatial.geometry.grid import Grid
    >>> Grid.over((0, 0, 1000, 500), cell=550).x
    array([225., 775.])
    """

    xmin: float
    ymin: float
    dx: float
    dy: float
    shape: tuple[int, int]

    def __post_init__(self) -> None:
        _check_size(*self.shape)

    @classmethod
    def over(cls, bounds: Bounds, *, cell: Any = None, shape: Any = None) -> Grid:
        """Cover `bounds` with `shape` cells, or with cells of exactly `cell` that overhang evenly.

        Each is one number or two: `shape` is (rows, columns) and `cell` is (width, height).
        """
        xmin, ymin, xmax, ymax = map(float, bounds)
        width, height = xmax - xmin, ymax - ymin
        if cell is None:
            sides = pair("shape", DEFAULT_SHAPE if shape is None else shape)
            rows, columns = (whole("shape", side) for side in sides)
            return cls(xmin, ymin, width / columns, height / rows, (rows, columns))
        if shape is not None:
            raise InputError("give cell or shape, not both")
        dx, dy = (positive("cell", side) for side in pair("cell", cell))
        _check_size(height / dy, width / dx)
        # A side that is a whole number of cells but for rounding gains no cell.
        rows, columns = (max(1, math.ceil(n - 1e-9)) for n in (height / dy, width / dx))
        overhang_x, overhang_y = (columns * dx - width) / 2, (rows * dy - height) / 2
        return cls(xmin - overhang_x, ymin - overhang_y, dx, dy, (rows, columns))

    @classmethod
    def from_centres(cls, x: np.ndarray, y: np.ndarray) -> Grid:
        """The grid with these evenly spaced centres, two or more along each axis."""
        dx, dy = (float(axis[-1] - axis[0]) / (len(axis) - 1) for axis in (x, y))
        return cls(float(x[0]) - dx / 2, float(y[0]) - dy / 2, dx, dy, (len(y), len(x)))

    @property
    def x(self) -> np.ndarray:
        """The centres of the columns, ascending."""
        return self.xmin + (np.arange(self.shape[1]) + 0.5) * self.dx

    @property
    def y(self) -> np.ndarray:
        """The centres of the rows, ascending."""
        return self.ymin + (np.arange(self.shape[0]) + 0.5) * self.dy

    @property
    def bounds(self) -> Bounds:
        """The outer edges: (xmin, ymin, xmax, ymax)."""
        rows, columns = self.shape
        return self.xmin, self.ymin, self.xmin + columns * self.dx, self.ymin + rows * self.dy

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def cell_area(self) -> float:
        return self.dx * self.dy

    def settings(self) -> dict[str, Any]:
        return {"shape": self.shape, "cell": (self.dx, self.dy)}

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """x and y of every cell, row by row."""
        return np.tile(self.x, self.shape[0]), np.repeat(self.y, self.shape[1])

    def cell_of(self, x: Any, y: Any) -> np.ndarray:
        """The cell of each location as ``row * columns + column``, or -1 off the grid.

        A cell holds its left and lower edges, and the last cells their outer edges too.
        """
        x, y = np.asarray(x, float), np.asarray(y, float)
        rows, columns = self.shape
        across, up = (x - self.xmin) / self.dx, (y - self.ymin) / self.dy
        slack = 1e-9  # of a cell: the outer edges are known only to rounding
        on = (
            (across >= -slack) & (across <= columns + slack) & (up >= -slack) & (up <= rows + slack)
        )
        cell = np.floor(np.clip(up, 0, rows - 1)) * columns + np.floor(
            np.clip(across, 0, columns - 1)
        )
        return np.where(on, cell, -1).astype(np.int64)


def cells_for_kernel(cells: int, side: float, sigma: float) -> int:
    """`cells` along `side`, or one for each sigma if they are so wide as to miss peaks."""
    return cells if side / cells <= 2 * sigma else math.ceil(min(side / sigma, MOST_DEFAULT_CELLS))


def pair(name: str, value: Any) -> tuple[Any, Any]:
    """One value for both axes, or two."""
    values = np.ravel(np.asarray(value, dtype=object)).tolist()
    if len(values) not in (1, 2):
        raise InputError(f"{name} must be one number or two, got {value!r}")
    return values[0], values[-1]


def _check_size(rows: float, columns: float) -> None:
    if max(rows, 1) * max(columns, 1) > MAX_CELLS:
        raise InputError(
            f"a grid of {rows:,.0f} by {columns:,.0f} cells is above the limit of {MAX_CELLS:,}. "
            "Use a larger cell, a smaller shape, or a window that leaves stray points out"
        )
    job = f"work on a grid of {rows:,.0f} by {columns:,.0f} cells"
    require_memory(_BYTES_A_CELL * rows * columns, job, "use a larger cell or a smaller shape")
