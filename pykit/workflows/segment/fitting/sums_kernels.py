"""Sums of coded answers by segment."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel(refcounts=False)
def add_by_group(
    matrix: np.ndarray, weights: np.ndarray, groups: np.ndarray, sums: np.ndarray
) -> None:
    for row in range(len(matrix)):
        group, weight = groups[row], weights[row]
        for column in range(matrix.shape[1]):
            sums[group, column] += weight * matrix[row, column]
