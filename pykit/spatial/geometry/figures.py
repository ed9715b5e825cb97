"""Drawing a window and its points."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from pykit.report.figures import drawing
from pykit.spatial.geometry.window import Window

INK, ACCENT = "#33415c", "#d1495b"


@contextlib.contextmanager
def window_axes(ax: Axes | None, window: Window, crs: Any) -> Iterator[tuple[Axes, PathPatch]]:
    """Axes to scale, and the window's outline on them."""
    width, height = window.sides
    with drawing(ax, 7, float(np.clip(5.4 * height / width + 0.9, 2.5, 7))) as axes:
        unit = "" if crs is None else f" ({crs.axis_info[0].unit_name})"
        axes.set(aspect="equal", xlabel=f"x{unit}", ylabel=f"y{unit}")
        axes.spines[["top", "right"]].set_visible(False)
        rings = Path.make_compound_path(*(Path(ring, closed=True) for ring in window.rings))
        yield axes, axes.add_patch(PathPatch(rings, fill=False, edgecolor=INK, zorder=2))


def dots(axes: Axes, x: Any, y: Any, crowd: int, **colour: Any) -> Any:
    """A scatter whose dots are of a size for `crowd` points."""
    size = float(np.clip(4000 / max(crowd, 1), 0.5, 18))
    return axes.scatter(x, y, s=size, linewidths=0, rasterized=crowd > 5000, **colour)
