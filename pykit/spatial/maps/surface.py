"""Values on a grid, however they were estimated."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.core.arguments import floats
from pykit.core.errors import InputError
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.projection import Projection, degrees
from pykit.spatial.geometry.window import Window

if TYPE_CHECKING:
    import pyproj
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Surface(Result):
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
        return {
            "values": Quantity(self.values, "surface"),
            "x": Quantity(self.x),
            "y": Quantity(self.y),
        }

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

    def plot(self, *args: Any, **options: Any) -> Figure:
        """Draw the surface; the arguments are those of `choropleth`."""
        from pykit.spatial.maps.choropleth import choropleth

        return choropleth(self, *args, **{"engine": "native", **options}).plot()

    def explore(self, *args: Any, **options: Any) -> Any:
        """An interactive map for a notebook."""
        from pykit.spatial.maps.interactive import explore

        return explore(self, *args, **options)

    def to_geojson(self, path: str | Path, **options: Any) -> Any:
        """Write the cells as polygons."""
        from pykit.spatial.maps.export import to_geojson

        return to_geojson(self, path, **options)

    def to_geotiff(self, path: str | Path) -> Any:
        """Write the values as a raster with the surface's CRS."""
        from pykit.spatial.maps.export import to_geotiff

        return to_geotiff(self, path)
