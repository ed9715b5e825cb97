"""The share of an isotropic kernel that lies in a polygon.

Seen from the kernel's centre, each edge adds the kernel's mass in its triangle. Beyond the
kernel's reach that is the angle of the edge, and over a run of far edges the angles telescope.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel

_NODES = (0.5 - math.sqrt(0.15), 0.5, 0.5 + math.sqrt(0.15))  # Gauss-Legendre, exact to degree 5
_WEIGHTS = (5 / 18, 8 / 18, 5 / 18)
_GAUSSIAN_PANELS_A_REACH = 16


@kernel(forceinline=True)
def _mass_over_square(square: float, power: int) -> float:
    """The mass within a distance, over that distance squared, in units of the reach."""
    if power < 0:
        return -math.expm1(-32 * square) / square if square > 0 else 32.0
    return 1.0 if power == 0 else 2 - square if power == 1 else 3 - square * (3 - square)


@kernel(forceinline=True)
def _triangle(height: float, begin: float, end: float, power: int) -> float:
    """2π times the mass in the triangle on an edge that runs from `begin` to `end`."""
    chord = math.sqrt(1 - height * height)
    low, high = max(begin, -chord), min(end, chord)
    total = 0.0
    if begin < low:
        total += math.atan2(height * (low - begin), height * height + begin * low)
    if end > high:
        total += math.atan2(height * (end - high), height * height + end * high)
    panels = 1 + int((high - low) * _GAUSSIAN_PANELS_A_REACH) if power < 0 else 1
    width = (high - low) / panels
    for panel in range(panels):
        for k in range(3):
            along = low + (panel + _NODES[k]) * width
            total += _WEIGHTS[k] * width * height * _mass_over_square(height**2 + along**2, power)
    return total


@kernel
def share_in_polygon(
    start: int,
    stop: int,
    x: np.ndarray,
    y: np.ndarray,
    edges: np.ndarray,
    ring_ends: np.ndarray,
    power: int,
    out: np.ndarray,
) -> None:
    """Lengths are in units of the kernel's reach; a row of `edges` ends with its length."""
    for j in range(start, stop):
        total, first = 0.0, 0
        for last in ring_ends:
            was_far, bx, by = False, 0.0, 0.0
            for e in range(first, last):
                ax, ay = edges[e, 0] - x[j], edges[e, 1] - y[j] + 0.0
                bx, by = edges[e, 2] - x[j], edges[e, 3] - y[j] + 0.0
                far = min(ax, bx) > 1 or max(ax, bx) < -1 or min(ay, by) > 1 or max(ay, by) < -1
                if not far:
                    length = edges[e, 4]
                    ux, uy = (bx - ax) / length, (by - ay) / length
                    height, begin = ax * uy - ay * ux, ax * ux + ay * uy
                    far = height**2 + max(begin, -begin - length, 0.0) ** 2 >= 1
                    if not far:
                        total += _triangle(height, begin, begin + length, power)
                if far != was_far:
                    total += math.atan2(ay, ax) * (1 if was_far else -1)
                    was_far = far
                if far and (ay < 0) != (by < 0) and (ax * by > ay * bx) == (by < 0):
                    total += 2 * math.pi if by < 0 else -2 * math.pi  # atan2's jump
            if was_far:
                total += math.atan2(by, bx)
            first = last
        out[j] = total / (2 * math.pi)
