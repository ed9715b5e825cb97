"""Edge correction: how much of the kernel about a location lies in the window."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.core.arguments import one_of, whole
from pykit.core.errors import InputError
from pykit.core.threads import run_split
from pykit.spatial.geometry.grid import DEFAULT_SHAPE, Grid, pair
from pykit.spatial.geometry.window import Window
from pykit.spatial.smoothing.binning import raster_share, read_pixels
from pykit.spatial.smoothing.edges_kernels import share_in_polygon
from pykit.spatial.smoothing.smoother import Smoother

EDGES = ("none", "uniform", "diggle")


@dataclass(frozen=True)
class Edge:
    """An edge mode, and the shape of spatstat's raster if the share is to be read from that."""

    mode: str
    raster: tuple[int, int] | None = None

    @classmethod
    def of(cls, edge: Any, edge_raster: Any) -> Edge:
        one_of("edge", edge, EDGES)
        if edge_raster is None or edge_raster is False or edge == "none":
            return cls(edge)
        sides = pair("edge_raster", DEFAULT_SHAPE if edge_raster is True else edge_raster)
        rows, columns = (whole("edge_raster", side, minimum=2) for side in sides)
        return cls(edge, (rows, columns))

    def beyond_r(self, window: Window, smoother: Smoother) -> str | None:
        """Why spatstat cannot give this correction of an exact sum, if it cannot."""
        if self.mode == "none" or self.raster or _has_closed_form(window, smoother):
            return None
        return (
            "spatstat reads this edge correction from a coarse raster; "
            'to compare with R, ask for that with edge_raster=True or method="binned"'
        )

    def share(self, window: Window, smoother: Smoother, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The share of the kernel about each location that lies in the window."""
        if self.raster and not _has_closed_form(window, smoother):
            return _from_raster(window, smoother, Grid.over(window.bounds, shape=self.raster), x, y)
        if window.is_rectangle and smoother.is_separable:
            xmin, ymin, xmax, ymax = window.bounds
            return _between(xmin, xmax, x, smoother.sx) * _between(ymin, ymax, y, smoother.sy)
        return _integrated(window, smoother, x, y)

    def settings(self) -> dict[str, Any]:
        return {"edge": self.mode, "edge_raster": self.raster}


def _has_closed_form(window: Window, smoother: Smoother) -> bool:
    """Whether spatstat does without its raster."""
    return window.is_rectangle and smoother.is_gaussian and smoother.is_isotropic


def _between(low: float, high: float, centre: np.ndarray, sigma: float) -> np.ndarray:
    from scipy.special import erf

    scale = sigma * np.sqrt(2)
    return (erf((high - centre) / scale) + erf((centre - low) / scale)) / 2


def _integrated(window: Window, smoother: Smoother, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    def in_reaches(across: np.ndarray, up: np.ndarray) -> list[np.ndarray]:
        west, south = window.bounds[:2]
        return [axis / smoother.reach for axis in smoother.rounded(across - west, up - south)]

    x0, y0, x1, y1 = *in_reaches(*window.edges.T[:2]), *in_reaches(*window.edges.T[2:])
    edges = np.column_stack([x0, y0, x1, y1, np.hypot(x1 - x0, y1 - y0).clip(1e-300)])
    ring_ends = np.cumsum([len(ring) - 1 for ring in window.rings])
    out = np.empty(len(x))
    arguments = *in_reaches(x, y), edges, ring_ends, smoother.power, out
    run_split(share_in_polygon, len(x), *arguments, grain=1 + 20_000 // len(edges))
    return out


def _from_raster(
    window: Window, smoother: Smoother, grid: Grid, x: np.ndarray, y: np.ndarray
) -> np.ndarray:
    mask = window.raster(grid)
    if not mask.any():
        raise InputError("edge_raster is too coarse: no pixel has its centre in the window")
    share = read_pixels(raster_share(mask, smoother, grid), window.bounds, x, y)
    # A narrow kernel on a pixel outside the mask misses it, and spatstat divides by noise.
    if (missed := share == 0).any():
        share[missed] = _integrated(window, smoother, x[missed], y[missed])
    return share
