"""spatstat's distance transform: each pixel takes the nearest of its neighbours' sources.

Two sweeps, after Danielsson (1980), Computer Graphics and Image Processing 14. They can miss the
nearest source, which makes a distance too long by a part of a pixel.
"""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel(refcounts=False)
def seed_corners(
    px: np.ndarray,
    py: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    source: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Offer each point to the four pixels around it. `x` and `y` overhang the grid by one."""
    dx, dy = x[1] - x[0], y[1] - y[0]
    for i in range(len(px)):
        left, low = int(np.floor((px[i] - x[1]) / dx)) + 1, int(np.floor((py[i] - y[1]) / dy)) + 1
        first, one = np.uintp(min(max(left, 0), len(x) - 2)), np.uintp(1)
        lowest = np.uintp(min(max(low, 0), len(y) - 2))
        for row in (lowest, lowest + one):
            for column in (first, first + one):
                square = (x[column] - px[i]) ** 2 + (y[row] - py[i]) ** 2
                if square < squares[row, column]:
                    source[row, column], squares[row, column] = i, square


@kernel(refcounts=False)
def sweep(
    px: np.ndarray,
    py: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    source: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Spread the sources up the grid and then down it. Its outermost pixels are only read."""
    rows, columns = source.shape
    for way in (1, -1):
        for step in range(1, rows - 1):
            row = step if way > 0 else rows - 1 - step
            for along in range(1, columns - 1):
                column = along if way > 0 else columns - 1 - along
                for turn in range(4):  # the three in the row before, and the one beside
                    other = (
                        (row - way, column + way * (turn - 1)) if turn < 3 else (row, column - way)
                    )
                    if squares[other] < squares[row, column]:  # only a nearer pixel is asked
                        i = source[other]
                        square = (x[column] - px[i]) ** 2 + (y[row] - py[i]) ** 2
                        if square < squares[row, column]:
                            source[row, column], squares[row, column] = i, square
