"""Sums of Gaussian kernels along a line, exact or binned."""

from __future__ import annotations

import math

import numpy as np

_TERMS_AT_A_TIME = 1_000_000


def linear_counts(data: np.ndarray, low: float, high: float, count: int) -> np.ndarray:
    """Shares of each value at the two nodes beside it; one more node takes those at the top."""
    place = (data - low) / ((high - low) / (count - 1)) + 1
    right = place.astype(int)
    above = np.bincount(right, place - right, count + 1)
    return np.append((np.bincount(right, minlength=count + 1) - above)[1:], 0) + above


def smoothed(counts: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """`taps` are a symmetric kernel from its middle outwards."""
    return np.convolve(counts, np.append(taps[:0:-1], taps))[len(taps) - 1 :][: len(counts)]


def normal(u: np.ndarray) -> np.ndarray:
    return np.exp(-(u**2) / 2) / math.sqrt(2 * math.pi)


def sum_at(data: np.ndarray, h: float, x: np.ndarray) -> np.ndarray:
    blocks = np.array_split(data, 1 + len(data) * len(x) // _TERMS_AT_A_TIME)
    total = np.zeros(len(x))
    for block in blocks:
        total += normal((x[:, None] - block) / h).sum(axis=1)
    return total / (h * len(data))


def binned_at(data: np.ndarray, h: float, x: np.ndarray) -> np.ndarray:
    """As R's ``density`` gives it at 512 even steps `x` that span the data."""
    nodes, step = np.linspace(x[0] - 4 * h, x[-1] + 4 * h, len(x), retstep=True)
    counts = linear_counts(data, nodes[0], nodes[-1], len(x))[:-1]
    return np.interp(x, nodes, smoothed(counts, normal(np.arange(len(x)) * step / h))) / (
        h * len(data)
    )
