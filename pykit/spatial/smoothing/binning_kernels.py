"""Counting points in pixels."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel
def count_in_pixels(
    start: int,
    stop: int,
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    first: tuple[float, float],
    steps: tuple[float, float],
    shape: tuple[int, int],
) -> np.ndarray:
    """Each point goes to the nearest centre, a half to the even one. No `weights` means ones."""
    counts = np.zeros(shape)
    for i in range(np.uintp(start), np.uintp(stop)):
        column = min(max(np.rint((x[i] - first[0]) / steps[0]), 0.0), shape[1] - 1.0)
        row = min(max(np.rint((y[i] - first[1]) / steps[1]), 0.0), shape[0] - 1.0)
        counts[np.uintp(row), np.uintp(column)] += weights[i] if len(weights) else 1.0
    return counts
