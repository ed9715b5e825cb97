"""The native engine of `hclust`."""

from __future__ import annotations

import numpy as np

from pykit.cluster.distance.metrics import Space
from pykit.cluster.hclust import kernels
from pykit.cluster.hclust import untied_kernels as untied
from pykit.core.arguments import read_only
from pykit.core.threads import run_split

# In the order of the kernels' codes.
LINKAGES = ("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")
# Below this, the matrix is quick and gives R's heights to the last bit.
CENTROID_ROWS = 2_000
# Centroids measure each pair about three times, which costs more than the matrix above this.
_MOST_CENTROID_COLUMNS = 24
# As a share of the data's extent: some hundreds of times the rounding of a centroid.
_BLUR = 1e-13
_ROWS_A_THREAD = 500
# Under these, merging identical rows changes no other distance, even by rounding.
_SIZELESS = (kernels.SINGLE, kernels.COMPLETE, kernels.MCQUITTY, kernels.MEDIAN)

Merges = tuple[np.ndarray, np.ndarray]  # the first rows of the two clusters, and the heights


def grow_tree(
    space: Space, method: str, sizes: np.ndarray, repeated: bool
) -> dict[str, np.ndarray]:
    """R's merge matrix, heights and leaf order. `sizes` count copies of the rows if `repeated`."""
    pairs, heights = _merges(space, LINKAGES.index(method), sizes, repeated)
    merge, order = _merge_and_order(pairs)
    return {"merge": merge, "heights": heights, "order": order}


def _merges(space: Space, linkage: int, sizes: np.ndarray, repeated: bool) -> Merges:
    merges = _copies_first(space, linkage) if linkage in _SIZELESS and space.plain else None
    if linkage == kernels.SINGLE:
        merges = merges or _by_spanning_tree(space)
    elif linkage == kernels.WARD_SQUARED and (repeated or (sizes == 1).all()):
        merges = _by_centroids(space, sizes)
    return merges or _by_matrix(space, linkage, sizes, repeated)


def _copies_first(space: Space, linkage: int) -> Merges | None:
    """Merge identical rows at height 0 in R's order, and then the distinct rows alone."""
    distinct = space.distinct()
    if not 1 < len(distinct) < len(space):
        return None
    pairs, heights = _merges(space.take(distinct.first), linkage, np.ones(len(distinct)), False)
    if heights[0] == 0:  # a difference so small that its square is 0
        return None
    rows = np.argsort(distinct.inverse, kind="stable")
    copies = np.column_stack([distinct.first[distinct.inverse[rows]], rows])
    copies = copies[copies[:, 0] != rows]
    return np.vstack([copies, distinct.first[pairs]]), np.append(np.zeros(len(copies)), heights)


def _by_matrix(space: Space, linkage: int, sizes: np.ndarray, repeated: bool) -> Merges:
    size, distances = len(space), space.condensed()
    nearest, gaps = np.empty(size, np.int64), np.empty(size)
    state = (distances, linkage, sizes, repeated, nearest, gaps)
    run_split(kernels.start_rows, size, *state, grain=_ROWS_A_THREAD)
    pairs, heights = _no_merges(size)
    kernels.agglomerate(distances, linkage, sizes.copy(), nearest, gaps, pairs, heights)
    return pairs, np.sqrt(heights) if linkage == kernels.WARD_SQUARED else heights


def _by_spanning_tree(space: Space) -> Merges | None:
    source = np.append(np.arange(len(space)), 0)
    columns = space.rows.columns.take(source, axis=1)
    rows = space.rows._replace(columns=read_only(columns), source=read_only(source))
    pairs, heights = _no_merges(len(space))
    if not untied.span(rows, columns, source, pairs, heights):
        return None
    return _by_height(pairs, heights, np.zeros(len(heights)))


def _by_centroids(space: Space, sizes: np.ndarray) -> Merges | None:
    euclidean = space.plain and space.metric == "euclidean"
    if not euclidean or len(space) < CENTROID_ROWS or len(space.names) > _MOST_CENTROID_COLUMNS:
        return None
    columns = space.rows.columns - space.rows.columns.mean(axis=1, keepdims=True)
    source = np.arange(len(space))
    blur = _BLUR * float(np.linalg.norm(np.ptp(columns, axis=1)))
    (pairs, heights), margins = _no_merges(len(space)), np.empty(len(space) - 1)
    found = (pairs, heights, margins)
    if not untied.chain_centroids(columns, source, sizes.copy(), blur, *found):
        return None
    return _by_height(*found)


def _no_merges(size: int) -> Merges:
    return np.empty((size - 1, 2), np.int64), np.empty(size - 1)


def _by_height(members: np.ndarray, heights: np.ndarray, margins: np.ndarray) -> Merges | None:
    """Sort merges that name any member of each cluster, unless two heights are too near to tell."""
    order = np.argsort(heights)
    if (np.diff(heights[order]) <= margins[order][1:] + margins[order][:-1]).any():
        return None
    parent, pairs = list(range(len(members) + 1)), []

    def first_row(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for pair in members[order].tolist():
        kept, gone = sorted(map(first_row, pair))
        parent[gone] = kept
        pairs.append((kept, gone))
    return np.array(pairs), heights[order]


def _merge_and_order(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R puts a single row left of a cluster, and an earlier row or cluster left of a later one."""
    names = [-row for row in range(1, len(pairs) + 2)]
    merge = []
    for step, (kept, gone) in enumerate(pairs.tolist(), 1):
        one, other = names[kept], names[gone]
        merge.append((other, one) if one > 0 and other < one else (one, other))
        names[kept] = step
    return np.array(merge), leaf_order(merge)


def leaf_order(merge: list[tuple[int, int]]) -> np.ndarray:
    order, waiting = [], [len(merge)]
    while waiting:
        if (name := waiting.pop()) < 0:
            order.append(-name - 1)
        else:
            waiting += reversed(merge[name - 1])
    return np.array(order)


def steps_between(merge: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each leaf but the last, the step from 0 that joins it to the next in `order`."""
    places, last = np.argsort(order).tolist(), list[int]()
    steps = np.empty(len(merge), np.int64)
    for step, pair in enumerate(merge.tolist()):
        left, right = sorted(places[-name - 1] if name < 0 else last[name - 1] for name in pair)
        steps[left] = step
        last.append(right)
    return steps
