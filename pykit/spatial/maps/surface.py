"""Values on a grid, however they were estimated."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.arguments import floats
from pykit.core.errors import InputError
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.projection import Projection, degrees
from pykit.spatial.geometry.window import Window
from pykit.spatial.maps.export import write_features, write_geotiff
from pykit.spatial.maps.levels.classes import Grading
from pykit.spatial.maps.mappable import Mappable
from pykit.spatial.maps.sheet import Layer
from pykit.spatial.smoothing.binning import read_pixels
from pykit.spatial.smoothing.exact import tree_of

if TYPE_CHECKING:
    import pyproj

MAX_FEATURES = 1_500_000
_NEAR_PIXELS = 2


def _operator(function: np.ufunc) -> tuple[Any, Any]:
    return lambda self, other: function(self, other), lambda self, other: function(other, self)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Surface(Result, Mappable):
    """A value at the centre of each cell of a grid.

    Attributes
    ----------
    values : ndarray of shape (rows, columns)
        Row 0 is the lowest. NaN where the centre is outside the window.
    grid : Grid
    window : Window
    crs : pyproj.CRS or None
    projection : Projection or None
        Set when the points came as longitude and latitude.
    name : str
        What the values are, such as "intensity".
    per_area : bool
        Whether they are per unit area, so that a value times `cell_area` is a mass.
    """

    values: np.ndarray
    grid: Grid
    window: Window
    crs: pyproj.CRS | None = None
    projection: Projection | None = None
    name: str = "intensity"
    per_area: bool = True

    @staticmethod
    def of(source: Any, window: Window, *, shape: Any = None) -> Surface:
        """A number, another surface's pixels or a function of arrays x and y, over a window."""
        grid = window.grid(shape=shape)
        values, mask = np.full(grid.shape, np.nan), window.raster(grid)
        x, y = (axis[mask.ravel()] for axis in grid.centres())
        values[mask] = values_at(source, x, y)
        about: dict[str, Any] = {"engine": "native", "versions": {}, "settings": grid.settings()}
        return Surface(
            **about, values=values, grid=grid, window=window, name="value", per_area=False
        )

    def with_values(self, values: Any, name: str = "value") -> Surface:
        """A plain surface of other values on the same grid."""
        kept = ("engine", "versions", "grid", "window", "crs", "projection")
        own = {field: getattr(self, field) for field in kept}
        values = np.where(np.isnan(self.values), np.nan, values)
        return Surface(
            **own, settings=self.grid.settings(), values=values, name=name, per_area=False
        )

    def __array_ufunc__(self, function: Any, method: str, *operands: Any, **options: Any) -> Any:
        """Arithmetic and NumPy's functions work cell by cell, on surfaces of one grid."""
        if method != "__call__" or options:
            return NotImplemented
        slack = 1e-6 * min(self.grid.dx, self.grid.dy)
        for grid in (each.grid for each in operands if isinstance(each, Surface)):
            near = np.allclose(grid.bounds, self.grid.bounds, rtol=0, atol=slack)
            if grid.shape != self.grid.shape or not near:
                raise InputError(
                    "the surfaces are on different grids; resample one with Surface.of"
                )
        with np.errstate(divide="ignore", invalid="ignore"):
            cells = [each.values if isinstance(each, Surface) else each for each in operands]
            return self.with_values(function(*cells))

    __add__, __radd__ = _operator(np.add)
    __sub__, __rsub__ = _operator(np.subtract)
    __mul__, __rmul__ = _operator(np.multiply)
    __truediv__, __rtruediv__ = _operator(np.divide)
    __pow__, __rpow__ = _operator(np.power)

    def __neg__(self) -> Surface:
        return self * -1

    def rescaled(self, factor: float | None = None, unit: Any = None) -> Surface:
        """The same values, with x and y measured in a unit `factor` times as long."""
        if self.crs is not None:
            raise InputError("a surface with a CRS keeps its unit, which its maps and exports need")
        window, old = self.window.rescaled(factor, unit), self.grid
        factor = factor or 1 / self.window.unit.multiplier
        xmin, ymin, dx, dy = (length / factor for length in (old.xmin, old.ymin, old.dx, old.dy))
        grid = Grid(xmin, ymin, dx, dy, old.shape)
        return replace(self.with_values(self.values), window=window, grid=grid)

    def lookup(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The value of the pixel that holds each location, and NaN off the grid."""
        found = read_pixels(self.values, self.window.frame_of(self.grid), x, y)
        return np.where(self.grid.cell_of(x, y) >= 0, found, np.nan)

    @property
    def x(self) -> np.ndarray:
        return self.grid.x

    @property
    def y(self) -> np.ndarray:
        return self.grid.y

    @property
    def cell_area(self) -> float:
        return self.grid.cell_area

    @property
    def mass(self) -> float:
        """The sum over the cells of value times area."""
        return float(np.nansum(self.values)) * self.cell_area

    @property
    def unit(self) -> str | None:
        """The unit of x and y, such as "metre", where a CRS tells it."""
        return None if self.crs is None else self.crs.axis_info[0].unit_name

    @property
    def weighted(self) -> bool:
        """Whether the values total weights rather than points."""
        return False

    def counted_in(self, shapes: np.ndarray) -> Any:
        """Columns for `by_district`, where a mean over each district's area would mislead."""
        return {}

    def layer(self) -> Layer:
        about = self.name, self.per_area, self.weighted, self.crs, self.projection
        return Layer(self.values, *about, grid=self.grid, window=self.window)

    def at(self, x: Any, y: Any) -> Any:
        """The value at any locations, in the shape to which x and y broadcast."""
        across, up = floats("x", x, ndim=None), floats("y", y, ndim=None)
        try:
            across, up = np.broadcast_arrays(across, up)
        except ValueError:
            shapes = f"{across.shape} and {up.shape}"
            raise InputError(f"x and y must have matching shapes, got {shapes}") from None
        values = self._evaluate(across.flatten(), up.flatten())
        return values.reshape(across.shape) if np.ndim(x) or np.ndim(y) else float(values[0])

    def at_lonlat(self, lon: Any, lat: Any) -> np.ndarray:
        """The value at longitudes and latitudes, for a surface made from those."""
        if self.projection is None:
            raise InputError("at_lonlat needs a surface made from Points.from_lonlat; use at(x, y)")
        return self.at(*self.projection.to_metres(*degrees(lon, lat)))

    def _evaluate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Bilinear between the centres that have values, and NaN off the grid."""
        from scipy.ndimage import map_coordinates

        where = [(y - self.y[0]) / self.grid.dy, (x - self.x[0]) / self.grid.dx]
        known = np.isfinite(self.values)
        total, share = (
            map_coordinates(layer, where, order=1, mode="nearest")
            for layer in (np.where(known, self.values, 0), known.astype(float))
        )
        return total / np.where((share > 1e-9) & (self.grid.cell_of(x, y) >= 0), share, np.nan)

    def quantities(self) -> dict[str, Quantity]:
        return {name: Quantity(getattr(self, name), "surface") for name in ("values", "x", "y")}

    def headline(self) -> str:
        rows, columns = self.grid.shape
        known = self.values[np.isfinite(self.values)]
        span = f"from {known.min():.4g} to {known.max():.4g}" if known.size else "no values"
        return (
            f"{self.name.capitalize()} on {rows} × {columns} cells of "
            f"{self.grid.dx:.6g} × {self.grid.dy:.6g}: {span} (engine {self.engine})"
        )

    def summary(self) -> pd.DataFrame | None:
        return None

    def to_frame(self) -> pd.DataFrame:
        """A row for each cell with a value: x, y, lon and lat if known, and value.

        The CRS of x and y is in ``frame.attrs["crs"]``.
        """
        known = ~np.isnan(self.values).ravel()
        x, y = (axis[known] for axis in self.grid.centres())
        frame = pd.DataFrame({"x": x, "y": y})
        if self.projection is not None:
            frame["lon"], frame["lat"] = self.projection.to_lonlat(x, y)
        frame["value"] = self.values.ravel()[known]
        frame.attrs["crs"] = None if self.crs is None else self.crs.to_wkt()
        return frame

    def to_geojson(self, path: str | Path, *, grading: Grading | None = None) -> None:
        """Write each cell that has a value as a polygon in WGS 84, with `value` and any `level`."""
        grid, (row, column) = self.grid, np.nonzero(~np.isnan(self.values))
        if len(row) > MAX_FEATURES:
            raise InputError(
                f"{len(row):,} cells are above GeoJSON's limit of {MAX_FEATURES:,}; "
                "use to_geotiff, or larger cells"
            )
        sides = np.array([[0], [1]])
        x, y = grid.xmin + grid.dx * (column + sides), grid.ymin + grid.dy * (row + sides)
        table = pd.DataFrame({"value": self.values[row, column]})
        if grading is not None:
            table["level"] = grading.level(table["value"])
        write_features(shapely.box(x[0], y[0], x[1], y[1]), table, self.crs, path)

    def to_geotiff(self, path: str | Path) -> None:
        """Write the values, unresampled, as one band of doubles in the surface's own CRS."""
        write_geotiff(self.values, self.grid, self.name, self.crs, path)


def values_at(source: Any, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """At these locations: a surface's pixels, a function of arrays x and y, or one number."""
    if isinstance(source, Surface):
        return source.lookup(x, y)
    values = np.asarray(source(x, y) if callable(source) else source, float)
    if values.size != 1 and values.shape != x.shape:
        raise InputError(
            f"expected one value for each of {len(x):,} locations, got {values.size:,}"
        )
    return np.broadcast_to(values, x.shape).copy()


def values_near(source: Any, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """As `values_at`, but just beyond a surface's known pixels the nearest of them answers."""
    values = values_at(source, x, y)
    if isinstance(source, Surface) and (lost := np.isnan(values)).any():
        row, column = np.nonzero(~np.isnan(source.values))
        reach = _NEAR_PIXELS * np.hypot(source.grid.dx, source.grid.dy)
        tree, places = tree_of(source.x[column], source.y[row]), np.column_stack([x, y])[lost]
        nearest = tree.query(places, distance_upper_bound=reach)[1]
        values[lost] = np.append(source.values[row, column], np.nan)[nearest]
    return values
