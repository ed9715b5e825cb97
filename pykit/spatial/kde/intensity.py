"""The results of `kde`, `kde_at_points` and `kde_batch`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface
from pykit.spatial.smoothing.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Smoothed:
    """What a result tells about the estimate behind it."""

    estimate: Estimate

    @property
    def points(self) -> Points:
        return self.estimate.points

    @property
    def sigma(self) -> float | tuple[float, float]:
        """The kernel's standard deviation, or those along x and y."""
        return self.estimate.smoother.sigma

    @property
    def radius(self) -> float | None:
        """Where an isotropic compact kernel ends."""
        return self.estimate.smoother.radius


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Intensity(Surface, Smoothed):
    """A `Surface` of points per unit area. `at` gives the kernel sum at any location.

    Under ``method="binned"``, `at` interpolates between the pixels.
    """

    @property
    def mass_share(self) -> float:
        """The grid's `mass` as a share of the points' total weight."""
        return self.mass / self.points.total if self.points.total else float("nan")

    @property
    def weighted(self) -> bool:
        return self.points.weights is not None

    def _evaluate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        exact = self.settings["method"] == "exact"
        return self.estimate.at(x, y) if exact else super()._evaluate(x, y)

    def headline(self) -> str:
        lines = [super().headline(), f"{self.estimate}, {self.settings['method']}"]
        if self.points.total:
            lines.append(
                f"The grid holds {self.mass_share:.1%} of the mass of {self.points.total:,.7g}"
            )
        return "\n".join(lines)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PointIntensity(Result, Smoothed):
    """`values`, of shape (n,), is the intensity at each of the `points`."""

    values: np.ndarray

    def quantities(self) -> dict[str, Quantity]:
        return {"values": Quantity(self.values, "surface")}

    def headline(self) -> str:
        own = "each left out of its own sum" if self.settings["leave_one_out"] else "none left out"
        what = f"Intensity at {len(self.values):,} points, {own}"
        return f"{what} (engine {self.engine})\n{self.estimate}"

    def to_frame(self) -> pd.DataFrame:
        return self.points.to_frame().assign(value=self.values)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the points, coloured by their intensity."""
        from pykit.spatial.geometry.figures import dots, window_axes

        points, order = self.points, np.argsort(self.values)
        with window_axes(ax, points.window, points.crs) as (axes, _):
            drawn = dots(axes, points.x[order], points.y[order], len(order), c=self.values[order])
            axes.figure.colorbar(drawn, ax=axes, shrink=0.8, label="intensity")
            axes.set_title(f"{len(points):,} points")
        return axes


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class IntensityBatch(Result):
    """Several intensities on one grid; ``batch[i]`` is one of them as a surface.

    Attributes
    ----------
    values : ndarray of shape (patterns, rows, columns)
    at_values : tuple of ndarray
        For each pattern, the intensity at its own query locations.
    """

    values: np.ndarray
    at_values: tuple[np.ndarray, ...]
    grid: Grid
    estimates: tuple[Estimate, ...]

    def __len__(self) -> int:
        return len(self.estimates)

    def __getitem__(self, index: int) -> Intensity:
        estimate = self.estimates[index]
        return Intensity(
            engine=self.engine,
            versions=self.versions,
            settings=self.settings,
            values=self.values[index],
            grid=self.grid,
            estimate=estimate,
            **estimate.points.place(),
        )

    def quantities(self) -> dict[str, Quantity]:
        found = {"values": Quantity(self.values, "surface")}
        if (queried := np.concatenate(self.at_values)).size:
            found["at_values"] = Quantity(queried, "surface")
        return found

    def headline(self) -> str:
        rows, columns = self.grid.shape
        return (
            f"{len(self):,} intensities on {rows} × {columns} cells (engine {self.engine})\n"
            f"{self.estimates[0]}"
        )

    def summary(self) -> None:
        return None

    def to_frame(self) -> pd.DataFrame:
        frames = {index: self[index].to_frame() for index in range(len(self))}
        return pd.concat(frames, names=["pattern"]).reset_index(level=0).reset_index(drop=True)
