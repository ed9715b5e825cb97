"""Neighbour searches on a k-d tree, leaf against leaf, that never store a neighbourhood.

A "measure" is a distance as it is compared with eps: squared where R's k-d tree squares it, and
summed in the same order, so that a distance equal to eps falls on the same side.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pykit.cluster.distance.metrics_kernels import EUCLIDEAN, Rows, distances_to
from pykit.core.threads import kernel

_MIXED, _NO_CORE = -1, -2


class Boxes(NamedTuple):
    """A k-d tree's nodes in pre-order. Boxes have no dimensions where the metric gives no bound."""

    low: np.ndarray  # (nodes, dimensions)
    high: np.ndarray
    start: np.ndarray  # each node holds rows start to stop - 1
    stop: np.ndarray
    after: np.ndarray  # the first node that is no descendant; the next node, for a leaf
    tight: np.ndarray  # whether all the node's rows are neighbours of each other
    squared: bool
    # A difference counts up to `cap`, times its dimension's scale. That gives the measure itself
    # if `plain`, and otherwise no more than it.
    plain: bool
    cap: float
    scales: np.ndarray


@kernel(inline="always")
def _term(tree: Boxes, c: int, step: float) -> float:
    """What a difference of `step` in dimension c adds to a measure. NaN adds nothing."""
    step = step if step > 0.0 else 0.0
    return step * step if tree.squared else min(step, tree.cap) * tree.scales[c]


@kernel
def grow(points: np.ndarray, order: np.ndarray, tree: Boxes, leaf_size: int, reach: float) -> int:
    """Fill `tree`, sorting `points` and `order` into its order; returns the number of nodes."""
    waiting = np.empty((len(points) + 1, 2), np.int64)
    waiting[0, 0], waiting[0, 1] = 0, len(points)
    depth, nodes = 1, 0
    while depth:
        depth -= 1
        start, stop = waiting[depth, 0], waiting[depth, 1]
        axis, widest, diagonal = 0, 0.0, 0.0
        for c in range(points.shape[1]):
            low = high = points[start, c]
            for row in range(start, stop):
                value = points[np.uint64(row), c]
                low, high = value if value < low else low, value if value > high else high
            tree.low[nodes, c], tree.high[nodes, c] = low, high
            side = _term(tree, c, high - low)
            diagonal += side
            if side > widest:
                axis, widest = c, side
        tree.start[nodes], tree.stop[nodes], tree.after[nodes] = start, stop, nodes + 1
        tree.tight[nodes] = tree.plain and diagonal <= reach
        if stop - start > leaf_size and diagonal > reach:
            low, high = tree.low[nodes, axis], tree.high[nodes, axis]
            cut = low + (high - low) / 2
            cut = cut if cut < high else low
            middle = start + _partition(points[start:stop], order[start:stop], axis, cut)
            waiting[depth, 0], waiting[depth, 1] = middle, stop
            waiting[depth + 1, 0], waiting[depth + 1, 1] = start, middle
            depth += 2
            tree.after[nodes] = -1
        nodes += 1
    for node in range(nodes - 1, -1, -1):
        if tree.after[node] < 0:
            tree.after[node] = tree.after[tree.after[node + 1]]
    return nodes


@kernel(refcounts=False)
def _partition(points: np.ndarray, order: np.ndarray, axis: int, cut: float) -> int:
    # Every row is swapped, because a branch here would be mispredicted half of the time.
    middle = np.uint64(0)
    for row in range(len(points)):
        below = points[row, axis] <= cut
        for c in range(points.shape[1]):
            points[row, c], points[middle, c] = points[middle, c], points[row, c]
        order[row], order[middle] = order[middle], order[row]
        middle += np.uint64(below)
    return int(np.int64(middle))


@kernel(refcounts=False)
def _near_leaves(tree: Boxes, leaf: int, before: int, reach: float, out: np.ndarray) -> int:
    """List `leaf`, then the other leaves before node `before` that come within reach of it."""
    out[0], found, node = leaf, 1, 0
    while node < before:
        gap = 0.0
        for c in range(tree.low.shape[1]):
            below = tree.low[node, c] - tree.high[leaf, c]
            gap += _term(tree, c, max(below, tree.low[leaf, c] - tree.high[node, c]))
        if gap > reach:
            node = tree.after[node]
            continue
        if tree.after[node] == node + 1 and node != leaf:
            out[found] = node
            found += 1
        node += 1
    return found


@kernel(inline="always")
def _gap(tree: Boxes, columns: np.ndarray, row: int, node: int) -> float:
    """A measure that none from `row` to a row of `node` is below."""
    gap = 0.0
    for c in range(tree.low.shape[1]):
        value = columns[c, row]
        gap += _term(tree, c, max(tree.low[node, c] - value, value - tree.high[node, c]))
    return gap


@kernel(refcounts=False)
def _measure(rows: Rows, plain: bool, row: int, start: int, stop: int, out: np.ndarray) -> None:
    if not plain:
        distances_to(rows, row, start, stop, out)
        return
    squared = rows.metric == EUCLIDEAN
    for j in range(stop - start):
        out[j] = 0.0
    for c in range(len(rows.columns)):
        value, column = rows.columns[c, row], rows.columns[c, start:]
        for j in range(stop - start):
            step = column[j] - value
            out[j] += step * step if squared else abs(step)


@kernel
def find_core(
    first: int,
    last: int,
    leaves: np.ndarray,
    tree: Boxes,
    rows: Rows,
    reach: float,
    weights: np.ndarray,
    needed: float,
    core: np.ndarray,
) -> None:
    """Mark the rows of some leaves whose neighbourhood weighs at least `needed`."""
    near, out = np.empty(len(leaves), np.int64), np.empty(len(core))
    for leaf in leaves[first:last]:
        own = 0.0
        if tree.tight[leaf]:
            for row in range(tree.start[leaf], tree.stop[leaf]):
                own += weights[row]
        found = 0
        for row in range(tree.start[leaf], tree.stop[leaf]):
            total, position = own, int(tree.tight[leaf])
            while total < needed:
                if position and not found:
                    found = _near_leaves(tree, leaf, len(tree.after), reach, near)
                if position and position == found:
                    break
                other = near[position] if position else leaf
                position += 1
                if _gap(tree, rows.columns, row, other) <= reach:
                    _measure(rows, tree.plain, row, tree.start[other], tree.stop[other], out)
                    held = weights[tree.start[other] : tree.stop[other]]
                    total += _weight_within(out, held, reach)
            core[row] = total >= needed


@kernel(refcounts=False, fastmath={"reassoc", "nsz"})
def _weight_within(measures: np.ndarray, weights: np.ndarray, reach: float) -> float:
    total = 0.0
    for j in range(len(weights)):
        weight = weights[j]
        total += weight if measures[j] <= reach else 0.0
    return total


@kernel(refcounts=False)
def _root(parent: np.ndarray, row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row


@kernel(refcounts=False)
def _unite(parent: np.ndarray, one: int, other: int) -> None:
    one, other = _root(parent, one), _root(parent, other)
    parent[max(one, other)] = min(one, other)


@kernel(refcounts=False)
def _anchor(parent: np.ndarray, core: np.ndarray, start: int, stop: int, tight: bool) -> int:
    """A row to which all of a leaf's core rows are linked, if there is one so far."""
    anchor = _NO_CORE
    for row in range(start, stop):
        if not core[row]:
            continue
        if anchor == _NO_CORE:
            anchor = _root(parent, row)
        elif tight:
            _unite(parent, anchor, row)
        elif _root(parent, row) != anchor:
            return _MIXED
    return anchor


@kernel
def link_core(
    leaves: np.ndarray, tree: Boxes, rows: Rows, reach: float, core: np.ndarray, parent: np.ndarray
) -> None:
    """Link the core rows of `leaves` to their core neighbours in the same and earlier leaves."""
    near, anchors = np.empty(len(tree.after), np.int64), np.empty(len(tree.after), np.int64)
    out = np.empty(len(core))
    for node in range(len(anchors)):
        anchors[node] = _MIXED
    for leaf in leaves:
        for other in near[: _near_leaves(tree, leaf, leaf, reach, near)]:
            start, stop = tree.start[other], tree.stop[other]
            if anchors[other] == _MIXED:
                anchors[other] = _anchor(parent, core, start, stop, tree.tight[other])
            anchor = anchors[other]
            if anchor == _NO_CORE:
                if other == leaf:
                    break
                continue
            for row in range(tree.start[leaf], tree.stop[leaf]):
                if not core[row]:
                    continue
                if anchor >= 0 and _root(parent, row) == _root(parent, anchor):
                    if anchors[leaf] >= 0:
                        break
                    continue
                if _gap(tree, rows.columns, row, other) > reach:
                    continue
                end = row if other == leaf else stop
                _measure(rows, tree.plain, row, start, end, out)
                for j in range(end - start):
                    if out[j] <= reach and core[start + j]:
                        _unite(parent, row, start + j)
                        if anchor >= 0:
                            break
            if other == leaf and anchor == _MIXED:
                anchors[leaf] = _anchor(parent, core, start, stop, tree.tight[leaf])


@kernel(refcounts=False)
def number_clusters(
    parents: np.ndarray, core: np.ndarray, positions: np.ndarray, labels: np.ndarray
) -> None:
    """Pool the threads' links, and number the clusters by their first core row in the data."""
    parent, count = parents[0], 0
    for other in parents[1:]:
        for row in range(len(core)):
            if other[row] != row:
                _unite(parent, row, other[row])
    for row in range(len(core)):  # a parent always comes before its child
        parent[row] = parent[parent[row]]
    for row in positions:
        if core[row] and labels[parent[row]] < 0:
            labels[parent[row]] = count
            count += 1
    for row in range(len(core)):
        labels[row] = labels[parent[row]]


@kernel
def attach_borders(
    first: int,
    last: int,
    leaves: np.ndarray,
    tree: Boxes,
    rows: Rows,
    reach: float,
    core: np.ndarray,
    has_core: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Give each other row of some leaves the lowest label among its core neighbours."""
    near, out = np.empty(len(leaves), np.int64), np.empty(len(core))
    for leaf in leaves[first:last]:
        found = 0
        for row in range(tree.start[leaf], tree.stop[leaf]):
            if core[row]:
                continue
            found = found or _near_leaves(tree, leaf, len(tree.after), reach, near)
            for other in near[:found]:
                if labels[row] == 0:
                    break
                if not has_core[other] or _gap(tree, rows.columns, row, other) > reach:
                    continue
                start = tree.start[other]
                _measure(rows, tree.plain, row, start, tree.stop[other], out)
                for j in range(tree.stop[other] - start):
                    reached = out[j] <= reach and core[start + j]
                    if reached and (labels[row] < 0 or labels[start + j] < labels[row]):
                        labels[row] = labels[start + j]


@kernel
def core_measures(
    first: int,
    last: int,
    leaves: np.ndarray,
    tree: Boxes,
    rows: Rows,
    weights: np.ndarray,
    needed: float,
    radii: np.ndarray,
) -> None:
    """For the rows of some leaves, the least measure within which the weight reaches `needed`."""
    out, closest, held = np.empty(len(radii)), np.empty(len(radii)), np.empty(len(radii))
    nodes = len(tree.after)
    for leaf in leaves[first:last]:
        for row in range(tree.start[leaf], tree.stop[leaf]):
            # Going round from the row's own leaf meets near rows early.
            radius, total, kept, node, end = np.inf, 0.0, 0, leaf, nodes
            while node < end:
                if _gap(tree, rows.columns, row, node) >= radius:
                    node = tree.after[node]
                else:
                    start = tree.start[node]
                    stop = tree.stop[node] if tree.after[node] == node + 1 else start
                    if stop > start:
                        _measure(rows, tree.plain, row, start, stop, out)
                    for j in range(stop - start):
                        if out[j] >= radius:
                            continue
                        at = kept
                        while at and closest[at - 1] > out[j]:
                            closest[at], held[at] = closest[at - 1], held[at - 1]
                            at -= 1
                        closest[at], held[at] = out[j], weights[start + j]
                        kept, total = kept + 1, total + weights[start + j]
                        while total - held[kept - 1] >= needed:
                            kept, total = kept - 1, total - held[kept - 1]
                        if total >= needed:
                            radius = closest[kept - 1]
                    node += 1
                if node == end == nodes:
                    node, end = 0, leaf
            radii[row] = radius
