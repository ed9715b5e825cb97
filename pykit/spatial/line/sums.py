"""Sums of Gaussian kernels along a line, exact or binned."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

_TERMS_AT_A_TIME = 1_000_000
# About the middle of a box this wide, so many terms of its series give a kernel to rounding error.
_BOX, _TERMS = 0.125, 22
_UNDERFLOW = 39  # bandwidths


def linear_counts(
    data: np.ndarray, low: float, high: float, count: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Shares of each value at the two nodes beside it; one more node takes those at the top."""
    place = (data - low) / ((high - low) / (count - 1)) + 1
    right = place.astype(int)
    above = np.bincount(right, (place - right) * (1 if weights is None else weights), count + 1)
    return np.append((np.bincount(right, weights, count + 1) - above)[1:], 0) + above


def smoothed(counts: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """`taps` are a symmetric kernel from its middle outwards."""
    return np.convolve(counts, np.append(taps[:0:-1], taps))[len(taps) - 1 :][: len(counts)]


def normal(u: np.ndarray) -> np.ndarray:
    return np.exp(-(u**2) / 2) / math.sqrt(2 * math.pi)


def sum_at(data: np.ndarray, h: float, x: np.ndarray) -> np.ndarray:
    """The density at `x`, with even its far tails accurate for their size."""
    centres, series = _in_boxes(data, h)
    total = np.zeros(len(x))
    rows = np.arange(len(centres))
    for block in np.array_split(rows, 1 + len(rows) * len(x) // _TERMS_AT_A_TIME):
        u = ((x[:, None] - centres[block]) / h).clip(-_UNDERFLOW, _UNDERFLOW)
        terms = np.zeros(u.shape)
        for coefficients in series[::-1, block]:
            terms *= u
            terms += coefficients
        total += (normal(u) * terms).sum(axis=1)
    return total / (h * len(data))


def _in_boxes(data: np.ndarray, h: float) -> tuple[np.ndarray, np.ndarray]:
    """Greengard and Strain's sum of each box's kernels: one at its centre, times a power series."""
    box, steps = pd.factorize(np.rint(data / (_BOX * h)))
    centres = steps * (_BOX * h)
    offsets = (data - centres[box]) / h
    if 4 * len(centres) > len(data) or not np.abs(offsets).max() <= _BOX:
        return data, np.ones((1, len(data)))
    series, term = np.empty((_TERMS, len(centres))), np.exp(-(offsets**2) / 2)
    for power in range(_TERMS):
        series[power] = np.bincount(box, term) / math.factorial(power)
        term *= offsets
    return centres, series


def binned_at(data: np.ndarray, h: float, x: np.ndarray) -> np.ndarray:
    """As R's ``density`` gives it at 512 even steps `x` that span the data."""
    nodes, step = np.linspace(x[0] - 4 * h, x[-1] + 4 * h, len(x), retstep=True)
    counts = linear_counts(data, nodes[0], nodes[-1], len(x))[:-1]
    return np.interp(x, nodes, smoothed(counts, normal(np.arange(len(x)) * step / h))) / (
        h * len(data)
    )
