"""spatstat's test of a covariate's distribution at the points."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pykit.base.models.significance.shapes import ks_test
from pykit.core.random.stream import RandomStream
from pykit.spatial.geometry.points import Points
from pykit.spatial.models.covariate_effect import covariate_values


def cdf_test(points: Points, covariate: Any, jitter: RandomStream | None = None) -> Any:
    """Kolmogorov and Smirnov's test that a covariate is at the points as it is over the window."""
    at_points, pixels = covariate_values(points, covariate, jitter)
    levels, counts = np.unique(pixels, return_counts=True)
    if at_points.min() < levels[0]:
        levels, counts = np.append(at_points.min(), levels), np.append(0, counts)
    shares = np.interp(at_points, levels, counts.cumsum() / len(pixels))
    if jitter is not None:
        shares += jitter.runif(len(shares), -1, 1) / max(100, 2 * len(shares))
    test = ks_test(shares.clip(0, 1), lambda share: share)
    return replace(test, method="Spatial Kolmogorov-Smirnov test of CSR in two dimensions")
