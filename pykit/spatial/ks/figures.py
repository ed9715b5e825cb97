"""Pictures of a bandwidth matrix and of probability contours."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from pykit.report.figures import drawing
from pykit.spatial.ks.binning import square_root
from pykit.spatial.maps.palettes import LINE, level_colours
from pykit.spatial.maps.surface import Surface

_MOST_DOTS = 5_000


def draw_kernel(ax: Axes | None, centred: np.ndarray, H: np.ndarray) -> Axes:
    angles = np.linspace(0, 2 * np.pi, 121)
    outline = square_root(H) @ [np.cos(angles), np.sin(angles)]
    with drawing(ax, 6.5, 5.2) as axes:
        _scatter(axes, centred)
        for sigmas, colour in zip((1, 2), level_colours("orange", 4), strict=False):
            axes.plot(*(sigmas * outline), color=colour, label=f"kernel at {sigmas} sigma")
        axes.set(xlabel="x from its mean", ylabel="y from its mean")
        axes.legend()
    return axes


def draw_contours(
    ax: Axes | None, density: Surface, xy: np.ndarray, heights: dict[float, float]
) -> Axes:
    """`heights` rise, each under its percentage of the points."""
    colours = level_colours("purple", len(heights) + 1)[-2::-1]
    with drawing(ax, 6.5, 5.2) as axes:
        _scatter(axes, xy)
        for (percent, height), colour in zip(heights.items(), colours, strict=True):
            axes.contour(
                density.x, density.y, density.values, [height], colors=colour, linewidths=2
            )
            axes.plot([], [], color=colour, linewidth=2, label=f"{percent:g}% of the points")
        axes.set(xlabel="x", ylabel="y", aspect="auto" if density.crs is None else "equal")
        axes.legend()
    return axes


def _scatter(axes: Axes, xy: np.ndarray) -> None:
    shown = xy[:: -(-len(xy) // _MOST_DOTS)]
    axes.scatter(shown[:, 0], shown[:, 1], s=5, color=LINE, alpha=0.4, linewidths=0)
    if len(shown) < len(xy):
        axes.set_title(f"{len(shown):,} of {len(xy):,} points shown", loc="right", size=9)
