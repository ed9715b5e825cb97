"""A point pattern: locations, their weights and the window that holds them."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.arguments import case_weights, floats, read_only
from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.result import Printable
from pykit.io.geometry import to_crs
from pykit.spatial.geometry.marks import are_types, as_marks, marks_at, types_of
from pykit.spatial.geometry.projection import Projection, can_be_degrees, degrees, is_true_to_scale
from pykit.spatial.geometry.window import Unit, Window
from pykit.spatial.geometry.window_sources import in_metres, is_box, reprojected, shapes_of

if TYPE_CHECKING:
    import pyproj
    from matplotlib.axes import Axes

_NOTABLE_DISTORTION = 0.01
_SAMPLE = 400
_DEGREE_WORDS = (r"lon|lng|long|longitude|经度", r"lat|latitude|纬度")


class Points(Printable):
    """Planar locations with optional weights, observed in a window.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        Planar coordinates; for degrees see `from_lonlat`. Alone, `x` may be an (n, 2) array or
        a GeoDataFrame of points, whose CRS is kept, or projected to metres if it is in degrees.
    weights : array_like of shape (n,), optional
        Zero or more. With a GeoDataFrame, also the name of a column.
    window : optional
        (xmin, ymin, xmax, ymax), a shapely polygon, a GeoDataFrame, or the path of a GeoJSON,
        GeoPackage or shapefile. By default the bounding box of the points.
    marks : array_like of shape (n,) or DataFrame, optional
        Each point's type or value. With a GeoDataFrame, also the name of a column.
    crs : optional
        The CRS of x and y, for export and for aligning a window that has its own.
    planar : bool
        x and y are a plane's, though they have no CRS and may look like longitude and latitude.

    Attributes
    ----------
    x, y, weights : ndarray
        Of the points in the window. `weights` is None if none were given.
    marks : Categorical, ndarray, DataFrame or None
        Of the points in the window. No method uses them unasked.
    window : Window
    crs : pyproj.CRS or None
    projection : Projection or None
        What turned degrees into x and y.
    outside : DataFrame
        The points that the window leaves out, indexed by their position in the input.

    Notes
    -----
    The window's boundary counts as inside, and several polygons count as their union. A side of the
    bounding box with no length takes the length of the other, or 1. A window file in metres that
    states no CRS is taken to be in the points'. A rectangle in degrees selects the points and
    becomes the rectangle that holds it; across the date line, let it run past 180.

    A projected CRS keeps its unit. If its scale is over 2% off, as Web Mercator's mostly is, there
    is a warning and maps show its own units, so convert such points to degrees first. Coordinates
    near their own origin, or with at most one decimal, count as planar unless their columns are
    named as longitude and latitude.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.Points([1, 2, 3], [1, 3, 2], window=(0, 0, 4, 4))
    3 points in the rectangle [0, 4] × [0, 4]
    """

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    window: Window
    window_given: bool
    marks: Any = None
    planar: bool = False
    named_as_degrees: bool = False
    crs: pyproj.CRS | None
    projection: Projection | None

    def __init__(
        self,
        x: Any,
        y: Any = None,
        weights: Any = None,
        window: Any = None,
        *,
        marks: Any = None,
        crs: Any = None,
        planar: bool = False,
    ) -> None:
        vars(self).update(window_given=window is not None, planar=bool(planar))
        vars(self)["named_as_degrees"] = _named_as_degrees(x, y)
        if y is None:
            if isinstance(weights, str) and weights in getattr(x, "columns", ()):
                weights = x[weights]
            if isinstance(marks, str) and marks in getattr(x, "columns", ()):
                marks = x[marks]
            crs = crs or getattr(x, "crs", None)
            x, y = _coordinates(x)
        crs = None if crs is None else to_crs(crs)
        if crs is not None and crs.is_geographic:
            self._from_degrees(x, y, weights, window, crs, None)
        else:
            self._from_plane(x, y, weights, window, crs)
        self._finish(marks)

    def _from_plane(self, x: Any, y: Any, weights: Any, window: Any, crs: Any) -> None:
        x, y = locations(x, y)
        if window is None:
            window = Window.around(x, y)
        elif is_box(window):
            window = Window.rectangle(window)
        elif not isinstance(window, Window):
            shapes, its_crs = shapes_of(window, crs)
            if crs is None and its_crs is not None and its_crs.is_geographic:
                raise InputError(
                    "window is in longitude and latitude but the points have no CRS: "
                    "use Points.from_lonlat, or give crs= for projected points"
                )
            crs = crs or its_crs
            window = Window.from_shapes(reprojected(shapes, its_crs, crs))
        self._keep(x, y, weights, window, window.contains(x, y), crs, None)
        if not is_true_to_scale(crs, *window.centre):
            warn(
                f"lengths in {crs.name} are not the ground's here, so bandwidths and intensities "
                "are in its own units. For true metres, give the points in longitude and latitude"
            )

    @classmethod
    def from_lonlat(
        cls,
        lon: Any,
        lat: Any,
        weights: Any = None,
        window: Any = None,
        *,
        marks: Any = None,
        crs: Any = "EPSG:4326",
        projection: Projection | None = None,
    ) -> Points:
        """Points from degrees, projected to metres about their centre.

        Parameters
        ----------
        lon, lat : array_like of shape (n,)
        weights, marks : array_like of shape (n,), optional
        window : optional
            As for `Points`, in degrees unless it has its own CRS. The `window` of other points
            is in metres, and goes with their `projection`.
        crs : optional
            The geographic CRS of the degrees. Exports keep its datum.
        projection : Projection, optional
            That of other points, to put both in one plane.

        Notes
        -----
        The projection is Lambert's azimuthal equal-area, about the centre of the window or of the
        points. Distances are within 0.01% up to 180 km from the centre and 0.1% up to 570 km, and a
        warning comes at 1%. Patterns with the same window in degrees share a plane.

        Examples
        --------
        >>> import pykit as pk
        >>> points = pk.Points.from_lonlat([121.40, 121.41], [31.20, 31.21])
        >>> [round(side) for side in points.window.sides]
        [953, 1109]
        """
        if not (crs := to_crs(crs)).is_geographic:
            raise InputError(f"crs must be geographic, got {crs.name}; use Points(x, y, crs=...)")
        points = cls.__new__(cls)
        vars(points)["window_given"] = window is not None
        points._from_degrees(lon, lat, weights, window, crs, projection)
        points._finish(marks)
        return points

    def _from_degrees(
        self, lon: Any, lat: Any, weights: Any, window: Any, datum: Any, plane: Projection | None
    ) -> None:
        if not math.isclose(datum.axis_info[0].unit_conversion_factor, math.radians(1)):
            raise InputError(f"crs must be in degrees or projected, but {datum.name} is neither")
        lon, lat = degrees(lon, lat)
        region = None
        if is_box(window):
            region = Window.rectangle(window)
        elif isinstance(window, Window):
            if plane is None:
                raise InputError("a window in metres needs the projection= that it belongs to")
        elif window is not None:
            region = Window.from_shapes(reprojected(*shapes_of(window), datum))
        if region is None:
            plane = plane or Projection.around(lon, lat, datum)
            x, y = plane.to_metres(lon, lat)
            window = window or Window.around(x, y)
            inside = window.contains(x, y)
        else:
            if not can_be_degrees(*region.bounds):
                raise InputError(f"window must be in degrees or carry a CRS, got the {region}")
            west, east = region.bounds[::2]
            # 181° and −179° are one meridian.
            inside = region.contains(lon + 360 * (lon < west) - 360 * (lon > east), lat)
            if not inside.any() and region.contains(lat, lon).any():
                raise InputError("lon and lat look swapped: only then are points in the window")
            # Centred on the window, so that all patterns in it share one plane.
            plane = plane or Projection.around(region.bounds[::2], region.bounds[1::2], datum)
            x, y = plane.to_metres(lon, lat)
            window = in_metres(region, plane)
        self._keep(x, y, weights, window, inside, plane.crs, plane)
        farthest = float(np.abs(window.bounds).max())
        if (error := plane.distortion(farthest)) > _NOTABLE_DISTORTION:
            warn(
                f"the window reaches {farthest / 1000:,.0f} km from its centre, where distances "
                f"are off by {error:.0%} or more. If those points are strays, give a window"
            )

    def _keep(
        self,
        x: np.ndarray,
        y: np.ndarray,
        weights: Any,
        window: Window,
        inside: np.ndarray | None,
        crs: pyproj.CRS | None,
        projection: Projection | None,
    ) -> None:
        given = {"x": x, "y": y, "weights": case_weights(weights, len(x))}
        left_out = np.empty(0, np.intp) if inside is None else np.flatnonzero(~inside)
        kept = {
            name: None if v is None else read_only(v[inside] if len(left_out) else v.copy())
            for name, v in given.items()
        }
        rest = {name: v[left_out] for name, v in given.items() if v is not None}
        vars(self).update(
            kept, window=window, crs=crs, projection=projection, _outside=(rest, left_out)
        )

    def _finish(self, marks: Any) -> None:
        left_out = vars(self)["_outside"][1]
        if marks is not None:
            given = np.arange(len(self) + len(left_out))
            vars(self)["marks"] = marks_at(as_marks(marks, len(given)), np.delete(given, left_out))
        if count := len(left_out):
            warn(
                f"{count:,} of {count + len(self):,} points lie outside the window and are left "
                "out; see .outside"
            )

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Points cannot be changed; make new ones")

    def __len__(self) -> int:
        return len(self.x)

    @property
    def outside(self) -> pd.DataFrame:
        return pd.DataFrame(*vars(self)["_outside"])

    @property
    def total(self) -> float:
        """The number of points, or the sum of their weights."""
        return float(len(self) if self.weights is None else self.weights.sum())

    def with_locations(
        self, x: np.ndarray, y: np.ndarray, weights: Any = None, window: Window | None = None
    ) -> Points:
        """Other points in the same plane, which must lie in this window or the one given."""
        points = Points.__new__(Points)
        vars(points).update(vars(self), marks=None)
        points._keep(x, y, weights, window or self.window, None, self.crs, self.projection)
        return points

    def with_marks(self, marks: Any) -> Points:
        """The same points with these marks, or with None unmarked."""
        points = Points.__new__(Points)
        vars(points).update(vars(self), marks=as_marks(marks, len(self)))
        return points

    def with_weights(self, weights: Any) -> Points:
        return self.with_locations(self.x, self.y, weights).with_marks(self.marks)

    def select(self, rows: Any, window: Window | None = None) -> Points:
        """The points at these positions, or where a mask is true."""
        rows = np.atleast_1d(np.arange(len(self))[np.asarray(rows, None if np.size(rows) else int)])
        weights = None if self.weights is None else self.weights[rows]
        chosen = self.with_locations(self.x[rows], self.y[rows], weights, window)
        return chosen.with_marks(marks_at(self.marks, rows))

    def within(self, window: Any) -> Points:
        """The points in another window, which is in the plane of x and y unless it has a CRS."""
        if is_box(window):
            window = Window.rectangle(window)
        elif not isinstance(window, Window):
            window = Window.from_shapes(reprojected(*shapes_of(window, self.crs), self.crs))
        inside, plane = window.contains(self.x, self.y), self.projection
        is_suspect = not inside.any() and can_be_degrees(*window.bounds)
        if is_suspect and plane and window.contains(*plane.to_lonlat(self.x, self.y)).any():
            raise InputError(
                "window looks like degrees, but the points are now in metres: give it as a "
                "GeoDataFrame or a file with its CRS, or as the window of Points.from_lonlat"
            )
        if window.unit == Unit():
            window = replace(window, unit=self.window.unit)
        return self.select(inside, window)

    def split(self, by: Any = None) -> dict[Any, Points]:
        """A pattern for each type of mark, unmarked; or for each value of `by`, with its marks."""
        if isinstance(by, str) and by in getattr(self.marks, "columns", ()):
            return self.with_marks(self.marks.drop(columns=by)).split(self.marks[by])
        types = types_of(self.marks if by is None else as_marks(by, len(self)), "split")
        whole = self.with_marks(None) if by is None else self
        return {name: whole.select(types.codes == at) for at, name in enumerate(types.categories)}

    def rescaled(self, factor: float | None = None, unit: Any = None) -> Points:
        """Measured in a unit `factor` times as long: 1000 turns metres into kilometres."""
        if self.crs is not None:
            raise InputError("points with a CRS keep its unit, which their maps and exports need")
        window = self.window.rescaled(factor, unit)
        scale = 1 / (factor or 1 / self.window.unit.multiplier)
        moved = self.with_locations(self.x * scale, self.y * scale, self.weights, window)
        return moved.with_marks(self.marks)

    @property
    def intensity(self) -> Any:
        """Points per unit area: a Series by type if the marks are categorical."""
        if not isinstance(self.marks, pd.Categorical):
            return self.total / self.window.area
        return pd.Series({name: part.intensity for name, part in self.split().items()})

    def pairs_within(self, reach: float) -> float:
        """About how many ordered pairs are this close, judged from a sample."""
        if (size := min(len(self), _SAMPLE)) < 2:
            return 0.0
        rows = np.random.default_rng(0).choice(len(self), size, replace=False)
        x, y = self.x[rows], self.y[rows]
        near = np.count_nonzero((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 <= reach**2) - size
        return near / (size * (size - 1)) * len(self) ** 2

    def place(self) -> dict[str, Any]:
        """The fields that a `Surface` takes over from its points."""
        return {"window": self.window, "crs": self.crs, "projection": self.projection}

    def for_r(self, frame: Any = None) -> dict[str, Any]:
        """The argument of `as_pattern` in r_scripts/spatial/patterns.R."""
        return {"x": self.x, "y": self.y, "weights": self.weights, **self.window.for_r(frame)}

    def headline(self) -> str:
        words = f"{len(self):,} point{'' if len(self) == 1 else 's'}"
        if self.weights is not None:
            words += f" of total weight {self.total:,.6g}"
        words += f" in the {self.window}"
        if self.crs is not None:
            words += f" ({self.crs.name})"
        return f"{words}; {len(self.outside):,} outside" if len(self.outside) else words

    def summary(self) -> pd.DataFrame | None:
        if not are_types(self.marks):
            return None
        counts = pd.Series(pd.Categorical(self.marks)).value_counts(sort=False)
        return pd.DataFrame({"type": counts.index, "points": counts.to_numpy()})

    def to_frame(self) -> pd.DataFrame:
        """x, y and any weights and marks, indexed by position in the input."""
        rows = np.delete(np.arange(len(self) + len(self.outside)), self.outside.index)
        table = pd.DataFrame({name: getattr(self, name) for name in self.outside})
        if isinstance(self.marks, pd.DataFrame):
            table = pd.concat([table, self.marks], axis=1)
        elif self.marks is not None:
            table["marks"] = self.marks
        return table.set_axis(rows)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the window, its points coloured by their marks and, in red, any that lie outside."""
        from pykit.spatial.geometry.figures import ACCENT, dots, marked_dots, window_axes

        with window_axes(ax, self.window, self.crs) as (axes, _):
            marked_dots(axes, self.x, self.y, self.marks)
            title = f"{len(self):,} points"
            if len(outside := self.outside):
                dots(axes, outside["x"], outside["y"], len(self), color=ACCENT)
                title += f", and {len(outside):,} outside the window in red"
            axes.set_title(title)
        return axes


def locations(x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    x, y = floats("x", x), floats("y", y)
    if len(x) != len(y):
        raise InputError(f"x and y must be equally long, got {len(x)} and {len(y)}")
    return x, y


def _named_as_degrees(x: Any, y: Any) -> bool:
    names = getattr(x, "columns", None)
    text = " ".join(map(str, [getattr(v, "name", "") for v in (x, y)] if names is None else names))
    return all(re.search(f"(?<![a-z])({words})(?![a-z])", text.lower()) for words in _DEGREE_WORDS)


def _coordinates(source: Any) -> tuple[np.ndarray, np.ndarray]:
    if hasattr(source, "geometry") and hasattr(source, "crs"):
        shapes = np.asarray(source.geometry, dtype=object)
        if (bad := (shapely.get_type_id(shapes) != 0) | shapely.is_empty(shapes)).any():
            raise InputError(
                f"geometry must hold single points, but {bad.sum():,} row(s) do not, "
                f"the first being row {bad.argmax()}"
            )
        return shapely.get_x(shapes), shapely.get_y(shapes)
    xy = floats("x", source, ndim=None)
    if xy.ndim != 2 or xy.shape[1] != 2:
        raise InputError(f"without y, x must have two columns, got shape {xy.shape}")
    return xy[:, 0], xy[:, 1]
