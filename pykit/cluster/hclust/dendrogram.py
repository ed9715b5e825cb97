"""Drawing a tree, or the top of a large one."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from pykit.cluster.palette import MOST_IN_LEGEND, colour, legend_beside
from pykit.report.figures import drawing
from pykit.report.words import shortened

_MOST_LABELS = 150
_MOST_BANNER_LABELS = 50
_LONGEST_LABEL = 24
_TRUNK = "0.3"


def draw_dendrogram(
    linkage: np.ndarray,
    order: np.ndarray,
    row_names: tuple[str, ...] | None,
    groups: np.ndarray | None,
    leaves: int,
    title: str,
    ax: Any,
) -> Axes:
    size, heights = len(order), linkage[:, 2]
    k = 0 if groups is None else int(groups.max()) + 1
    shown = min(size, max(leaves, k))
    children, counts = linkage[:, :2].astype(int), np.append(np.ones(size), linkage[:, 3])

    # For every row and merge: the place in `order` of its leftmost row, and its height.
    leftmost = np.append(np.argsort(order), np.zeros(size - 1, int))
    for step, (left, _) in enumerate(children):
        leftmost[size + step] = leftmost[left]
    drawn = range(size - shown, size - 1)
    tips = [node for node in children[drawn.start :].ravel() if node < size + drawn.start]
    tips.sort(key=leftmost.__getitem__)
    where = {node: (float(place), 0.0) for place, node in enumerate(tips)}

    def paint(node: int) -> str:
        inside = groups is not None and node < 2 * size - k
        return colour(groups[order[leftmost[node]]]) if inside else _TRUNK  # type: ignore[index]

    lines, colours = [], []
    for step in drawn:
        height, middle = heights[step], sum(where[node][0] for node in children[step]) / 2
        where[size + step] = (middle, height)
        for node in children[step]:
            corner = (where[node][0], height)
            lines += [[where[node], corner], [corner, (middle, height)]]
            colours += [paint(node), paint(size + step)]

    with drawing(ax, min(max(6.4, 0.16 * shown + 1), 24), 4.8) as ax:
        ax.add_collection(LineCollection(lines, colors=colours, linewidths=1.2, capstyle="round"))
        ax.autoscale_view()
        ax.set(xlim=(-0.75, shown - 0.25), ylabel="Height", xticks=[])
        ax.set_ylim(bottom=min(0, heights.min()))
        ax.spines[["top", "right", "bottom"]].set_visible(False)
        ax.set_title(title)
        if shown < size:
            ax.set_xlabel(f"The top {shown:,} branches, with their numbers of rows in brackets")
        if shown <= _MOST_LABELS:
            names = [
                _name(row_names, tip) if tip < size else f"({counts[tip]:,.0f})" for tip in tips
            ]
            ax.set_xticks(range(shown), names, rotation=90, fontsize=8)
            ax.tick_params(axis="x", length=0)
        if 1 < k < size:
            ax.axhline(heights[size - k - 1 :][:2].mean(), color="0.6", ls="--", lw=0.8)
        if groups is not None and k <= MOST_IN_LEGEND:
            keys = [
                Line2D([], [], color=colour(group), label=f"{group} ({count:,})")
                for group, count in enumerate(np.bincount(groups))
            ]
            legend_beside(ax, "Group (rows)", handles=keys)
    return ax


def draw_banner(
    banner: np.ndarray,
    order: np.ndarray,
    row_names: tuple[str, ...] | None,
    divisive: bool,
    title: str,
    ax: Any,
) -> Axes:
    top, edges = banner.max() or 1.0, np.arange(len(order))
    with drawing(ax, 7, 5) as ax:
        ax.stairs(banner, edges, baseline=top, orientation="horizontal", fill=True, color=colour(0))
        ax.set(title=title, xlabel="Height", xlim=(top, 0) if divisive else (0, top), yticks=[])
        ax.set_ylim(edges[-1], 0)
        if len(order) <= _MOST_BANNER_LABELS:
            ax.set_yticks(edges, [_name(row_names, row) for row in order], fontsize=7)
    return ax


def _name(row_names: tuple[str, ...] | None, row: int) -> str:
    return shortened(row_names[row] if row_names else str(row), _LONGEST_LABEL)
