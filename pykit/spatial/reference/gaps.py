"""How far apart two answers are, for proving a known defect."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pykit.core.result import Quantity


def relative_error(values: Any, reference: Any) -> float:
    """The largest difference over the reference's peak; infinite if other entries are missing."""
    a, b = (np.ravel(np.asarray(side, float)) for side in (values, reference))
    if a.shape != b.shape or (np.isfinite(a) != (known := np.isfinite(b))).any():
        return np.inf
    gap = np.abs(a[known] - b[known]).max(initial=0)
    return float(gap and gap / np.abs(b[known]).max())


def largest_gap(ours: Mapping[str, Quantity], theirs: Mapping[str, Quantity]) -> float:
    """The largest relative error in any of their quantities."""
    if not theirs.keys() <= ours.keys():
        return np.inf
    return max((relative_error(ours[k].values, q.values) for k, q in theirs.items()), default=0.0)
