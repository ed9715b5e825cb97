"""Weighted quantiles, which NumPy has only from version 2."""

from __future__ import annotations

from typing import Any

import numpy as np


def weighted_quantile(values: np.ndarray, shares: Any, weights: Any = None) -> np.ndarray:
    """The least value with each share of the weight at or below it. One of no weight never is."""
    weights = np.ones(len(values)) if weights is None else np.asarray(weights, float)
    values, weights = np.asarray(values)[weights != 0], weights[weights != 0]
    order = np.argsort(values, kind="stable")
    below = np.cumsum(weights[order])
    places = np.searchsorted(below, np.multiply(shares, below[-1]))  # as R's survey package rounds
    return values[order][np.minimum(places, len(below) - 1)]
