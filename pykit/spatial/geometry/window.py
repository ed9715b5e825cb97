"""The region in which points were observed."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely

from pykit.core.arguments import floats, positive, read_only
from pykit.core.errors import InputError
from pykit.core.threads import run_each
from pykit.spatial.geometry.boundary_kernels import distances_to_edges
from pykit.spatial.geometry.grid import Bounds, Grid

_CELLS_WORTH_A_THREAD = 100_000


class Unit(NamedTuple):
    """A unit of length, such as 0.1 metres."""

    singular: str = "unit"
    plural: str = "units"
    multiplier: float = 1.0

    def __repr__(self) -> str:
        if self.multiplier == 1:
            return f"{self.singular} / {self.plural}"
        return f"{self.multiplier:g} {self.plural}"

    def on_axis(self, crs: Any) -> str:
        """What follows "x" or "y" in an axis's title."""
        if crs is not None:
            return f" ({crs.axis_info[0].unit_name})"
        return "" if self == Unit() else f" ({self.plural if self.multiplier == 1 else self})"


@dataclass(frozen=True, repr=False)
class Window:
    """A rectangle, or a polygon with any holes and parts, in planar coordinates.

    Examples
    --------
    >>> from pykit.spatial.geometry.window import Window
    >>> window = Window.rectangle((0, 0, 4, 3))
    >>> window.area, window.contains([1, 5], [1, 1])
    (12.0, array([ True, False]))
    """

    bounds: Bounds
    polygon: shapely.Geometry | None = None
    unit: Unit = field(default=Unit(), compare=False)

    @classmethod
    def rectangle(cls, bounds: Any, name: str = "window") -> Window:
        sides = floats(name, bounds).tolist()
        if len(sides) != 4 or sides[0] >= sides[2] or sides[1] >= sides[3]:
            raise InputError(
                f"{name} must be (xmin, ymin, xmax, ymax) with each minimum below its maximum, "
                f"got {tuple(sides)}"
            )
        return cls((sides[0], sides[1], sides[2], sides[3]))

    @classmethod
    def around(cls, x: np.ndarray, y: np.ndarray) -> Window:
        """The bounding box. A side of no length takes that of the other side, or else 1."""
        if not len(x):
            raise InputError("x and y are empty; an empty pattern needs a window")
        low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
        margin = np.where(high > low, 0, ((high - low).max() or 1) / 2)
        return cls.rectangle([*(low - margin), *(high + margin)])

    @classmethod
    def from_shapes(cls, shapes: Any) -> Window:
        """The union of some shapely polygons, mended where they cross themselves."""
        shapes = shapely.force_2d(np.atleast_1d(np.asarray(shapes, dtype=object)))
        if not np.isfinite(shapely.get_coordinates(shapes)).all():
            raise InputError("window has missing or infinite coordinates")
        broken = ~shapely.is_valid(shapes)
        shapes[broken] = shapely.make_valid(shapes[broken], method="structure")
        parts = shapely.get_parts(shapely.get_parts(shapes))
        parts = parts[shapely.area(parts) > 0]
        if not len(parts):
            raise InputError("window must be a polygon with an area above 0")
        union = parts[0] if len(parts) == 1 else shapely.union_all(parts)
        if union.equals(union.envelope):
            return cls(union.bounds)
        return cls(union.bounds, shapely.orient_polygons(shapely.remove_repeated_points(union)))

    @classmethod
    def from_rings(cls, rings: Any) -> Window:
        """From arrays of vertices: anticlockwise, but clockwise around a hole."""
        shape = shapely.Polygon()
        # Largest first, so that an island is added after the lake around it is cut out.
        for ring in sorted(map(shapely.Polygon, rings), key=lambda ring: -ring.area):
            mended = shapely.make_valid(ring, method="structure")
            shape = shape.union(mended) if ring.exterior.is_ccw else shape.difference(mended)
        if not shape.area:
            raise InputError("window has no area: an outer boundary must run anticlockwise")
        return cls(shape.bounds, shapely.orient_polygons(shape))

    @property
    def is_rectangle(self) -> bool:
        return self.polygon is None

    @property
    def geometry(self) -> shapely.Geometry:
        return shapely.box(*self.bounds) if self.polygon is None else self.polygon

    @property
    def sides(self) -> tuple[float, float]:
        """The width and height of the bounding box."""
        xmin, ymin, xmax, ymax = self.bounds
        return xmax - xmin, ymax - ymin

    @property
    def centre(self) -> tuple[float, float]:
        """The middle of the bounding box."""
        xmin, ymin, xmax, ymax = self.bounds
        return (xmin + xmax) / 2, (ymin + ymax) / 2

    @property
    def area(self) -> float:
        return math.prod(self.sides) if self.polygon is None else self.polygon.area

    @cached_property
    def rings(self) -> list[np.ndarray]:
        """Each boundary's vertices, the first repeated last; anticlockwise, but holes clockwise."""
        rings = shapely.get_rings(shapely.get_parts(self.geometry))
        return [shapely.get_coordinates(ring) for ring in rings]

    @cached_property
    def edges(self) -> np.ndarray:
        """A row (x0, y0, x1, y1) for each edge, with the inside on its left."""
        return np.vstack([np.hstack([ring[:-1], ring[1:]]) for ring in self.rings])

    @cached_property
    def diameter(self) -> float:
        from scipy.spatial.distance import cdist

        hull = shapely.get_coordinates(self.geometry.convex_hull)
        blocks = np.array_split(hull, 1 + len(hull) // 500)
        return max(float(cdist(block, hull).max()) for block in blocks)

    def contains(self, x: Any, y: Any) -> np.ndarray:
        """Whether each location is inside or on the boundary."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        if self.polygon is None:
            xmin, ymin, xmax, ymax = self.bounds
            return ((x >= xmin) & (x <= xmax)) & ((y >= ymin) & (y <= ymax))
        # GEOS builds a prepared shape's index on first use, so threads must not share one.
        own = shapely.from_wkb(self.polygon.wkb)
        shapely.prepare(own)
        return shapely.intersects_xy(own, x, y)

    def to_edge(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """From each location in the window, the distance to its boundary."""
        if self.polygon is None:
            xmin, ymin, xmax, ymax = self.bounds
            return np.minimum(np.minimum(x - xmin, xmax - x), np.minimum(y - ymin, ymax - y))
        return distances_to_edges(x, y, self.edges)

    def rescaled(self, factor: float | None = None, unit: Any = None) -> Window:
        """Measured in a unit `factor` times as long; by default in the one that `unit` names."""
        factor = 1 / self.unit.multiplier if factor is None else positive("factor", factor)
        scale = 1 / factor  # rounded as in spatstat, which decides ties on a lattice
        xmin, ymin, xmax, ymax = (side * scale for side in self.bounds)
        shape = self.polygon and shapely.transform(self.polygon, lambda xy: xy * scale)
        own = self.unit._replace(multiplier=self.unit.multiplier * factor)
        if unit is not None or self.unit.singular == Unit().singular:
            own = unit_of(unit)
        return Window((xmin, ymin, xmax, ymax), shape, own)

    def mask(self, grid: Grid) -> np.ndarray:
        """Which cells have their centre inside or on the boundary."""
        if self.polygon is None:
            return self.contains(grid.x, grid.y[:, None])
        return _polygon_mask(self, grid)

    def centres(self, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        """x and y of the cells in `mask`, row by row."""
        row, column = np.nonzero(self.mask(grid))
        return grid.x[column], grid.y[row]

    def grid(self, cell: Any = None, shape: Any = None) -> Grid:
        """`Grid.over` the bounding box, refused if no cell would have a value."""
        if not self.mask(grid := Grid.over(self.bounds, cell=cell, shape=shape)).any():
            raise InputError(
                "no cell has its centre in the window: use a smaller cell or larger shape"
            )
        return grid

    def raster(self, grid: Grid) -> np.ndarray:
        """spatstat's mask for edge corrections, in which only upper and right edges are inside."""
        if self.polygon is None:
            return self.mask(grid)
        x, y, (x0, y0, x1, y1) = grid.x, grid.y, self.edges.T
        first = np.asarray(np.searchsorted(x, np.minimum(x0, x1), side="right"))
        spans = np.searchsorted(x, np.maximum(x0, x1), side="right") - first
        edge = np.repeat(np.arange(len(first)), spans)
        column = first[edge] + np.arange(len(edge)) - (np.cumsum(spans) - spans)[edge]
        crossing = y0[edge] + (x[column] - x0[edge]) * (y1 - y0)[edge] / (x1 - x0)[edge]
        flips = np.zeros((len(y) + 1, len(x)), bool)
        np.logical_xor.at(flips, (np.searchsorted(y, crossing, side="right"), column), True)
        return np.logical_xor.accumulate(flips, axis=0)[:-1]

    def frame_of(self, grid: Grid) -> Bounds:
        """The grid's outer edges: this window's own, if they differ only by rounding."""
        gap = math.dist(grid.bounds, self.bounds)
        return self.bounds if gap <= 2e-7 * min(grid.dx, grid.dy) else grid.bounds

    def for_r(self, frame: Bounds | None = None) -> dict[str, Any]:
        """The argument of `as_window` in r_scripts/spatial/patterns.R, in `frame` if given."""
        rings = [] if self.is_rectangle else [ring[:-1] for ring in self.rings]
        return {"frame": np.array(frame or self.bounds, float), "rings": rings}

    def __repr__(self) -> str:
        box = "[{0:.7g}, {2:.7g}] × [{1:.7g}, {3:.7g}]".format(*self.bounds)
        if self.unit != Unit():
            box += f" {self.unit.plural}" if self.unit.multiplier == 1 else f" × {self.unit!r}"
        if self.is_rectangle:
            return f"rectangle {box}"
        return f"polygon of {len(self.edges):,} edges in {box}"


def unit_of(given: Any) -> Unit:
    """From a name, or a singular, a plural and perhaps a multiplier."""
    if given is None:
        return Unit()
    words = [given] if isinstance(given, str) else list(given)
    return Unit(str(words[0]), str(words[:2][-1]), float(words[2]) if words[2:] else 1.0)


@lru_cache(maxsize=2)  # a batch asks for one mask many times
def _polygon_mask(window: Window, grid: Grid) -> np.ndarray:
    strips = np.array_split(grid.y, 1 + grid.size // _CELLS_WORTH_A_THREAD)
    return read_only(np.vstack(run_each(lambda y: window.contains(grid.x, y[:, None]), strips)))
