"""Dendrograms with their leaves at 1, 2, 3, ..., so that what a script adds falls in place."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from pykit.base.clusters.rows import by_row, row_labels
from pykit.base.clusters.trees import MOST_LEAF_LABELS, Dendrogram, group_paints, node_places
from pykit.base.graphics.pages import layout, plotting
from pykit.base.graphics.series import texts
from pykit.base.styles.colors import colors
from pykit.cluster.hclust.banner import BannerTree
from pykit.cluster.hclust.hclust import Tree


def plot_tree(
    tree: Tree,
    *,
    labels: Any = None,
    hang: float | None = None,
    horizontal: bool = False,
    triangles: bool = False,
    color: Any = "black",
    fontsize: float | None = None,
    **options: Any,
) -> None:
    """A leaf hangs below its merge by the share `hang` of the heights, or if negative down to 0.

    `labels` are in the order of the rows. With False, or too many to read, none is written.
    """
    size, is_dendrogram = len(tree.order), isinstance(tree, Dendrogram)
    hang = (-1 if is_dendrogram else 0.1) if hang is None else hang
    x, y, parents = node_places(tree)
    if hang >= 0:
        y[:size] = y[parents[:size]] - hang * np.ptp(tree.heights)
    below, above = np.c_[x, y][:-1], np.c_[x, y][parents]
    corners = [below, above] if triangles else [below, np.c_[below[:, 0], above[:, 1]], above]
    lines = np.stack(corners, axis=1)[..., :: -1 if horizontal else 1]

    shades = colors(color)
    if isinstance(tree, Dendrogram) and tree.coloured:
        shades = colors(group_paints(tree, tree.coloured, tree.palette)[:-1])

    names = row_labels(tree.index, size) if labels is None or labels is False else texts(labels)
    if len(names) != size:
        raise ValueError(f"labels must name each of the {size} rows, got {len(names)}")
    names = [] if labels is False or size > MOST_LEAF_LABELS else names
    fontsize = min(fontsize or 10, max(420 / size / np.shape(layout().cells)[not horizontal], 3))
    room = min(0.002 * fontsize * max(map(len, names), default=0), 0.5) * np.ptp(y)
    heights = (y.min() - room, y.max())
    along, up = "yx" if horizontal else "xy"
    defaults = {f"{along}ticks": [], f"{along}lim": (0.5, size + 0.5), f"{up}label": "Height"}
    defaults[f"{up}lim"] = heights[:: -1 if horizontal else 1]
    if heights[0] < 0 and f"{up}lim" not in options:
        # The room for the labels is no height.
        marks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, heights[1])
        defaults[f"{up}ticks"] = [mark for mark in marks if 0 <= mark <= heights[1]]
    with plotting(options, title=None if is_dendrogram else "Cluster dendrogram", **defaults) as ax:
        ax.add_collection(LineCollection(list(lines), colors=shades, linewidths=0.8))
        ax.spines[["top", "right", "left" if horizontal else "bottom"]].set_visible(False)
        for place, height, name in zip(x, y, names, strict=False):
            if not name:
                continue
            if horizontal:
                ax.text(height, place, f" {name}", size=fontsize, va="center")
            else:
                ax.text(
                    place, height, f"{name} ", size=fontsize, rotation=90, ha="center", va="top"
                )


def plot_banner(tree: BannerTree, **options: Any) -> None:
    """The banner of `agnes` or `diana`, on the next panel."""
    numbered = {**vars(tree), "index": row_labels(tree.index, len(tree.order))}
    with plotting(options) as ax:
        BannerTree(**numbered).plot_banner(ax=ax)


def frame_clusters(
    tree: Tree, k: Any = None, *, height: Any = None, which: Any = None, color: Any = 2
) -> list[Any]:
    """Draw a box around each group of a cut, or those that are `which` from the left.

    Returns the numbers of the rows in each box.
    """
    # R reads a banner's heights as if they were in order.
    heights = tree.banner if isinstance(tree, BannerTree) else tree.heights
    if height is not None:
        k = max(np.argmax(heights[::-1] < height) + 1, 2)
    if not 2 <= k < len(tree.order):
        raise ValueError(f"the cut must leave from 2 to {len(tree.order) - 1} groups, got {k}")
    groups, ax = tree.cut(k), plt.gca()
    edges = np.flatnonzero(np.diff(groups[tree.order], prepend=-1, append=-1))
    bottom, top = ax.get_ylim()[0], heights[-int(k) :][:2].mean()
    chosen = np.arange(int(k)) if which is None else np.ravel(which).astype(int) - 1
    members = []
    for at, edge in zip(chosen, np.resize(colors(color), len(chosen)), strict=True):
        first, stop = edges[at : at + 2]
        box = (first + 0.66, bottom), stop - first - 0.33, top - bottom
        ax.add_patch(Rectangle(*box, fill=False, edgecolor=str(edge), clip_on=False))
        rows = np.sort(tree.order[first:stop])
        members.append(by_row(rows + 1, None if tree.index is None else tree.index[rows]))
    return members
