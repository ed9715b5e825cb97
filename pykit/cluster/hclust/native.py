"""The native engine of `hclust`."""

from __future__ import annotations

import numpy as np

from pykit.cluster.distance.metrics import Space
from pykit.cluster.duplicates import Distinct
from pykit.cluster.hclust import kernels
from pykit.cluster.hclust import ward_kernels as ward
from pykit.cluster.hclust.single_kernels import span
from pykit.core.arguments import read_only
from pykit.core.threads import run_split

# In the order of the kernels' codes.
LINKAGES = ("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")
# Below this, the matrix is quick and gives R's heights to the last bit.
CENTROID_ROWS = 2_000
# Centroids measure each pair several times, which with more columns costs more than a matrix of
# up to these rows (0.9 GB).
_MOST_CENTROID_COLUMNS, _MOST_MATRIX_ROWS = 32, 15_000
# Data with more close calls for each row than this are left to the matrix.
_MOST_CLOSE_CALLS = 300
# As a share of the data's extent: some hundreds of times the rounding of a centroid.
_BLUR = 1e-13
# Squares below this lose digits.
_TINY = 1e-290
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
    copies = _copies(distinct)
    return np.vstack([copies, distinct.first[pairs]]), np.append(np.zeros(len(copies)), heights)


def _copies(distinct: Distinct) -> np.ndarray:
    """Each repeated row beside its first copy, in the order in which R merges them."""
    rows = np.argsort(distinct.inverse, kind="stable")
    copies = np.column_stack([distinct.first[distinct.inverse[rows]], rows])
    return copies[copies[:, 0] != rows]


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
    if not span(rows, columns, source, pairs, heights):
        return None
    return _by_height(pairs, heights)


def _by_centroids(space: Space, sizes: np.ndarray) -> Merges | None:
    euclidean = space.plain and space.metric == "euclidean"
    least = _MOST_MATRIX_ROWS if len(space.names) > _MOST_CENTROID_COLUMNS else CENTROID_ROWS
    if not euclidean or len(space) < least:
        return None
    if sizes.sum() * ward.CLOSE > 0.1 * sizes.min():  # a light row's pull is lost in rounding
        return None
    forest, copies = _forest(space, sizes), _copies(space.distinct())
    ward.merge_copies(forest, copies)
    run_split(ward.start_rows, len(space), forest, grain=_ROWS_A_THREAD)
    if forest.gaps.min() < _TINY:
        return None
    ward.agglomerate(forest)
    if forest.tally[ward.BUDGET] <= 0:
        return None
    # The last bits decide on which side of a cut tied heights fall.
    if np.diff(np.sort(np.sqrt(forest.heights)), prepend=0).min() <= forest.blur / 100:
        ward.make_heights_exact(forest)
    return forest.pairs, np.sqrt(forest.heights)


def _forest(space: Space, sizes: np.ndarray) -> ward.Forest:
    """Each row as a cluster of its own."""
    (count, width), rows = space.values.shape, np.arange(len(space))
    centroids = space.values - np.median(space.values[:: count // 100 + 1], axis=0)
    extent = float(np.linalg.norm(np.ptp(space.rows.columns, axis=1))) or 1.0
    pairs, heights = _no_merges(count)
    return ward.Forest(
        columns=space.rows.columns,
        weights=sizes,
        centroids=centroids,
        sizes=sizes.copy(),
        **{name: np.ones(count, np.int64) for name in ("counts", "depth", "seen")},
        **{name: rows.copy() for name in ("follower", "last", "ended", "nearest")},
        gaps=np.full(count, np.inf),
        is_exact=np.zeros(count, bool),
        least=np.empty(-(-count // ward.BLOCK)),
        sketch=np.zeros((width + -width % ward.PASS + 1, count), np.float32),
        sketched=rows.copy(),
        places=rows.copy(),
        pairs=pairs,
        pair_counts=np.empty_like(pairs),
        pair_sizes=np.empty(pairs.shape),
        heights=heights,
        tally=np.array([0, 0, count, _MOST_CLOSE_CALLS * count]),
        weighted=bool((sizes != 1).any()),
        extent=extent,
        blur=_BLUR * extent * float(np.sqrt(sizes.sum())),
    )


def _no_merges(size: int) -> Merges:
    return np.empty((size - 1, 2), np.int64), np.empty(size - 1)


def _by_height(members: np.ndarray, heights: np.ndarray) -> Merges | None:
    """Sort merges that name any member of each cluster, unless two heights are equal."""
    order = np.argsort(heights)
    if not np.diff(heights[order]).all():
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
