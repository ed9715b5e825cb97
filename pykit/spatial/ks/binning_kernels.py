"""Kernels for ks's two shortcuts. Positions are in steps from the grid's first node."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel


@kernel
def bin_linearly(
    xy: np.ndarray, weights: np.ndarray, low: np.ndarray, step: np.ndarray, counts: np.ndarray
) -> None:
    """Share each point's weight, or 1 if `weights` is empty, among its four nearest nodes."""
    rows, columns = counts.shape
    for point in range(len(xy)):
        across, up = (xy[point, 0] - low[0]) / step[0], (xy[point, 1] - low[1]) / step[1]
        column, row = min(max(int(across), 0), columns - 2), min(max(int(up), 0), rows - 2)
        right, top = across - column, up - row
        weight = weights[point] if len(weights) else 1.0
        counts[row, column] += weight * (1 - right) * (1 - top)
        counts[row, column + 1] += weight * right * (1 - top)
        counts[row + 1, column] += weight * (1 - right) * top
        counts[row + 1, column + 1] += weight * right * top


@kernel
def sum_in_boxes(
    first_row: int,
    stop_row: int,
    positions: np.ndarray,
    weights: np.ndarray,
    precision: np.ndarray,
    limits: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add to some rows each point's Gaussian, within the nodes at or below its two limits."""
    rows, columns = out.shape
    xx, xy, yy = precision[0, 0] / 2, precision[0, 1], precision[1, 1] / 2
    for point in range(len(positions)):
        x, y = positions[point, 0], positions[point, 1]
        left, right = _node(x + limits[0, 0], columns), _node(x + limits[1, 0], columns)
        bottom, top = _node(y + limits[0, 1], rows), _node(y + limits[1, 1], rows)
        for row in range(max(bottom, first_row), min(top + 1, stop_row)):
            dy = row - y
            for column in range(left, right + 1):
                dx = column - x
                out[row, column] += weights[point] * math.exp(
                    -dx * (xx * dx + xy * dy) - yy * dy**2
                )


@kernel
def _node(position: float, nodes: int) -> int:
    return int(min(max(position, 0.0), nodes - 1.0))
