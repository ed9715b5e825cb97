"""Labelled points in groups, of which the maps of clusters and of components are made."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.colors import to_hex

from pykit.base.styles.colors import colors

POINTS_PER_MM = 2.845
_JCO = "0073C2 EFC000 868686 CD534C 7AA6DC 003C67 8F7700 3B3B3B A73030 4A6990"


def marks(
    rows: pd.DataFrame,
    *,
    grouped: str | None = None,
    color: Any = "black",
    points: bool = True,
    labels: bool = True,
    shapes: bool = True,
    outline: str | None = None,
    level: float = 0.95,
    centres: bool = False,
    stars: bool = False,
    point_size: float = 1.5,
) -> list[Any]:
    """Layers for `rows`, which have x, y and a name. The column `grouped` gives their colours.

    `outline` is "convex", or an ellipse's type: "norm", "t" or "euclid".
    """
    by_colour = {} if grouped is None else {"color": grouped}
    fixed = {"color": colors(color)} if grouped is None else {}
    in_groups = grouped is not None and isinstance(rows[grouped].dtype, pd.CategoricalDtype)
    by_symbol = by_colour | ({"shape": grouped} if in_groups and shapes else {})
    layers: list[Any] = [
        p9.geom_point(p9.aes(**by_symbol), rows, size=point_size, **fixed)
    ] * points
    if in_groups:
        groups, area = rows.groupby(grouped, observed=True)[["x", "y"]], {"fill": grouped}
        if outline == "convex":
            corners = rows.loc[np.concatenate([_hull(members) for _, members in groups])]
            layers.append(p9.geom_polygon(p9.aes(**by_colour, **area), corners, alpha=0.2))
        elif outline:
            how = {"geom": "polygon", "type": outline, "level": level, "alpha": 0.15}
            layers.append(p9.stat_ellipse(p9.aes(**by_colour, **area), rows, **how))
        if centres:
            means = groups.mean().reset_index()
            layers.append(p9.geom_point(p9.aes(**by_symbol), means, size=2 * point_size))
        if stars:
            rays = rows.assign(xend=rows["x"], yend=rows["y"], **groups.transform("mean"))
            layers.append(p9.geom_segment(p9.aes(xend="xend", yend="yend", **by_colour), rays))
    return layers + [names(rows, by_colour, fixed)] * labels


def names(rows: pd.DataFrame, mapped: dict[str, str], fixed: dict[str, Any]) -> Any:
    mapping = p9.aes(label="name", **mapped)
    return p9.geom_text(mapping, rows, va="bottom", size=8, show_legend=False, **fixed)


def _hull(points: pd.DataFrame) -> pd.Index:
    """The corners, clockwise from the right."""
    from scipy.spatial import ConvexHull, QhullError

    try:
        corners = points.iloc[ConvexHull(points).vertices]
    except QhullError:  # they lie on a line
        corners = points.sort_values(["x", "y"]).iloc[[0, -1]].drop_duplicates()
    steps = corners - corners.mean()
    return corners.index[np.argsort(np.arctan2(steps["y"], -steps["x"]).to_numpy())]


def listed(palette: Any) -> Any:
    """Colours as they are, or those of the Journal of Clinical Oncology for "jco"."""
    is_named = isinstance(palette, str) and palette == "jco"
    return [f"#{paint}FF" for paint in _JCO.split()] if is_named else palette


def painted(plot: Any, palette: Any) -> Any:
    """`plot` with these colours for its groups, if there are any."""
    if palette is None:
        return plot
    # A colour's own opacity would overrule that of the outlines.
    values = [to_hex(paint) for paint in np.ravel(colors(listed(palette)))]
    return plot + p9.scale_color_manual(values) + p9.scale_fill_manual(values)


def numbered(count: int) -> pd.Categorical:
    """1 to `count` as the places along an axis."""
    levels = [str(number + 1) for number in range(count)]
    return pd.Categorical(levels, levels)
