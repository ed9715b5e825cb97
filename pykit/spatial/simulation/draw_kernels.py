"""Many random patterns in a rectangle in one call, since Python's cost would exceed the draws'."""

from __future__ import annotations

import numpy as np

from pykit.core.random.counting_kernels import poisson
from pykit.core.random.sampling_kernels import fill_indices, fill_uniform
from pykit.core.threads import kernel


@kernel
def in_rectangle(
    generator: tuple[np.ndarray, bool],
    count: int,
    size: float,
    exactly: bool,
    frame: tuple[float, float, float, float],
    marks: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The x, y and ends of `count` patterns with `size` points, on average or `exactly`.

    `frame` has a corner and the sides. Each point's choice among `marks` is drawn and dropped.
    """
    (state, rounding), (left, bottom, width, height) = generator, frame
    ends, drawn = np.zeros(count + 1, np.int64), []
    for k in range(count):
        n = int(size if exactly else poisson(state, size))
        drawn.append(np.empty(2 * n))
        fill_uniform(state, drawn[k])
        fill_indices(state, marks, rounding, np.empty(n if marks else 0, np.int64))
        ends[k + 1] = ends[k] + n
    x, y = np.empty(ends[-1]), np.empty(ends[-1])
    for k, shares in enumerate(drawn):
        own_x, own_y, n = x[ends[k] :], y[ends[k] :], len(shares) // 2
        for i in range(n):
            own_x[i], own_y[i] = left + width * shares[i], bottom + height * shares[n + i]
    return x, y, ends
