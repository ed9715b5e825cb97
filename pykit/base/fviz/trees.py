"""Plots of a tree, and of the distances that it is grown from."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from mizani.palettes import hue_pal

from pykit.base.clusters.distances import distance_matrix
from pykit.base.clusters.trees import Dendrogram, group_paints, leaf_labels, node_places
from pykit.base.fviz.scatter import POINTS_PER_MM, listed
from pykit.base.ggplots.plot import ggplot
from pykit.base.styles.colors import colors
from pykit.cluster.distance.distance import Distance
from pykit.cluster.hclust.hclust import Tree, hclust


def fviz_dend(
    tree: Tree,
    k: int | None = None,
    *,
    palette: Any = None,
    labels: bool = True,
    coloured_labels: bool = True,
    boxes: bool = False,
    horizontal: bool = False,
    size: float = 0.8,
    title: str = "Cluster Dendrogram",
) -> ggplot:
    """The dendrogram, with `k` groups in the colours of `palette` from the left, and in `boxes`."""
    (x, y, parents), leaves = node_places(tree), len(tree.order)
    paints, inks = _paints(tree, k, palette)
    size = getattr(tree, "label_size", None) or size
    top, up = tree.heights.max(), -1 if horizontal else 1
    across = {"x": x[parents], "y": up * y[parents], "xend": x[:-1], "yend": up * y[parents]}
    down = across | {"x": x[:-1], "yend": up * y[:-1]}
    edges = pd.concat([pd.DataFrame(ends).assign(paint=paints[:-1]) for ends in (across, down)])
    mapping = p9.aes(xend="xend", yend="yend", color="paint", linetype="line")
    plot = ggplot(edges.assign(line="solid"), p9.aes("x", "y")) + p9.geom_segment(mapping, size=0.6)
    if labels:
        tips = pd.DataFrame({"x": np.arange(leaves) + 1, "name": leaf_labels(tree)})
        tips = tips.assign(y=-up * (0.1 if top >= 1 else top / 100), paint=inks[tree.order])
        painted = {"color": "paint"} if coloured_labels or not k else {}
        turned = {"ha": "left"} if horizontal else {"angle": 90, "va": "top"}
        mapping = p9.aes(label="name", size="size", **painted)
        plot = plot + p9.geom_text(mapping, tips.assign(size=5 * size), **turned)
    plot = plot + p9.geom_blank(
        p9.aes(y="y"), pd.DataFrame({"y": [-up * top / 8]}), inherit_aes=False
    )
    if boxes and k:
        plot = plot + _boxes(tree, int(k), up)
    finish = [
        p9.scale_color_manual({paint: colors(paint) for paint in {*paints, *inks}}, guide=None),
        p9.scale_linetype_identity(),
        p9.scale_size_continuous(
            range=(4 * size * POINTS_PER_MM,) * 2, limits=(0, 5 * size), guide=None
        ),
        p9.scale_x_continuous(breaks=[]),
        p9.scale_y_continuous(
            expand=(0.12, 0), labels=lambda breaks: [f"{up * float(at) + 0:g}" for at in breaks]
        ),
        p9.labs(title=title, x="", y="Height"),
        p9.theme_classic() + p9.theme(axis_line=p9.element_blank()),
    ]
    return plot + finish + [p9.coord_flip()] * horizontal


def _paints(tree: Tree, k: int | None, palette: Any) -> tuple[np.ndarray, np.ndarray]:
    """The colours of the branches and of the labels. Without `k` a dendrogram keeps its own."""
    if not k and isinstance(tree, Dendrogram):
        branches = group_paints(tree, tree.coloured, tree.palette)
        return branches, group_paints(tree, tree.label_groups, tree.label_palette)
    if k and palette is None:
        palette = [f"{paint.upper()}FF" for paint in hue_pal()(int(k))]
    paints = group_paints(tree, k, listed(palette))
    return paints, paints


def _boxes(tree: Tree, k: int, up: int) -> Any:
    edges = np.flatnonzero(np.diff(tree.cut(k)[tree.order], prepend=-1, append=-1))
    top = tree.heights[-k:][:2].mean() - np.diff(np.unique(tree.heights)).min() / 2
    ends = {"ymin": -up * (tree.heights.max() / 8 + 0.5), "ymax": up * top}
    corners = pd.DataFrame({"xmin": edges[:-1] + 0.66, "xmax": edges[1:] + 0.33, **ends})
    looks = {"color": "gray", "fill": "none", "linetype": "dashed", "inherit_aes": False}
    return p9.geom_rect(p9.aes(**{name: name for name in corners}), corners, **looks)


def fviz_dist(
    distances: Distance,
    *,
    order: bool = True,
    labels: bool = True,
    gradient: Any = ("red", "white", "blue"),
) -> ggplot:
    """The square matrix in colour. With `order` alike rows lie together, and else go by name."""
    square = distance_matrix(distances).rename(index="{}-".format, columns="{}-".format)
    cells = square.melt(var_name="y", ignore_index=False).reset_index(names="x")
    if order:
        levels = square.index[hclust(distances, method="ward.D2").order]
        cells = cells.astype(dict.fromkeys("xy", pd.CategoricalDtype(levels)))
    low, middle, high = colors(list(gradient))
    shades = p9.scale_fill_gradient2(low=low, mid=middle, high=high, midpoint=cells["value"].mean())
    plot = ggplot(cells, p9.aes("x", "y", fill="value")) + p9.geom_tile() + shades
    turned = p9.theme(axis_text_x=p9.element_text(angle=45, ha="right"))
    return (
        plot + p9.labs(x="", y="") + (turned if labels else p9.theme(axis_text=p9.element_blank()))
    )
