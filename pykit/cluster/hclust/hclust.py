"""Agglomerative hierarchical clustering."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.metrics import Space, check_condensed_size
from pykit.cluster.distance.mistaken import space_to_cluster
from pykit.cluster.hclust.native import LINKAGES, grow_tree
from pykit.cluster.row_names import RowResult, row_index
from pykit.core.arguments import case_weights, floats, one_of, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Beyond this, products of sizes and squared distances could overflow.
_SIZE_RANGE = 1e15


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Tree(RowResult):
    """The n - 1 merges that join n rows into one cluster.

    Attributes
    ----------
    merge : (n - 1, 2) int
        R's matrix, so it counts from 1: -j is the j-th row, and j the cluster of the j-th step.
    heights : (n - 1,) float
        The dissimilarity at each step.
    order : (n,) int
        The rows from left to right in the dendrogram, counting from 0.
    row_names : tuple of str, or None
        The index of a DataFrame that has one of its own.
    """

    merge: np.ndarray
    heights: np.ndarray
    order: np.ndarray

    @property
    def row_names(self) -> tuple[str, ...] | None:
        return None if self.index is None else tuple(map(str, self.index))

    def cut(self, k: int | None = None, *, height: float | None = None) -> np.ndarray:
        """Each row's group, numbered from 0 by first appearance, as R's `cutree` less one.

        Give `k` for exactly that many groups, or `height` to make the merges up to and at it.
        """
        size = len(self.order)
        if (k is None) == (height is None):
            raise InputError("cut needs either k or height, and not both")
        k = whole("k", k, maximum=size) if height is None else self._groups_at(height)
        children = self._children().tolist()
        groups = list(range(2 * size - 1))
        for step in reversed(range(size - k)):
            left, right = children[step]
            groups[left] = groups[right] = groups[size + step]
        return pd.factorize(np.array(groups[:size]))[0]

    def to_linkage(self) -> np.ndarray:
        """The (n - 1, 4) matrix that the functions of `scipy.cluster.hierarchy` take."""
        children, counts = self._children(), [1] * len(self.order)
        for left, right in children.tolist():
            counts.append(counts[left] + counts[right])
        return np.column_stack([children, self.heights, counts[len(self.order) :]])

    def headline(self) -> str:
        return (
            f"Tree of {len(self.order):,} rows by {self._how} on "
            f"{self.settings['metric']} distances ({self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each merge, with the rows that it joins and the groups that it leaves."""
        return pd.DataFrame(
            {
                "left": self.merge[:, 0],
                "right": self.merge[:, 1],
                "height": self.heights,
                "size": self.to_linkage()[:, 3].astype(int),
                "groups": np.arange(len(self.heights), 0, -1),
            }
        )

    def summary(self) -> pd.DataFrame:
        return self.to_frame()[["groups", "height", "size"]].iloc[::-1].head(8)

    def quantities(self) -> dict[str, Quantity]:
        return {
            "merge": Quantity(self.merge, "exact"),
            "heights": Quantity(self.heights),
            "order": Quantity(self.order, "exact"),
        }

    def plot(
        self,
        k: int | None = None,
        *,
        height: float | None = None,
        leaves: int = 60,
        ax: Axes | None = None,
    ) -> Axes:
        """The dendrogram, coloured by the groups of a cut if `k` or `height` is given.

        With more rows than `leaves`, each leaf is a branch, labelled with its number of rows.
        """
        from pykit.cluster.hclust.dendrogram import draw_dendrogram

        groups = None if k is None and height is None else self.cut(k, height=height)
        title = f"{len(self.order):,} rows, {self._how}"
        leaves = whole("leaves", leaves, minimum=2)
        return draw_dendrogram(
            self.to_linkage(), self.order, self.row_names, groups, leaves, title, ax
        )

    @property
    def _how(self) -> str:
        method = self.settings["method"]
        return "division" if method == "divisive" else f"{method} linkage"

    def _children(self) -> np.ndarray:
        """`merge` in SciPy's numbering: the rows from 0, then the steps from n."""
        return np.where(self.merge < 0, -self.merge, self.merge + len(self.order)) - 1

    def _groups_at(self, height: float) -> int:
        (level,) = floats("height", [height])
        # Rounding can leave tied heights a hair out of order, which is no inversion.
        reached = np.maximum.accumulate(self.heights)
        if (reached - self.heights).max() > 1e-12 * reached[-1]:
            raise InputError(
                f"height cannot cut this tree, because {self.settings['method']} linkage made "
                "some merges lower than earlier ones; cut it by k"
            )
        return len(self.order) - int((reached <= level).sum())


def _in_r(space: Space, method: str, sizes: np.ndarray, repeated: bool) -> dict[str, np.ndarray]:
    tree = RScript("cluster/distance", "cluster/hclust").call(
        "cluster_tree", space=space.for_r(), method=method, members=sizes, repeated=repeated
    )
    return {"merge": tree["merge"], "heights": tree["heights"], "order": tree["order"] - 1}


HCLUST = Method("hclust", native_engine(grow_tree), r_engine(_in_r, "cluster"))


@HCLUST
def hclust(
    X: Any,
    *,
    method: str = "complete",
    metric: str = "euclidean",
    weights: Any = None,
    members: Any = None,
    column_weights: Any = None,
    engine: str = "auto",
) -> Tree:
    """Merge the two closest clusters until one is left, as R's ``hclust(dist(X), method)``.

    It takes about n² steps and up to 4n² bytes, and refuses more than 30,000 rows. On many
    complete Euclidean rows, "ward.D2" takes memory only in proportion to the data.

    Parameters
    ----------
    X : (n, p) array, DataFrame, Standardised or Distance
    method : str
        "complete", "single", "average", "mcquitty", "ward.D2" (Ward's criterion), "ward.D",
        "median" or "centroid". As in R, the last three update the distances as they are given,
        so their usual meaning needs squared distances with ``metric="precomputed"``.
    metric : {"euclidean", "manhattan", "gower", "precomputed"}
    weights : (n,) array, optional
        Above 0. A row of weight 3 stands for three identical rows.
    members : (n,) array, optional
        R's argument, in place of `weights`: the sizes of clusters whose dissimilarities `X`
        already gives. It differs from `weights` only for Ward's two linkages.
    column_weights : sequence or mapping, optional
        Gower's weight for each column.
    engine : {"auto", "native", "r"}

    Returns
    -------
    Tree
        With R's `merge`, `heights` and `order`, `cut(k)` and `plot()`.

    Notes
    -----
    When a and b merge, their dissimilarity to another cluster c becomes, with sizes n:

    - "single", "complete": the smaller, or the larger, of d(a,c) and d(b,c).
    - "average", "mcquitty": their mean, weighted by size or not.
    - "centroid": the average's, less n_a n_b d(a,b) / (n_a + n_b)².
    - "median": McQuitty's, less d(a,b) / 4.
    - "ward.D": ((n_a + n_c) d(a,c) + (n_b + n_c) d(b,c) − n_c d(a,b)) / (n_a + n_b + n_c).
    - "ward.D2": the same on squared distances, with heights as their roots.

    Under `weights`, Ward's dissimilarities start multiplied by 2 wᵢ wⱼ / (wᵢ + wⱼ). Heights are R's
    to the last bit, but for "ward.D2" from 2,000 rows within rounding. A tree with inversions
    cannot be cut by height.

    References
    ----------
    Murtagh and Legendre (2014), Ward's hierarchical agglomerative clustering method, Journal of
    Classification 31, 274-295.

    Examples
    --------
    >>> import pykit as pk
    >>> tree = pk.hclust([1, 2, 10, 12, 30], method="average")
    >>> tree.heights
    array([ 1.  ,  2.  ,  9.5 , 23.75])
    >>> tree.cut(3)
    array([0, 0, 1, 1, 2])
    """
    one_of("method", method, LINKAGES)
    way_out = "pass the distinct rows with their counts as weights, or a sample of the rows"
    space = space_for_tree(X, metric, column_weights, way_out)
    sizes, repeated = _sizes(weights, members, len(space)), weights is not None
    tree, ran = HCLUST.run(engine, space, method, sizes, repeated)
    record = ran.record(
        method=method, **space.settings(), weighted=repeated, members=members is not None
    )
    return Tree(**tree, index=row_index(X), **record)


def space_for_tree(
    X: Any, metric: str, column_weights: Any, way_out: str = "pass a sample of the rows"
) -> Space:
    space = space_to_cluster(X, metric, column_weights)
    if len(space) < 2:
        raise InputError(f"X must have 2 rows or more, got {len(space)}")
    check_condensed_size(len(space), way_out)
    return space


def _sizes(weights: Any, members: Any, rows: int) -> np.ndarray:
    if weights is not None and members is not None:
        raise InputError("give either weights or members, not both")
    name, given = ("weights", weights) if members is None else ("members", members)
    sizes = case_weights(given, rows, name=name)
    if sizes is None:
        return np.ones(rows)
    if not sizes.all():
        raise InputError(f"{name} must be above 0, got 0 in row {sizes.argmin()}; leave it out")
    if sizes.max() > _SIZE_RANGE or sizes.min() < 1 / _SIZE_RANGE:
        raise InputError(
            f"{name} must lie from {1 / _SIZE_RANGE:g} to {_SIZE_RANGE:g}; rescale them"
        )
    return sizes.copy()
