"""spatstat's tests of a covariate's distribution at the points."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pykit.base.models.significance.result import TestResult
from pykit.base.models.significance.shapes import ks_test
from pykit.core.random.stream import RandomStream
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface, values_near
from pykit.spatial.models.covariate_effect import as_image, covariate_values


def _shares_below(
    values: np.ndarray, pixels: np.ndarray, jitter: RandomStream | None
) -> np.ndarray:
    """The share of the pixels at or below each value, straight between their levels."""
    levels, counts = np.unique(pixels, return_counts=True)
    if values.min() < levels[0]:
        levels, counts = np.append(values.min(), levels), np.append(0, counts)
    shares = np.interp(values, levels, counts.cumsum() / len(pixels))
    if jitter is not None:
        shares += jitter.runif(len(shares), -1, 1) / max(100, 2 * len(shares))
    return shares.clip(0, 1)


def cdf_test(points: Points, covariate: Any, jitter: RandomStream | None = None) -> Any:
    """Kolmogorov and Smirnov's test that a covariate is at the points as it is over the window."""
    shares = _shares_below(*covariate_values(points, covariate, jitter), jitter)
    test = ks_test(shares, lambda share: share)
    return replace(test, method="Spatial Kolmogorov-Smirnov test of CSR in two dimensions")


def berman_test(
    points: Points, covariate: Any, jitter: RandomStream | None = None, *, which: str = "Z1"
) -> TestResult:
    """Berman's test of the covariate's sum at the points ("Z1"), or of its ranks' ("Z2")."""
    from scipy.special import ndtr

    at_points, pixels = covariate_values(points, covariate, jitter)
    shares = _shares_below(at_points, pixels, jitter)  # R draws their noise for either test
    if which == "Z1":
        weight = len(points) / points.window.area * as_image(covariate, points).cell_area
        z = (at_points.sum() - weight * pixels.sum()) / np.sqrt(weight * (pixels**2).sum())
    else:
        z = np.sqrt(12 / len(points)) * (shares - 0.5).sum()
    method = f"Berman {which} test of CSR in two dimensions"
    return TestResult(method, "", which, z, 2 * ndtr(-abs(z)), alternative="two.sided")


def area_under_roc(points: Points, covariate: Any) -> float:
    """The chance that the covariate is higher at a point than at a random place."""
    at_points, pixels = covariate_values(points, covariate, None)
    if isinstance(covariate, Surface):  # not interpolated, as it is for the tests
        at_points = values_near(covariate, points.x, points.y)
    return float(_shares_below(at_points, pixels, None).mean())
