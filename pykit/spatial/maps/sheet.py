"""What a graded map shows, worked out once for matplotlib, spatstat and plotly alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely

from pykit.core.errors import InputError
from pykit.core.pretty import pretty
from pykit.io.geometry import read_geometry
from pykit.spatial.geometry.grid import Bounds, Grid
from pykit.spatial.geometry.projection import Projection, is_true_to_scale
from pykit.spatial.geometry.window import Unit, Window
from pykit.spatial.maps.levels.classes import Grading, format_numbers
from pykit.spatial.maps.levels.grade import grading_for
from pykit.spatial.maps.palettes import level_colours
from pykit.spatial.maps.regions import Regions, in_plane

_MOST_NAMES = 25
_LEGEND_ROWS = 24
_LONGEST_SHAPE = 3  # of a density whose two axes may be in unlike units


class Axis(NamedTuple):
    title: str
    at: np.ndarray
    labels: list[str]


class AreaUnit(NamedTuple):
    """The unit in which areas are shown, and how many of the plane's square units it holds."""

    name: str
    size: float

    @classmethod
    def of(cls, crs: Any, unit: Unit | None = None) -> AreaUnit:
        if crs is None and unit and unit != Unit() and unit.multiplier == 1:
            return cls(f"square {unit.singular}", 1.0)
        if crs is None:
            return cls("unit area", 1.0)
        return cls("km²", (1000 / crs.axis_info[0].unit_conversion_factor) ** 2)


@dataclass(frozen=True, eq=False)
class Layer:
    """Values for the cells of `grid`, in a `window`, or else for `shapes`, which may have names."""

    values: np.ndarray
    name: str
    per_area: bool
    weighted: bool
    crs: Any
    projection: Projection | None
    grid: Grid | None = None
    window: Window | None = None
    shapes: Any = ()
    names: Sequence[str] = ()

    @property
    def bounds(self) -> Bounds:
        if self.grid:
            return self.grid.bounds
        xmin, ymin, xmax, ymax = shapely.total_bounds(self.shapes).tolist()
        margin = 0.02 * max(xmax - xmin, ymax - ymin)
        return xmin - margin, ymin - margin, xmax + margin, ymax + margin

    @property
    def unit(self) -> Unit:
        """The unit of length that the window names, for a plane with no CRS."""
        return self.window.unit if self.window and self.crs is None else Unit()

    @property
    def ground_crs(self) -> Any:
        """The CRS, unless its metres are not the ground's and so must not be shown as km."""
        centre = np.reshape(self.bounds, (2, 2)).mean(axis=0)
        return self.crs if self.projection or is_true_to_scale(self.crs, *centre) else None


@dataclass(frozen=True, eq=False)
class MapSheet:
    """A layer with a grading, and the words and lines around them.

    The legend shows values times `scale`, in `units`. `view` is the part to show, if not all.
    """

    source: Layer
    grading: Grading
    colours: list[str]
    title: str
    units: str
    scale: float
    outlines: np.ndarray
    view: Bounds | None = None

    @classmethod
    def of(
        cls,
        source: Any,
        grading: Grading,
        palette: str,
        title: str | None,
        units: str | None,
        outlines: Any,
    ) -> MapSheet:
        """`source` is a Layer, or has a ``layer()``."""
        source, scale = source if isinstance(source, Layer) else source.layer(), 1.0
        if units is None:
            units = source.name
            if source.per_area and units != "value":  # R's images do not say what they hold
                counted = "weight" if source.weighted else "points"
                area, scale = AreaUnit.of(source.ground_crs, source.unit)
                units = f"{counted if units == 'intensity' else units} per {area}"
        shapes = []
        if isinstance(outlines, Regions):
            shapes = list(outlines.shapes)
        elif outlines is not None:
            shapes = list(in_plane(read_geometry(outlines), source))
        if source.window and not source.window.is_rectangle:
            shapes.append(source.window.geometry)
        colours = level_colours(palette, grading.classes)
        title = "" if title is None else str(title)
        return cls(source, grading, colours, title, str(units), scale, np.array(shapes, object))

    @property
    def levels(self) -> np.ndarray:
        return self.grading.level(self.source.values)

    @property
    def labels(self) -> list[str]:
        return self.grading.labels(self.scale)

    @property
    def legend(self) -> list[tuple[str, str]]:
        """A colour and words for each level, or for an even choice of very many."""
        shown = np.unique(np.linspace(0, self.grading.classes - 1, _LEGEND_ROWS).round())
        labels = self.labels
        return [(self.colours[i], f"{i + 1}:  {labels[i]}") for i in shown.astype(int)]

    @property
    def bounds(self) -> Bounds:
        return self.view or self.source.bounds

    @property
    def tallness(self) -> float:
        xmin, ymin, xmax, ymax = self.bounds
        return (ymax - ymin) / (xmax - xmin)

    @property
    def to_scale(self) -> bool:
        """False only for a density of two variables that are plainly not a place's."""
        maybe_variables = self.source.crs is None and self.source.name == "probability"
        return not maybe_variables or 1 / _LONGEST_SHAPE < self.tallness < _LONGEST_SHAPE

    @property
    def inches(self) -> tuple[float, float]:
        """The size of the whole figure."""
        tallness = self.tallness if self.to_scale else 0.85
        least = 1.2 + 0.235 * len(self.legend)
        return 2.9 + min(max(6.2 / tallness, 2.5), 6), max(1.1 + min(6 * tallness, 6.2), least)

    @property
    def scale_bar(self) -> tuple[float, str] | None:
        """A round length of about a fifth of the map's width, and its label."""
        if not self.to_scale:
            return None
        crs, (xmin, _, xmax, _) = self.source.ground_crs, self.bounds
        unit = self.source.unit
        metres = unit.multiplier if crs is None else crs.axis_info[0].unit_conversion_factor
        longest = (xmax - xmin) * metres / 4
        power = 10.0 ** math.floor(math.log10(longest))
        length = power * max(step for step in (1, 2, 5) if step == 1 or step * power <= longest)
        if crs is None:
            return length / metres, f"{length:,g} {unit.singular if length == 1 else unit.plural}"
        return length / metres, f"{length / 1000:,g} km" if length >= 1000 else f"{length:g} m"

    @property
    def axes(self) -> tuple[Axis, Axis]:
        """Ticks along the bottom and left edges: in degrees if the points came so."""
        xmin, ymin, xmax, ymax = self.bounds
        x, y = np.linspace(xmin, xmax, 65), np.linspace(ymin, ymax, 65)
        across = int(np.clip(5 / self.tallness if self.to_scale else 5, 2, 5))
        if (projection := self.source.projection) is not None:
            lon = projection.to_lonlat(x, np.full_like(x, ymin))[0]
            lat = projection.to_lonlat(np.full_like(y, xmin), y)[1]
            if np.isfinite([lon, lat]).all() and (np.diff(lat) > 0).all():
                lon = np.unwrap(lon, period=360)
                return _axis("longitude", x, lon, across), _axis("latitude", y, lat, 5)
        unit = self.source.unit.on_axis(self.source.crs)
        return _axis(f"x{unit}", x, x, across), _axis(f"y{unit}", y, y, 5)

    @property
    def names(self) -> list[tuple[float, float, str]]:
        """Where to write the names of a few districts, leaving out those that would collide."""
        source = self.source
        if not 0 < len(source.names) <= _MOST_NAMES:
            return []
        letter = (self.bounds[2] - self.bounds[0]) / (self.inches[0] - 2.9) / 9
        placed = []
        boxes: list[shapely.Geometry] = []
        for index in np.argsort(-shapely.area(source.shapes)):
            parts = shapely.get_parts(source.shapes[index])
            x, y = shapely.maximum_inscribed_circle(parts[shapely.area(parts).argmax()]).coords[0]
            name = source.names[index]
            half = letter * sum(0.3 if sign.isascii() else 0.5 for sign in name)
            box = shapely.box(x - half, y - 0.6 * letter, x + half, y + 0.6 * letter)
            if not any(map(box.intersects, boxes)):
                boxes.append(box)
                placed.append((x, y, name))
        return placed


def graded_sheets(
    layers: Sequence[Layer],
    grading: Grading | None = None,
    *,
    classes: int | None = None,
    style: str | None = None,
    palette: str = "purple",
    title: Any = None,
    units: str | None = None,
    outlines: Any = None,
    engine: str = "native",
) -> list[MapSheet]:
    """A sheet for each layer, with one grading of all their values. A list gives each a title."""
    pooled = (
        np.concatenate([layer.values.ravel() for layer in layers])
        if layers[1:]
        else layers[0].values
    )
    grading = grading_for(pooled, grading, classes, style, engine)
    titles = title if isinstance(title, list) else [title] * len(layers)
    sheets = [
        MapSheet.of(layer, grading, palette, heading, units, outlines)
        for layer, heading in zip(layers, titles, strict=True)
    ]
    if len(kinds := dict.fromkeys((sheet.units, sheet.scale) for sheet in sheets)) > 1:
        raise InputError(f"panels must be in one unit, got {' and '.join(u for u, _ in kinds)}")
    return sheets


def rings_of(shapes: Any) -> list[np.ndarray]:
    """Every boundary's vertices, closed: anticlockwise, but holes clockwise."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shapes)))
    return [shapely.get_coordinates(ring) for ring in rings]


def broken_line(shapes: Any) -> np.ndarray:
    """The boundaries as one line of shape (n, 2), with a row of NaN where the pen lifts."""
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap, *(part for ring in rings_of(shapes) for part in (ring, gap))])[1:]


def _axis(title: str, positions: np.ndarray, values: np.ndarray, steps: int) -> Axis:
    low, high = values.min(), values.max()
    for tried in range(steps, steps + 5):  # one tick alone would give no scale
        ticks = pretty(low, high, tried)
        if len(ticks := ticks[(ticks >= low) & (ticks <= high)]) > 1:
            break
    shown = np.where(np.abs(ticks) > 180, (ticks + 180) % 360 - 180, ticks)
    labels = format_numbers(shown if title == "longitude" else ticks, digits=10)
    return Axis(title, np.interp(ticks, values, positions), labels)
