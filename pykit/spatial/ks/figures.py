"""Pictures of a bandwidth matrix and of probability contours."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pykit.report.figures import new_figure
from pykit.spatial.ks.binning import square_root
from pykit.spatial.maps.palettes import LINE, level_colours

if TYPE_CHECKING:
    from pykit.spatial.ks.density import KsDensity

_MOST_DOTS = 5_000


def draw_kernel(centred: np.ndarray, H: np.ndarray) -> Figure:
    figure, axes = _scatter(centred)
    angles = np.linspace(0, 2 * np.pi, 121)
    outline = square_root(H) @ [np.cos(angles), np.sin(angles)]
    for sigmas, colour in zip((1, 2), level_colours("orange", 4), strict=False):
        axes.plot(*(sigmas * outline), color=colour, label=f"kernel at {sigmas} sigma")
    axes.set(xlabel="x from its mean", ylabel="y from its mean")
    axes.legend()
    return figure


def draw_contours(density: KsDensity, percents: np.ndarray) -> Figure:
    """`percents` descend, so that their heights rise."""
    figure, axes = _scatter(density.estimate.xy)
    heights = density.contour_levels(percents)
    colours = level_colours("purple", len(percents) + 1)[-2::-1]
    for percent, height, colour in zip(percents, heights, colours, strict=True):
        axes.contour(density.x, density.y, density.values, [height], colors=colour, linewidths=2)
        axes.plot([], [], color=colour, linewidth=2, label=f"{percent:g}% of the points")
    axes.set(xlabel="x", ylabel="y", aspect="auto" if density.crs is None else "equal")
    axes.legend()
    return figure


def _scatter(xy: np.ndarray) -> tuple[Figure, Axes]:
    figure = new_figure(6.5, 5.2)
    axes = figure.subplots()
    shown = xy[:: -(-len(xy) // _MOST_DOTS)]
    axes.scatter(shown[:, 0], shown[:, 1], s=5, color=LINE, alpha=0.4, linewidths=0)
    if len(shown) < len(xy):
        axes.set_title(f"{len(shown):,} of {len(xy):,} points shown", loc="right", size=9)
    return figure, axes
