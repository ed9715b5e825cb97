"""The EM algorithm for latent classes of categorical answers (Goodman 1974).

`chances` is (classes, categories + 1), and `codes[pattern, variable]` is one of its columns. The
last stands for no answer, and holds ones. Variable v has the columns from `edges[v]` on.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel

LEAST_CHANCE = 1e-15
# A pattern less likely than this, as in a wide survey, is worked out again in logarithms.
_NEAR_UNDERFLOW = 1e-280


@kernel
def climb(
    codes: np.ndarray,
    counts: np.ndarray,
    edges: np.ndarray,
    members: np.ndarray,
    tolerance: float,
    most_steps: int,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The mean log-likelihood, chances and classes' shares, once a step gains under `tolerance`.

    It starts from the (patterns, classes) `members`.
    """
    k, everyone = members.shape[1], counts.sum()
    chances, sums = np.ones((k, edges[-1] + 1)), np.zeros((k, edges[-1] + 1))
    shares, sizes, joint = np.full(k, 1 / k), np.zeros(k), np.empty(k)
    for pattern in range(len(codes)):
        for own in range(k):
            _count(codes, pattern, own, members[pattern, own], sums)
    _estimate(sums, edges, chances)
    mean = -math.inf
    for _ in range(most_steps):
        logs, likelihood = np.log(chances), 0.0
        for pattern in range(len(codes)):
            total = scale = 0.0
            for own in range(k):
                chance = shares[own]
                for variable in range(codes.shape[1]):
                    chance *= chances[own, codes[pattern, variable]]
                joint[own] = chance
                total += chance
            if total < _NEAR_UNDERFLOW:
                total, scale = _scaled(codes, pattern, shares, logs, joint)
            likelihood += counts[pattern] * (math.log(total) + scale)
            weight = counts[pattern] / total
            for own in range(k):
                sizes[own] += weight * joint[own]
                _count(codes, pattern, own, weight * joint[own], sums)
        _estimate(sums, edges, chances)
        for own in range(k):
            shares[own], sizes[own] = max(sizes[own] / everyone, LEAST_CHANCE), 0.0
        before, mean = mean, likelihood / everyone
        if not abs(mean - before) >= tolerance:
            break
    return mean, chances, shares


@kernel(refcounts=False, forceinline=True)
def _count(codes: np.ndarray, pattern: int, own: int, weight: float, sums: np.ndarray) -> None:
    for variable in range(codes.shape[1]):
        sums[own, codes[pattern, variable]] += weight


@kernel(refcounts=False)
def _scaled(
    codes: np.ndarray, pattern: int, shares: np.ndarray, logs: np.ndarray, joint: np.ndarray
) -> tuple[float, float]:
    """Fill `joint` over its largest value; returns its sum, and the logarithm of that value."""
    total, scale = 0.0, -math.inf
    for own in range(len(joint)):
        log = math.log(shares[own])
        for variable in range(codes.shape[1]):
            log += logs[own, codes[pattern, variable]]
        joint[own], scale = log, max(scale, log)
    for own in range(len(joint)):
        joint[own] = math.exp(joint[own] - scale)
        total += joint[own]
    return total, scale


@kernel(refcounts=False)
def _estimate(sums: np.ndarray, edges: np.ndarray, chances: np.ndarray) -> None:
    """Each category's share of those who answered, from `sums`, which are then cleared."""
    for own in range(len(sums)):
        for variable in range(len(edges) - 1):
            answered = 0.0
            for column in range(edges[variable], edges[variable + 1]):
                answered += sums[own, column]
            for column in range(edges[variable], edges[variable + 1]):
                share = sums[own, column] / answered
                chances[own, column] = LEAST_CHANCE if share < LEAST_CHANCE else share
                sums[own, column] = 0.0
