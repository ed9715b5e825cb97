"""Cutting trees, and R's views of them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.clusters.rows import by_row, row_labels
from pykit.base.text.elements import as_text
from pykit.base.values import flat
from pykit.cluster.hclust.hclust import Tree
from pykit.core.result import Quantity

MOST_LEAF_LABELS = 300


def cutree(tree: Tree, k: Any = None, *, height: Any = None) -> Any:
    """Each row's group from 1, for `k` groups or at a `height`; a column for each of several."""
    cuts = flat(height if k is None else k)
    groups = [(tree.cut(height=cut) if k is None else tree.cut(cut)) + 1 for cut in cuts]
    if len(groups) == 1:
        return by_row(groups[0], tree.index)
    return pd.DataFrame(np.column_stack(groups), tree.index, as_text(cuts))


def leaf_labels(tree: Tree) -> np.ndarray:
    """The rows' names or numbers, from left to right."""
    return row_labels(tree.index, len(tree.order)).to_numpy(object)[tree.order]


def node_places(tree: Tree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the rows and then the merges: x from 1, the height, and the number of the merge above."""
    size = len(tree.order)
    x, parents = np.append(np.argsort(tree.order) + 1.0, tree.heights), np.empty(2 * size - 2, int)
    for node, children in enumerate(tree.to_linkage()[:, :2].astype(int), size):
        x[node], parents[children] = x[children].mean(), node
    return x, np.append(np.zeros(size), tree.heights), parents


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dendrogram(Tree):
    """A tree that is drawn with its leaves at height 0. R's keeps no order among tied merges.

    The branches of its `coloured` groups are drawn in the colours of `palette`, from the left.
    `fviz_dend` does the same for the labels of `label_groups` groups.
    """

    coloured: int = 0
    palette: Any = None
    label_groups: int = 0
    label_palette: Any = None
    label_size: float | None = None

    def quantities(self) -> dict[str, Quantity]:
        return {"order": Quantity(self.order, "exact"), "heights": Quantity(np.sort(self.heights))}


def as_dendrogram(tree: Tree, **looks: Any) -> Dendrogram:
    """The same tree, to be drawn with its leaves at height 0 and with these `looks` changed."""
    if isinstance(tree, Dendrogram):
        return replace(tree, **looks)
    fields = {name: getattr(tree, name) for name in Tree.__dataclass_fields__}
    return Dendrogram(**fields, **looks)


def group_paints(tree: Tree, k: Any, palette: Any = None) -> np.ndarray:
    """For each row and merge, the colour of its group among `k`, or black above the cut."""
    leaves, parents = len(tree.order), node_places(tree)[2]
    paints = np.full(2 * leaves - 1, "black", object)
    if k := int(k or 0):
        if palette is None:
            from mizani.palettes import hue_pal

            palette = [paint.upper() for paint in hue_pal(h=0, c=90, l=50)(k)]
        paints[tree.order] = np.resize(palette, k)[pd.factorize(tree.cut(k)[tree.order])[0]]
        for node, parent in enumerate(parents):
            if parent < 2 * leaves - k:
                paints[parent] = paints[node]
    return paints


def as_tree(tree: Tree) -> Tree:
    """The tree of `agnes` or `diana` as a plain one, with its heights sorted as R sorts them."""
    fields: dict[str, Any] = {name: getattr(tree, name) for name in Tree.__dataclass_fields__}
    if hasattr(tree, "banner"):
        fields["heights"] = np.sort(tree.heights)
    return Tree(**fields)
