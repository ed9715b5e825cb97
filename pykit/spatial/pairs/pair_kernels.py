"""Smoothing the distances of pairs, from their moments in bins."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel
from pykit.spatial.summaries.strip_kernels import first_above


@kernel
def epanechnikov_sums(
    moments: np.ndarray, breaks: np.ndarray, r: np.ndarray, half_width: float
) -> np.ndarray:
    """At each r the sums of K(u) and of u K(u), for u = (r − distance) / half_width.

    The kernel is a polynomial, so four moments give them exactly if each r ± half_width is a break.
    """
    sums = np.zeros((2, len(r)))
    for k in range(len(r)):
        first = first_above(breaks, 0, len(breaks), r[k] - half_width)
        for at in range(first, first_above(breaks, 0, len(breaks), r[k] + half_width)):
            v, m0, m1 = (
                (r[k] - breaks[at]) / half_width,
                moments[0, at],
                moments[1, at] / half_width,
            )
            m2, m3 = moments[2, at] / half_width**2, moments[3, at] / half_width**3
            sums[0, k] += m0 * (1 - v * v) + 2 * v * m1 - m2
            sums[1, k] += m0 * (v - v**3) + m1 * (3 * v * v - 1) - 3 * v * m2 + m3
    return 0.75 / half_width * sums
