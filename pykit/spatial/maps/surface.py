"""Values on a grid, however they were estimated."""

from __future__ import annotations

from dataclasses import dataclass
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

if TYPE_CHECKING:
    import pyproj

MAX_FEATURES = 1_500_000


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
