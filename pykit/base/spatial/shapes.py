"""Maps of sf's tables and shapes on the current page."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.patches import Patch

from pykit.base.frames.columns import as_factor
from pykit.base.graphics.pages import plotting
from pykit.base.graphics.series import recycled, scatter
from pykit.base.styles.colors import colors

_MAP: dict[str, Any] = {"xticks": [], "yticks": [], "frame_on": False}


def plot_shapes(
    shapes: Any,
    column: str | None = None,
    *,
    color: Any = None,
    edgecolor: Any = "black",
    **options: Any,
) -> None:
    """Polygons, lines or points: each in its `color`, or shaded by a `column` with a key."""
    with plotting(options, **_MAP, title=column or "") as ax:
        own = None if color is None else colors(recycled(color, len(shapes)))
        filled = shapes.geom_type.str.endswith("Polygon").all()
        style = {
            "edgecolor": colors(edgecolor) if filled else None,
            "linewidth": options.get("linewidth"),
        }
        style = {name: given for name, given in style.items() if given is not None}
        if column is not None:
            _shade(ax, shapes.explode(), column, style)
        elif (shapes.geom_type == "Point").all():
            points = shapes.geometry
            scatter(ax, points.x, points.y, **options | ({} if color is None else {"color": color}))
        else:
            usual = "none" if filled else "black"
            shapes.geometry.plot(
                ax=ax, color=usual if own is None else np.array(own, object), **style
            )


def _shade(ax: Any, shapes: Any, column: str, style: dict[str, Any]) -> None:
    if shapes[column].dtype.kind in "iuf":
        shapes.plot(column=column, ax=ax, legend=True, **style)
        return
    groups = as_factor(shapes[column])
    count = len(groups.categories)
    shades = colormaps["Set3" if count > 8 else "Set2"].resampled(count)
    codes = np.where(groups.codes < 0, np.nan, groups.codes)
    shapes.plot(column=codes, ax=ax, cmap=shades, vmin=-0.5, vmax=count - 0.5, **style)
    keys = [Patch(color=shades(at), label=name) for at, name in enumerate(groups.categories)]
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
