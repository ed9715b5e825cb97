"""Exact sums of an isotropic kernel with a peak of 1.

`power` is that of (1 - d²/reach²), or -1 for a Gaussian whose reach is 8 sigma.
An empty `weights` stands for ones.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel

_FAST = {"contract", "reassoc", "nnan", "ninf", "nsz"}
_EXPONENT_AT_REACH = 32.0
_TAYLOR = tuple(1 / math.factorial(k) for k in reversed(range(16)))
_LEAF = 64


@kernel(fastmath={"contract"}, forceinline=True)
def _decay(z: float) -> float:
    """exp(-z) for z up to 40, in arithmetic that vectorises."""
    small = z * (-1 / 64)
    value = small * _TAYLOR[0] + _TAYLOR[1]
    for term in _TAYLOR[2:]:
        value = value * small + term
    for _ in range(6):
        value = value * value
    return value


@kernel(fastmath=_FAST, forceinline=True)
def _profile(left: float, inverse: float, power: int) -> float:
    """The kernel where reach² - d² is `left`; `inverse` is 1/reach²."""
    share = max(left, 0.0) * inverse
    if power == 2:
        return share * share
    if power == 1:
        return share
    if power == 0:
        return 1.0 if left >= 0 else 0.0
    return _decay(_EXPONENT_AT_REACH * (1 - share)) if left >= 0 else 0.0


@kernel(fastmath=_FAST)
def scatter(
    start: int,
    stop: int,
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    across: np.ndarray,
    up: np.ndarray,
    steps: tuple[float, float],
    reach: float,
    power: int,
) -> np.ndarray:
    """Add each point to the cells in its reach, whose centres are `across` and `up`."""
    total = np.zeros((len(up), len(across)))
    square = reach * reach
    inverse, per_x, per_y = 1 / square, 1 / steps[0], 1 / steps[1]
    # Every point gets a block of one size, so that the loops' ends are predictable.
    wide = int(min(2 * reach * per_x + 1 + 2e-6, len(across)))
    high = int(min(2 * reach * per_y + 1 + 2e-6, len(up)))
    left, bottom = across[0] + reach, up[0] + reach
    for i in range(np.uintp(start), np.uintp(stop)):
        px, py, weight = x[i], y[i], weights[i] if len(weights) else 1.0
        column = np.uintp(min(max((px - left) * per_x + (1 - 1e-6), 0.0), len(across) - wide))
        row = np.uintp(min(max((py - bottom) * per_y + (1 - 1e-6), 0.0), len(up) - high))
        for r in range(row, row + np.uintp(high)):
            spare = square - (up[r] - py) ** 2
            for c in range(column, column + np.uintp(wide)):
                total[r, c] += weight * _profile(spare - (across[c] - px) ** 2, inverse, power)
    return total


@kernel(fastmath=_FAST)
def _pair_by_pair(
    near: np.ndarray, count: int, queries: np.ndarray, lo: int, hi: int, reach: float, power: int
) -> None:
    x, y, weights = near[0], near[1], near[2]
    square = reach * reach
    inverse = 1 / square
    for j in range(lo, hi):
        qx, qy, total = queries[0, j], queries[1, j], 0.0
        if power == 2:
            for i in range(count):
                left = max(square - (x[i] - qx) ** 2 - (y[i] - qy) ** 2, 0.0)
                total += weights[i] * left * left
            total *= inverse * inverse
        else:
            for i in range(count):
                left = square - (x[i] - qx) ** 2 - (y[i] - qy) ** 2
                total += weights[i] * _profile(left, inverse, power)
        queries[2, j] += total


@kernel(fastmath=_FAST)
def _settle(
    near: np.ndarray,
    count: int,
    queries: np.ndarray,
    lo: int,
    hi: int,
    box: tuple[float, float, float, float],
    reach: float,
    power: int,
    keep: np.ndarray,
) -> None:
    """Add, from their moments, the points that reach all of `box`; flag those that reach part."""
    x, y, weights = near[0], near[1], near[2]
    cx, cy = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    hx, hy = max(box[2] - cx, cx - box[0]), max(box[3] - cy, cy - box[1])
    square = reach * reach
    # The margins leave a point on the very rim to the pairwise test.
    outer, inner = square * (1 + 1e-9), square * (1 - 1e-9) if power >= 0 else -1.0
    m = mu = mv = muu = muv = mvv = mt = mtu = mtv = mtt = 0.0
    for i in range(count):
        u, v = x[i] - cx, y[i] - cy
        whole = (abs(u) + hx) ** 2 + (abs(v) + hy) ** 2 < inner
        some = max(abs(u) - hx, 0.0) ** 2 + max(abs(v) - hy, 0.0) ** 2 <= outer
        keep[i] = some & ~whole
        weight = weights[i]
        w = weight if whole else 0.0
        t = square - u * u - v * v
        wu, wv, wt = w * u, w * v, w * t
        m, mu, mv, mt = m + w, mu + wu, mv + wv, mt + wt
        muu, muv, mvv = muu + wu * u, muv + wu * v, mvv + wv * v
        mtu, mtv, mtt = mtu + wt * u, mtv + wt * v, mtt + wt * t
    if m == 0:
        return
    qx, qy, totals = queries[0, lo:hi], queries[1, lo:hi], queries[2, lo:hi]
    for j in range(hi - lo):
        # For this query, reach² - d² is t + a·u + b·v - s.
        a, b = 2 * (qx[j] - cx), 2 * (qy[j] - cy)
        s = (a * a + b * b) / 4
        linear = mt + a * mu + b * mv
        if power == 2:
            curved = mtt + 2 * (a * mtu + b * mtv + a * b * muv) + a * a * muu + b * b * mvv
            totals[j] += (curved - 2 * s * linear + s * s * m) * (1 / (square * square))
        else:
            totals[j] += (linear - s * m) * (1 / square) if power == 1 else m


@kernel
def _kept(near: np.ndarray, count: int, keep: np.ndarray) -> tuple[np.ndarray, np.intp]:
    fewer = np.empty((3, count))
    kept = np.uintp(0)
    for i in range(count):
        fewer[0, kept], fewer[1, kept], fewer[2, kept] = near[0, i], near[1, i], near[2, i]
        kept += np.uintp(keep[i])
    return fewer, np.intp(kept)


@kernel(fastmath=_FAST)
def _box(queries: np.ndarray, lo: int, hi: int) -> tuple[float, float, float, float]:
    x, y = queries[0, lo:hi], queries[1, lo:hi]
    xmin, ymin, xmax, ymax = x[0], y[0], x[0], y[0]
    for j in range(hi - lo):
        xmin, xmax, ymin, ymax = min(xmin, x[j]), max(xmax, x[j]), min(ymin, y[j]), max(ymax, y[j])
    return xmin, ymin, xmax, ymax


@kernel
def _partition(
    queries: np.ndarray, order: np.ndarray, lo: int, hi: int, axis: int, cut: float
) -> np.intp:
    """Move the queries at or below `cut` to the front, without a branch; return their end."""
    front = np.uintp(lo)
    for j in range(np.uintp(lo), np.uintp(hi)):
        below = queries[axis, j] <= cut
        for row in range(3):
            queries[row, j], queries[row, front] = queries[row, front], queries[row, j]
        order[j], order[front] = order[front], order[j]
        front += np.uintp(below)
    return np.intp(front)


@kernel
def sum_in_strip(
    west: float,
    east: float,
    points: np.ndarray,
    qx: np.ndarray,
    qy: np.ndarray,
    reach: float,
    power: int,
    out: np.ndarray,
) -> None:
    """The sum at each query with west <= x < east; `points` has rows x, y and weight.

    The queries are halved again and again. Each half inherits only the points whose rim crosses
    its box, so pairs are visited for a thin ring of points and not for the whole disc.
    """
    queries, order = np.zeros((3, len(qx))), np.empty(len(qx), np.intp)
    size = 0
    for j in range(len(qx)):
        queries[0, size], queries[1, size], order[size] = qx[j], qy[j], j
        size += (qx[j] >= west) & (qx[j] < east)
    if size == 0:
        return
    keep = np.empty(points.shape[1], np.bool_)
    pending = [(np.intp(0), size, points, points.shape[1])]
    while pending:
        lo, hi, near, count = pending.pop()
        box = _box(queries, lo, hi)
        _settle(near, count, queries, lo, hi, box, reach, power, keep)
        near, count = _kept(near, count, keep)
        axis = 0 if box[2] - box[0] >= box[3] - box[1] else 1
        cut = (box[axis] + box[axis + 2]) / 2
        if hi - lo > _LEAF and count > _LEAF // 2 and cut < box[axis + 2]:
            middle = _partition(queries, order, lo, hi, axis, cut)
            pending.append((middle, hi, near, count))
            pending.append((lo, middle, near, count))
        elif box[0] == box[2] and box[1] == box[3]:
            _pair_by_pair(near, count, queries, lo, lo + 1, reach, power)
            for j in range(lo + 1, hi):
                queries[2, j] = queries[2, lo]
        elif count:
            _pair_by_pair(near, count, queries, lo, hi, reach, power)
    for j in range(size):
        out[order[j]] = max(queries[2, j], 0.0)
