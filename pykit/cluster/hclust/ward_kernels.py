"""Ward's linkage of Euclidean rows with no matrix, and with R's tree even where choices tie.

It keeps the list of nearest neighbours that `kernels` describes, but measures a pair of clusters
only as finely as the choice needs: by centroids in single precision to rule it out, in double
precision to rank it, and by R's own arithmetic where that ranking is too close to trust.
"""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np

from pykit.cluster.distance.metrics_kernels import complete_distances
from pykit.cluster.hclust.kernels import first_least, ward_factor, ward_update
from pykit.core.threads import kernel

# R's rounding moves a height by far less than this share, and single precision by less than that.
CLOSE, _ROUGH = 1e-8, 1e-4
# Rows to a block of `least`, and coordinates to a pass over the sketch.
BLOCK, PASS = 128, 4
# Places in the sketch tested at once for a nearer cluster, which most runs do not hold.
_RUN = 256
# The places in `Forest.tally`: merges made, merges with R's own height, places in the sketch, and
# the pairs that may still be measured as R does before the matrix would be quicker.
MADE, EXACT, SKETCHED, BUDGET = range(4)

# Only other kernels call these, and unpacking a forest for Python is slow to compile.
_inner = functools.partial(kernel, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Forest(NamedTuple):
    """The clusters, each in the row of its first member. Gaps and heights are squared."""

    columns: np.ndarray  # (p, n), the data
    weights: np.ndarray
    centroids: np.ndarray  # (n, p)
    sizes: np.ndarray  # total weights
    counts: np.ndarray  # members; 0 once merged into an earlier row
    follower: np.ndarray  # the next member, so that each cluster there has been is one stretch
    last: np.ndarray  # the last member
    depth: np.ndarray  # the most parts that are unfinished at once along that stretch
    ended: np.ndarray  # the step that merged the row into an earlier one

    nearest: np.ndarray
    seen: np.ndarray  # its count when found; if that has changed, the gap is only a lower bound
    gaps: np.ndarray
    is_exact: np.ndarray
    least: np.ndarray  # of each block of gaps

    sketch: np.ndarray  # float32 (p padded + 1, n): living centroids / extent, and 1 / size
    sketched: np.ndarray  # the row at each place
    places: np.ndarray  # the place of each row

    pairs: np.ndarray  # (n - 1, 2), like the two below
    pair_counts: np.ndarray
    pair_sizes: np.ndarray
    heights: np.ndarray

    tally: np.ndarray
    weighted: bool
    extent: float
    blur: float  # far more than the rounding of centroids can move a height


@kernel
def merge_copies(forest: Forest, copies: np.ndarray) -> None:
    for at in range(len(copies)):
        _merge(forest, copies[at, 0], copies[at, 1], 0.0)
    forest.tally[EXACT] = len(copies)
    _redraw(forest)


@kernel
def start_rows(start: int, stop: int, forest: Forest) -> None:
    room = _room(len(forest.sizes))
    for row in range(start, stop):
        if forest.counts[row]:
            _find_nearest(forest, row, room)


@kernel
def agglomerate(forest: Forest) -> None:
    """Make the other merges, unless the budget runs out."""
    size, gaps, tally = len(forest.sizes), forest.gaps, forest.tally
    counts, nearest, seen = forest.counts, forest.nearest, forest.seen
    room, front = _room(size), np.empty(size, np.int64)
    for row in range(0, size, BLOCK):
        _renew_least(forest, row)
    while tally[MADE] < size - 1 and tally[BUDGET] > 0:
        rivals = front[: _front(forest, front)]
        outdated = False
        for row in rivals:
            if counts[nearest[row]] != seen[row]:
                outdated = True
                _find_nearest(forest, row, room)
                _renew_least(forest, row)
        if outdated:
            continue
        kept = rivals[0]
        for row in rivals:
            if len(rivals) > 1 and not forest.is_exact[row]:
                gaps[row], forest.is_exact[row] = _as_in_r(forest, row, nearest[row]), True
                _renew_least(forest, row)
            kept = row if gaps[row] < gaps[kept] else kept
        gone = nearest[kept]
        known = forest.is_exact[kept] and tally[EXACT] == tally[MADE]
        _merge(forest, kept, gone, gaps[kept])
        tally[EXACT] += known
        _renew_least(forest, gone)
        if 8 * (size - tally[MADE]) < 7 * tally[SKETCHED]:
            _redraw(forest)
        # Only rounding can bring the union nearer to a row than both of its parts were.
        for row in rivals:
            if row >= kept:
                break
            gap = _measure(forest.centroids, forest.sizes, row, kept)
            if gap <= _reach(gaps[row], forest.blur):
                gap = _as_in_r(forest, row, kept)
                if gap < gaps[row]:
                    nearest[row], seen[row], gaps[row] = kept, counts[kept], gap
                    _renew_least(forest, row)


@kernel
def make_heights_exact(forest: Forest) -> None:
    for step in range(forest.tally[EXACT], forest.tally[MADE]):
        rows, counts = forest.pairs[step], forest.pair_counts[step]
        forest.heights[step] = _replay(forest, rows[0], counts[0], rows[1], counts[1])
        forest.tally[EXACT] = step + 1


@_inner
def _reach(gap: float, blur: float) -> float:
    """The largest gap that R's arithmetic might put at or below this one."""
    return (math.sqrt(gap) * (1 + CLOSE) + blur) ** 2


@_inner(refcounts=False, fastmath={"reassoc", "contract"})
def _measure(centroids: np.ndarray, sizes: np.ndarray, row: int, other: int) -> float:
    total = 0.0
    for c in range(centroids.shape[1]):
        total += (centroids[row, c] - centroids[other, c]) ** 2
    return total * ward_factor(sizes[row], sizes[other])


@_inner(refcounts=False)
def _renew_least(forest: Forest, row: int) -> None:
    block = row // BLOCK
    forest.least[block] = first_least(forest.gaps[block * BLOCK : (block + 1) * BLOCK])[1]


@_inner(refcounts=False)
def _front(forest: Forest, out: np.ndarray) -> int:
    """Fill `out` with the rows whose gaps could be the least, in order; count them."""
    found, limit = 0, _reach(first_least(forest.least)[1], forest.blur)
    for block in range(len(forest.least)):
        if forest.least[block] <= limit:
            for row in range(block * BLOCK, min((block + 1) * BLOCK, len(out))):
                if forest.gaps[row] <= limit:
                    out[found], found = row, found + 1
    return found


@_inner(refcounts=False)
def _merge(forest: Forest, kept: int, gone: int, gap: float) -> None:
    step, sizes, counts = forest.tally[MADE], forest.sizes, forest.counts
    for side, row in enumerate((kept, gone)):
        forest.pairs[step, side], forest.pair_counts[step, side] = row, counts[row]
        forest.pair_sizes[step, side] = sizes[row]
    forest.heights[step], forest.ended[gone], forest.tally[MADE] = gap, step, step + 1
    forest.follower[forest.last[kept]], forest.last[kept] = gone, forest.last[gone]
    forest.depth[kept] = max(forest.depth[kept], forest.depth[gone] + 1)
    sizes[kept] += sizes[gone]
    counts[kept], counts[gone], forest.gaps[gone] = counts[kept] + counts[gone], 0, np.inf
    centroid, other = forest.centroids[kept], forest.centroids[gone]
    for c in range(len(centroid)):
        centroid[c] += (other[c] - centroid[c]) * sizes[gone] / sizes[kept]
    _draw(forest, kept, forest.places[kept])
    forest.sketch[0, forest.places[gone]] = np.nan


@_inner(refcounts=False)
def _draw(forest: Forest, row: int, place: int) -> None:
    forest.places[row], forest.sketched[place] = place, row
    for c in range(forest.centroids.shape[1]):
        forest.sketch[c, place] = forest.centroids[row, c] / forest.extent
    forest.sketch[-1, place] = 1 / forest.sizes[row]


@_inner(refcounts=False)
def _redraw(forest: Forest) -> None:
    """Close up the sketch."""
    forest.tally[SKETCHED] = 0
    for row in range(len(forest.counts)):
        if forest.counts[row]:
            _draw(forest, row, forest.tally[SKETCHED])
            forest.tally[SKETCHED] += 1


@_inner
def _room(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.empty(_RUN, np.float32), np.empty(size, np.int64), np.empty(size)


@_inner
def _find_nearest(forest: Forest, row: int, room: tuple[np.ndarray, ...]) -> None:
    squares, rows, gaps = room
    found = _candidates(forest, row, squares, rows, gaps)
    if found > 1 and forest.tally[BUDGET] > 0:
        for at in range(found):
            gaps[at] = _as_in_r(forest, row, rows[at])
    best, forest.gaps[row] = first_least(gaps[:found])
    forest.nearest[row], forest.is_exact[row] = rows[best] if found else row, found > 1
    forest.seen[row] = forest.counts[forest.nearest[row]]


@_inner(refcounts=False, fastmath={"contract"})
def _candidates(
    forest: Forest, row: int, squares: np.ndarray, rows: np.ndarray, gaps: np.ndarray
) -> int:
    """Fill `rows` and `gaps` with the later clusters that could be the nearest; count them."""
    sketch, place, stop = forest.sketch, forest.places[row], forest.tally[SKETCHED]
    norm = 1e-22  # for squares too small for single precision
    for c in range(len(sketch) - 1):
        norm += float(sketch[c, place]) ** 2
    slack = 1e-6 * math.sqrt(norm * forest.sizes[row])
    found, limit, bound, own = 0, np.inf, np.float32(np.inf), sketch[-1, place]
    for start in range(place + 1, stop, _RUN):
        run, inverses = squares[: min(_RUN, stop - start)], sketch[-1, start:]
        for k in range(len(run)):
            run[k] = 0
        for c in range(0, len(sketch) - 1, PASS):
            w, x, y, z = (
                sketch[c, place],
                sketch[c + 1, place],
                sketch[c + 2, place],
                sketch[c + 3, place],
            )
            ws, xs, ys, zs = (
                sketch[c, start:],
                sketch[c + 1, start:],
                sketch[c + 2, start:],
                sketch[c + 3, start:],
            )
            for k in range(len(run)):
                dw, dx, dy, dz = ws[k] - w, xs[k] - x, ys[k] - y, zs[k] - z
                run[k] += dw * dw + dx * dx + dy * dy + dz * dz
        near = False
        for k in range(len(run)):
            near |= run[k] <= bound * (own + inverses[k])
        for k in range(len(run) if near else 0):
            if run[k] <= bound * (own + inverses[k]):
                other = forest.sketched[start + k]
                gap = _measure(forest.centroids, forest.sizes, row, other)
                if gap <= limit:
                    rows[found], gaps[found], found = other, gap, found + 1
                    limit = min(limit, _reach(gap, forest.blur))
                    rough = math.sqrt(limit) / forest.extent * (1 + _ROUGH) + slack
                    bound = np.float32(rough * rough / 2)
    kept = 0
    for at in range(found):
        rows[kept], gaps[kept] = rows[at], gaps[at]
        kept += gaps[at] <= limit
    return kept


@_inner
def _as_in_r(forest: Forest, row: int, other: int) -> float:
    forest.tally[BUDGET] -= 1
    make_heights_exact(forest)
    return _replay(forest, row, forest.counts[row], other, forest.counts[other])


@_inner
def _replay(forest: Forest, row: int, count: int, other: int, other_count: int) -> float:
    """The gap that R's matrix would hold for two clusters, after the merges within each.

    Each part of one cluster has a line of gaps to the parts of the other. Those stand latest-ended
    first, so that the ones still living are always at the head of the line.
    """
    # Lines should be long enough for vectors, and else short enough for the cache.
    if (count < other_count) == (min(count, other_count) >= BLOCK):
        row, count, other, other_count = other, other_count, row, count
    members, merges, into = _by_ending(forest, other, other_count)
    columns, weights = np.empty((len(forest.columns), other_count)), np.empty(other_count)
    for at, member in enumerate(members):
        weights[at] = forest.weights[member]
        for c in range(len(columns)):
            columns[c, at] = forest.columns[c, member]
    lines = np.empty((forest.depth[row] + 1, other_count))
    parts = np.empty((len(lines), 3), np.int64)
    return _replay_parts(forest, row, count, columns, weights, merges, into, lines, parts)


@_inner
def _by_ending(forest: Forest, row: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A cluster's members, latest-ended first; for each, its merge and the place that it joined.

    A merge is its step, the two sizes and the height.
    """
    order, member = np.empty(count, np.int64), row
    order[0] = -len(forest.ended)  # the first member outlasts the others
    for at in range(1, count):
        member = forest.follower[member]
        order[at] = -forest.ended[member]
    if count > 2:
        order.sort()
    members, merges, into = (
        np.empty(count, np.int64),
        np.empty((count, 4)),
        np.empty(count, np.int64),
    )
    members[0] = row
    for at in range(1, count):
        step = -order[at]
        kept, members[at] = forest.pairs[step, 0], forest.pairs[step, 1]
        into[at] = 0 if kept == row else np.searchsorted(order, -forest.ended[kept])
        merges[at, 0], merges[at, 3] = step, forest.heights[step]
        merges[at, 1], merges[at, 2] = forest.pair_sizes[step, 0], forest.pair_sizes[step, 1]
    return members, merges, into


@_inner(refcounts=False)
def _replay_parts(
    forest: Forest,
    row: int,
    count: int,
    columns: np.ndarray,
    weights: np.ndarray,
    merges: np.ndarray,
    into: np.ndarray,
    lines: np.ndarray,
    parts: np.ndarray,
) -> float:
    """`lines` and `parts` are a stack. A part is its first row, its count and its line's length."""
    top, member, previous, size = -1, row, row, 0.0
    sizes, sized = lines[-1], len(weights)  # of the other's parts, when there are this many
    for k in range(sized):
        sizes[k] = weights[k]
    for _ in range(count):
        top += 1
        parts[top, 0], parts[top, 1] = member, 1
        line, size = lines[top], forest.weights[member]
        # A further copy goes on with the line that the last one left here.
        if previous == row or not _are_later_copies(forest, previous, member):
            parts[top, 2] = len(line)
            complete_distances(forest.columns, member, columns, np.int64(0), np.bool_(True), line)
            for k in range(len(line) if forest.weighted else 0):
                line[k] *= math.sqrt(ward_factor(size, weights[k]))
            for k in range(len(line)):
                line[k] *= line[k]
        while top and parts[top, 1] == forest.pair_counts[forest.ended[parts[top, 0]], 1]:
            step = forest.ended[parts[top, 0]]
            top -= 1
            a, b, gap = lines[top], lines[top + 1], forest.heights[step]
            na, nb = forest.pair_sizes[step, 0], forest.pair_sizes[step, 1]
            parts[top + 1, 2] = _advance(b, parts[top + 1, 2], nb, merges, into, step)
            length = _advance(a, parts[top, 2], na, merges, into, step)
            parts[top, 1], parts[top, 2] = parts[top, 1] + parts[top + 1, 1], length
            for k in range(sized - 1, length - 1, -1):
                sizes[np.uint64(into[k])] = merges[k, 1] + merges[k, 2]
            for k in range(sized, length):
                sizes[np.uint64(into[k])] = merges[k, 1]
            sized = length
            for k in range(length):
                a[k] = ward_update(a[k], b[k], gap, na, nb, sizes[k])
            size = na + nb
        previous, member = member, forest.follower[member]
    _advance(lines[0], parts[0, 2], size, merges, into, len(forest.ended))
    return lines[0, 0]


@kernel(inline="always")
def _are_later_copies(forest: Forest, row: int, other: int) -> bool:
    step, other_step = forest.ended[row], forest.ended[other]
    return (
        (forest.heights[step] == 0)
        & (forest.heights[other_step] == 0)
        & (forest.pairs[step, 0] == forest.pairs[other_step, 0])
        & (forest.weights[row] == forest.weights[other])
    )


@_inner(refcounts=False)
def _advance(
    line: np.ndarray, length: int, size: float, merges: np.ndarray, into: np.ndarray, step: int
) -> int:
    """Make the other cluster's merges before `step` in the line of a part; return its length."""
    while length > 1 and merges[length - 1, 0] < step:
        length -= 1
        gone = np.uint64(length)
        kept, na, nb, gap = np.uint64(into[gone]), merges[gone, 1], merges[gone, 2], merges[gone, 3]
        line[kept] = ward_update(line[kept], line[gone], gap, na, nb, size)
    return length
