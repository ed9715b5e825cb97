"""Pictures of a matrix. As in R, its rows run along x and its columns up y."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.colors import BoundaryNorm, ListedColormap, Normalize

from pykit.base.graphics.histograms import pretty
from pykit.base.graphics.pages import plotting
from pykit.base.graphics.series import first, line_style, numbers, table_of
from pykit.base.styles.colors import coded, colors


def _grid(z: Any, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    heights = table_of(z)
    x, y = (
        np.linspace(0, 1, count) if given is None else numbers(given)
        for given, count in zip((x, y), heights.shape, strict=True)
    )
    return x, y, np.ma.masked_invalid(heights.T)


def _shades(color: Any, usual: str) -> Any:
    return usual if color is None else ListedColormap(colors(coded(color)))


def _edges(places: np.ndarray, cells: int) -> np.ndarray:
    if len(places) > cells:
        return places
    if cells == 1:
        return places + np.array([-1, 1]) * (0.432 * abs(places[0]) or 1.08)
    half = np.diff(places) / 2
    return np.r_[places[0] - half[0], places[:-1] + half, places[-1] + half[-1]]


def image(
    z: Any,
    x: Any = None,
    y: Any = None,
    *,
    color: Any = None,
    zlim: Any = None,
    breaks: Any = None,
    **options: Any,
) -> None:
    """A cell for each value, shaded by `color`. `x` and `y` are the cells' middles or edges."""
    x, y, heights = _grid(z, x, y)
    norm: Normalize = Normalize()
    if breaks is not None:
        norm = BoundaryNorm(np.nextafter(np.sort(numbers(breaks)), np.inf), len(breaks) - 1)
        heights = np.ma.masked_outside(heights, min(breaks), max(breaks))
    elif zlim is not None:
        norm, heights = Normalize(*numbers(zlim)), np.ma.masked_outside(heights, *numbers(zlim))
    with plotting(options) as ax:
        edges = _edges(x, heights.shape[1]), _edges(y, heights.shape[0])
        ax.pcolormesh(*edges, heights, cmap=_shades(color, "YlOrRd"), norm=norm)


def contour(
    z: Any,
    x: Any = None,
    y: Any = None,
    *,
    levels: Any = None,
    count: float | None = None,
    filled: bool = False,
    labelled: bool = True,
    color: Any = None,
    **options: Any,
) -> None:
    """Contours at `levels`, or at about `count` round ones."""
    x, y, heights = _grid(z, x, y)
    if levels is None:
        levels = pretty(heights.compressed(), count or (20 if filled else 10))
    levels = np.unique(numbers(levels))
    with plotting(options) as ax:
        if filled:
            bands = ax.contourf(
                x, y, heights, levels, cmap=_shades(color, "YlOrRd"), corner_mask=False
            )
            ax.figure.colorbar(bands)
            return
        line = line_style(**options)
        shades = colors(coded("black" if color is None else color))
        style = {
            "colors": shades,
            "linewidths": line["linewidth"],
            "linestyles": [line["linestyle"]],
        }
        found = ax.contour(x, y, heights, levels, corner_mask=False, **style)
        if labelled:
            ax.clabel(found, fontsize="x-small", inline=False, fmt="%g")


def persp(
    z: Any,
    x: Any = None,
    y: Any = None,
    *,
    theta: float = 0,
    phi: float = 15,
    color: Any = "white",
    edgecolor: Any = "black",
    zlabel: Any = "Z",
    zlim: Any = None,
    **options: Any,
) -> None:
    """A surface, seen from `theta` degrees around and `phi` degrees up."""
    x, y, heights = _grid(z, x, y)
    ax: Any
    with plotting(options, projection="3d", xlabel="X", ylabel="Y") as ax:
        look = {"cmap": "viridis"} if np.size(color) > 1 else {"color": colors(first(color))}
        look |= {
            "edgecolor": colors(first(edgecolor)),
            "linewidth": 0.3,
            "rstride": 1,
            "cstride": 1,
        }
        ax.plot_surface(*np.meshgrid(x, y), heights.filled(np.nan), **look)  # type: ignore[attr-defined]
        ax.view_init(phi, theta - 90)
        ax.set(zlabel=zlabel, zlim=ax.get_zlim() if zlim is None else numbers(zlim))
