"""spatstat's distance transform: each pixel takes the nearest of its neighbours' sources.

Two sweeps, after Danielsson (1980), Computer Graphics and Image Processing 14. They can miss the
nearest source, which makes a distance too long by a part of a pixel. The pixels' centres, `x` and
`y`, overhang the grid by one.
"""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel, lanes
from pykit.core.threads.lanes import LANES

_POINTS_AT_A_TIME = 512


@kernel
def corner_sources(px: np.ndarray, py: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each pixel, the nearest of the points that have it at a corner, or else -1."""
    dx, dy, width, one = x[1] - x[0], y[1] - y[0], np.uintp(len(x)), np.uintp(1)
    best = np.full(2 * len(y) * len(x), np.inf)  # each pixel's square and tag, in one cache line
    best[1::2] = 0.0
    left, low = np.empty(_POINTS_AT_A_TIME, np.uint32), np.empty(_POINTS_AT_A_TIME, np.uint32)
    for start in range(0, len(px), _POINTS_AT_A_TIME):
        across, up = px[start : start + _POINTS_AT_A_TIME], py[start : start + _POINTS_AT_A_TIME]
        x1, y1 = x[1], y[1]
        for k in range(len(across)):
            left[k] = np.int32(min(max(np.floor((across[k] - x1) / dx) + 1, 0.0), len(x) - 2.0))
            low[k] = np.int32(min(max(np.floor((up[k] - y1) / dy) + 1, 0.0), len(y) - 2.0))
        for k in range(len(across)):
            column, row, tag = np.uintp(left[k]), np.uintp(low[k]), start + k + 1.0
            before, after = (x[column] - across[k]) ** 2, (x[column + one] - across[k]) ** 2
            below, above = (y[row] - up[k]) ** 2, (y[row + one] - up[k]) ** 2
            at = row * width + column
            _offer(best, at, tag, before + below)
            _offer(best, at + one, tag, after + below)
            _offer(best, at + width, tag, before + above)
            _offer(best, at + width + one, tag, after + above)
    return (-1 - best[1::2]).astype(np.int32)


@kernel(forceinline=True, refcounts=False)
def _offer(best: np.ndarray, pixel: int, tag: float, square: float) -> None:
    """A nearer point leaves its tag, negated. Tags rise, so the least is the last of those.

    LLVM would make any plainer choice a branch, which is often mispredicted.
    """
    at, beside = pixel + pixel, pixel + pixel + np.uintp(1)
    least = best[at]
    best[at], best[beside] = min(least, square), min(best[beside], np.copysign(tag, square - least))


@kernel
def swept_distances(
    px: np.ndarray, py: np.ndarray, x: np.ndarray, y: np.ndarray, source: np.ndarray
) -> np.ndarray:
    """Spread the sources up the grid and then down it. Its outermost pixels are only read."""
    rows, width = len(y), len(x)
    pixels, centres = np.full((3, len(source) + LANES), np.inf), np.zeros(width + LANES)
    squares, sx, sy, centres[:width] = pixels[0], pixels[1], pixels[2], x
    for row in range(rows):
        for column in range(width):
            at = np.uintp(row * width + column)
            if source[at] >= 0:
                sx[at], sy[at] = px[source[at]], py[source[at]]
                squares[at] = (x[column] - sx[at]) ** 2 + (y[row] - sy[at]) ** 2
    for way in (1, -1):
        for step in range(1, rows - 1):
            row = step if way > 0 else rows - 1 - step
            _from_the_row_before(pixels, centres, y[row], row * width, width, way)
            _from_beside(pixels, centres, y[row], row * width, width, way)
    found = np.empty((rows - 2, width - 2))
    for row in range(rows - 2):
        own = squares[(row + 1) * width + 1 :]
        for column in range(width - 2):
            found[row, column] = np.sqrt(own[column])
    return found


@kernel(refcounts=False)
def _from_the_row_before(
    pixels: np.ndarray, x: np.ndarray, y: float, first: int, width: int, way: int
) -> None:
    squares, sx, sy = pixels[0], pixels[1], pixels[2]
    for column in range(1, width - 1, LANES):
        at, centres = first + column, lanes.load(x, column)
        own, own_x, own_y = lanes.load(squares, at), lanes.load(sx, at), lanes.load(sy, at)
        inner = lanes.counting(column) < width - 1
        for turn in range(3):
            other = at + way * (turn - 1 - width)
            its_x, its_y = lanes.load(sx, other), lanes.load(sy, other)
            offer = (centres - its_x) * (centres - its_x) + (y - its_y) * (y - its_y)
            # Only a nearer pixel is asked.
            taken = inner & (lanes.greater(lanes.load(squares, other), offer) < own)
            own = lanes.where(taken, offer, own)
            own_x, own_y = lanes.where(taken, its_x, own_x), lanes.where(taken, its_y, own_y)
        lanes.store(squares, at, own)
        lanes.store(sx, at, own_x)
        lanes.store(sy, at, own_y)


@kernel(refcounts=False)
def _from_beside(
    pixels: np.ndarray, x: np.ndarray, y: float, first: int, width: int, way: int
) -> None:
    squares, sx, sy = pixels[0], pixels[1], pixels[2]
    for step in range(1, width - 1):
        column = step if way > 0 else width - 1 - step
        at, other = np.uintp(first + column), np.uintp(first + column - way)
        offer = (x[np.uintp(column)] - sx[other]) ** 2 + (y - sy[other]) ** 2
        if max(squares[other], offer) < squares[at]:
            squares[at], sx[at], sy[at] = offer, sx[other], sy[other]
