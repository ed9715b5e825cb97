"""The distances that a tree implies."""

from __future__ import annotations

import numpy as np

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.distance import Distance
from pykit.cluster.distance.metrics import check_condensed_size
from pykit.cluster.hclust.banner_kernels import fill_cophenetic
from pykit.cluster.hclust.hclust import Tree
from pykit.cluster.hclust.native import steps_between
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.threads import run_split

_ROWS_A_THREAD = 500


def _natively(tree: Tree) -> np.ndarray:
    size = len(tree.order)
    out, steps = np.empty(size * (size - 1) // 2), steps_between(tree.merge, tree.order)
    run_split(fill_cophenetic, size, tree.order, steps, tree.heights, out, grain=_ROWS_A_THREAD)
    return out


def _in_r(tree: Tree) -> np.ndarray:
    given = {"merge": tree.merge, "heights": tree.heights, "order": tree.order + 1}
    return RScript("cluster/hclust").call("cophenetic_distances", **given)


COPHENETIC = Method("cophenetic", native_engine(_natively), r_engine(_in_r))


@COPHENETIC
def cophenetic(tree: Tree, *, engine: str = "auto") -> Distance:
    """The height at which each pair of rows first shares a cluster, as R's `cophenetic`.

    Its correlation with the rows' own distances says how well the tree keeps them.

    Parameters
    ----------
    tree : Tree
        From `hclust`, `agnes` or `diana`.
    engine : {"auto", "native", "r"}

    Returns
    -------
    Distance

    References
    ----------
    Sokal and Rohlf (1962), The comparison of dendrograms by objective methods, Taxon 11, 33-40.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.cophenetic(pk.hclust([1, 2, 10])).values
    array([1., 9., 9.])
    """
    if not isinstance(tree, Tree):
        raise InputError(f"tree must come from hclust, agnes or diana, got {type(tree).__name__}")
    check_condensed_size(len(tree.order), "use a tree of fewer rows")
    values, ran = COPHENETIC.run(engine, tree)
    record = ran.record(metric="cophenetic", method=tree.settings["method"])
    return Distance(values=values, rows=len(tree.order), index=tree.index, **record)
