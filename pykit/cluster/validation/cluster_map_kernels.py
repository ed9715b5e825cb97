"""The search for the smallest ellipse around points."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel
def reweigh(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, slack: float, most_steps: int
) -> tuple[float, float, float, float, float, float]:
    """Titterington's (1976) steps, until the largest squared distance is within `slack` of 2.

    Gives the weighted centre, the moments xx, xy and yy about it, and that distance.
    """
    cx = cy = xx = xy = yy = largest = 0.0
    for _ in range(most_steps):
        cx = cy = xx = xy = yy = largest = 0.0
        for k in range(len(x)):
            cx, cy = cx + weights[k] * x[k], cy + weights[k] * y[k]
        for k in range(len(x)):
            dx, dy, weight = x[k] - cx, y[k] - cy, weights[k]
            xx, xy, yy = xx + weight * dx * dx, xy + weight * dx * dy, yy + weight * dy * dy
        slope = xy / xx
        for k in range(len(x)):
            along, across = x[k] - cx, y[k] - cy - slope * (x[k] - cx)
            square = along * along / xx + across * across / (yy - slope * xy)
            largest, weights[k] = max(largest, square), weights[k] * square / 2
        if largest <= 2 + slack:
            break
    return cx, cy, xx, xy, yy, largest
