"""Surfaces as spatstat's pixel images."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.spatial.patterns import window_of
from pykit.base.tables.cutting import cut
from pykit.parity.pairs.registry import Estimated
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface
from pykit.spatial.models.covariates import pixels_near
from pykit.spatial.neighbours.rasters import to_nearest


def pixel_values(surface: Surface) -> np.ndarray:
    """The values that are not missing, column by column."""
    values = surface.values.ravel(order="F")
    return values[~np.isnan(values)]


def pixel_table(surface: Surface) -> pd.DataFrame:
    """x, y and value of each pixel that has one, column by column."""
    column, row = np.nonzero(~np.isnan(surface.values.T))
    values = surface.values[row, column]
    return pd.DataFrame({"x": surface.x[column], "y": surface.y[row], "value": values})


def pixels_at(surface: Surface, points: Points, *, drop: bool = True) -> np.ndarray:
    """The value of each point's pixel. With `drop`, points that have none are left out."""
    values = surface.lookup(points.x, points.y)
    return values[~np.isnan(values)] if drop else values


def as_image(source: Any, window: Any = None, *, shape: Any = None) -> Surface:
    """A surface from a function of x and y, or from one number, over a window."""
    if isinstance(source, Surface) and window is None and shape is None:
        return source
    return Surface.of(source, window_of(source if window is None else window), shape=shape)


def function_of(surface: Surface) -> Callable[..., Any]:
    """A function of x and y, or of a pattern, which leaves out locations outside the window."""

    def at(x: Any, y: Any = None, drop: bool = True) -> Any:
        x, y = (x.x, x.y) if y is None else np.broadcast_arrays(np.ravel(x), np.ravel(y))
        inside = surface.window.contains(x, y)
        values = np.where(inside, surface.at(x, y), np.nan)
        return values[inside] if drop else values

    return at


@dataclass(frozen=True, eq=False, repr=False)
class Bands(Estimated):
    """A surface cut at `breaks`, for `pykit.band_test`; as a function of x and y, a factor.

    Pixels in no band have no value.
    """

    surface: Surface
    breaks: np.ndarray
    labels: list[str]

    def __call__(self, x: np.ndarray, y: np.ndarray) -> pd.Categorical:
        values = pixels_near(self.surface, x, y)
        codes = np.where(np.isnan(values), -1, np.searchsorted(self.breaks[1:-1], values))
        return pd.Categorical.from_codes(codes, pd.Index(self.labels))

    def estimates(self) -> dict[str, Any]:
        numbers = 1 + np.searchsorted(self.breaks[1:-1], self.surface.values)
        return {"bands": self.surface.with_values(numbers).values}

    def __repr__(self) -> str:
        return f"{len(self.breaks) - 1} bands of a surface, cut at {self.breaks}"


def cut_image(
    surface: Surface, breaks: Any, *, labels: Any = None, include_lowest: bool = False
) -> Bands:
    """The bands between these limits, each of which holds its upper one."""
    breaks, values = np.sort(np.asarray(breaks, float)), surface.values
    kept = ((values >= breaks[0]) if include_lowest else (values > breaks[0])) & (
        values <= breaks[-1]
    )
    names = pd.Categorical(cut(breaks, breaks, labels=labels, include_lowest=include_lowest))
    return Bands(
        surface.with_values(np.where(kept, values, np.nan)), breaks, list(names.categories)
    )


class Tiles(dict[str, Any], Estimated):
    """Windows by name, for `pykit.district_test` or as a factor in `pykit.poisson_model`."""

    def estimates(self) -> dict[str, Any]:
        return {"areas": [tile.area for tile in self.values()]}


def tiles_of(windows: Any) -> Tiles:
    """A tessellation from windows; those without names are numbered."""
    if isinstance(windows, Mapping):
        return Tiles(windows)
    return Tiles({f"Tile {at}": window for at, window in enumerate(windows, 1)})


def distance_function(points: Points) -> Callable[..., np.ndarray]:
    """A function of x and y, or of a pattern: the distance to the nearest of these points."""

    def at(x: Any, y: Any = None) -> np.ndarray:
        x, y = (x.x, x.y) if y is None else np.broadcast_arrays(np.ravel(x), np.ravel(y))
        return to_nearest(points, np.array([x, y], float))

    return at
