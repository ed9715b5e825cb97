"""Correlation matrices and principal components, as ggcorrplot and ggfortify draw them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from pykit import base
from pykit.base.ggplots.plot import ggplot
from pykit.cluster.hclust.hclust import hclust
from pykit.core.arguments import one_of

# The longest arrow reaches this share of the way to the farthest point.
_ARROW_REACH = 0.8


def ggcorrplot(
    correlations: pd.DataFrame,
    *,
    method: str = "square",
    type: str = "full",
    diagonal: bool | None = None,
    clustered: bool = False,
    labels: bool = False,
    colors: Any = ("blue", "white", "red"),
    digits: int = 2,
) -> ggplot:
    """A tile or a circle for each correlation. `clustered` puts like variables together."""
    square = base.round(correlations, digits)
    if clustered:
        at = np.asarray(hclust(base.as_distance((1 - square) / 2), engine="native").order)
        square = square.iloc[at, at]
    rows, columns = np.indices(square.shape).reshape(2, -1)
    sides = {"full": rows != columns, "lower": rows > columns, "upper": rows < columns}
    shown = sides[one_of("type", type, sides)]
    shown |= (rows == columns) & (type == "full" if diagonal is None else diagonal)
    cells = pd.DataFrame(
        {
            "row": pd.Categorical.from_codes(rows, square.index),
            "column": pd.Categorical.from_codes(columns, square.columns),
            "Corr": square.to_numpy().ravel(),
        }
    )[shown].dropna()
    plot = ggplot(cells, p9.aes("row", "column", fill="Corr"))
    if one_of("method", method, ("square", "circle")) == "square":
        plot += p9.geom_tile(color="gray")
    else:
        plot += p9.geom_point(p9.aes(size="10 * abs(Corr)"), color="gray")
        plot += [p9.scale_size_continuous(range=(4, 10)), p9.guides(size="none")]
    low, mid, high = colors
    looks = [
        *[p9.geom_text(p9.aes(label="Corr"), size=9)] * labels,
        p9.scale_fill_gradient2(low=low, mid=mid, high=high, limits=(-1, 1)),
        p9.coord_fixed(),
        p9.labs(x="", y=""),
        p9.theme_minimal(),
        p9.theme(axis_text_x=p9.element_text(angle=45, ha="right")),
    ]
    return plot + looks


def plot_components(
    components: Any, color: Any = None, *, loadings: bool = False, loading_labels: bool = False
) -> ggplot:
    """The scores on the first two components, each of length 1, with an arrow for each variable."""
    sdev = np.asarray(components.sdev)
    scores = components.scores.iloc[:, :2] / (sdev[:2] * np.sqrt(len(components.scores)))
    titles = [
        f"{name} ({100 * s**2 / (sdev @ sdev):.2f}%)"
        for name, s in zip(scores, sdev[:2], strict=True)
    ]
    scores = scores.set_axis(["x", "y"], axis=1)
    mapping = p9.aes() if color is None else p9.aes(color=color)
    plot = ggplot(scores, p9.aes("x", "y")) + p9.geom_point(mapping)
    ends = components.rotation.iloc[:, :2].set_axis(["x", "y"], axis=1)
    ends = ends * _ARROW_REACH * (scores.abs().max() / ends.abs().max()).min()
    if loadings or loading_labels:
        arrows = p9.aes(x=0, y=0, xend="x", yend="y")
        plot += p9.geom_segment(arrows, ends, color="red", arrow=p9.arrow(length=0.1))
    if loading_labels:
        plot += p9.geom_text(p9.aes(label="name"), ends.assign(name=ends.index), color="red")
    return plot + p9.labs(x=titles[0], y=titles[1], color=getattr(color, "name", None))
