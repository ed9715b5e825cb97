"""Drawing a window and its points."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from pykit.report.figures import drawing
from pykit.spatial.geometry.marks import are_types
from pykit.spatial.geometry.window import Window

INK, ACCENT = "#33415c", "#d1495b"
_MOST_TYPES = 10  # the colours in matplotlib's cycle


@contextlib.contextmanager
def window_axes(ax: Axes | None, window: Window, crs: Any) -> Iterator[tuple[Axes, PathPatch]]:
    """Axes to scale, and the window's outline on them."""
    width, height = window.sides
    with drawing(ax, 7, float(np.clip(5.4 * height / width + 0.9, 2.5, 7))) as axes:
        unit = window.unit.on_axis(crs)
        axes.set(aspect="equal", xlabel=f"x{unit}", ylabel=f"y{unit}")
        axes.spines[["top", "right"]].set_visible(False)
        rings = Path.make_compound_path(*(Path(ring, closed=True) for ring in window.rings))
        yield axes, axes.add_patch(PathPatch(rings, fill=False, edgecolor=INK, zorder=2))


def marked_dots(axes: Axes, x: np.ndarray, y: np.ndarray, marks: Any) -> None:
    """A colour for each type, with the rarer on top; or a scale of colours for numbers."""
    types = pd.Categorical(marks) if are_types(marks) else None
    if types is not None and (
        isinstance(marks, pd.Categorical) or len(types.categories) <= _MOST_TYPES
    ):
        for code, name in enumerate(types.categories):
            own = types.codes == code
            dots(
                axes, x[own], y[own], len(x), label=str(name), zorder=2 - own.sum() / max(len(x), 1)
            )
        if (blank := types.codes < 0).any():
            dots(axes, x[blank], y[blank], len(x), label="no type", color="0.7")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    elif isinstance(marks, np.ndarray) and marks.dtype.kind in "iuf" and np.isfinite(marks).all():
        scale = axes.inset_axes((1.03, 0, 0.04, 1))
        axes.figure.colorbar(dots(axes, x, y, len(x), c=marks), cax=scale, label="mark")
    else:
        dots(axes, x, y, len(x), color=INK)


def dots(axes: Axes, x: Any, y: Any, crowd: int, **colour: Any) -> Any:
    """A scatter whose dots are of a size for `crowd` points."""
    size = float(np.clip(4000 / max(crowd, 1), 0.5, 18))
    return axes.scatter(x, y, s=size, linewidths=0, rasterized=crowd > 5000, **colour)
