"""Gaussian sums through a lattice. Places `u` and `v` count its nodes.

A Gaussian is the convolution of two of half its variance. With nodes `STEP` sigmas apart and
`WIDTH` of them across a kernel, the trapezoid rule gives that to 1e-14.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel, lanes
from pykit.core.threads.lanes import LANES

STEP, WIDTH = 0.38, 4 * LANES
_SCALE = 2 * STEP * STEP / math.pi
_FAST = {"contract", "reassoc"}
# For each node, the kernel as a polynomial in a place's offset, -1 to 1, from its cell's middle.
_OFFSETS = np.cos(np.pi * (np.arange(13) + 0.5) / 13)
_GAPS = np.arange(WIDTH) - (WIDTH - 1 + _OFFSETS[:, None]) / 2
_TERMS = np.linalg.solve(np.vander(_OFFSETS), np.exp(-((_GAPS * STEP) ** 2))).copy()


@kernel(fastmath={"contract"}, forceinline=True, refcounts=False)
def _half_kernel(position: float, factors: np.ndarray) -> int:
    """Fill `factors` for the nodes about `position`; return the first."""
    offset = 2 * (position - int(position)) - 1
    for k in range(0, WIDTH, LANES):
        heights = lanes.load(_TERMS, k)
        for power in range(1, len(_TERMS)):
            heights = heights * offset + lanes.load(_TERMS, power * WIDTH + k)
        lanes.store(factors, k, heights)
    return int(position) - (WIDTH // 2 - 1)


@kernel(fastmath=_FAST)
def spread(
    start: int, stop: int, u: np.ndarray, v: np.ndarray, weights: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """Add a Gaussian of half the variance for each point to a lattice."""
    lattice, along, down = np.zeros(shape), lanes.scratch(WIDTH), lanes.scratch(WIDTH)
    for i in range(start, stop):
        at, weight = _half_kernel(v[i], down) * shape[1] + _half_kernel(u[i], along), weights[i]
        for row in range(WIDTH):
            factor = down[row] * weight
            for k in range(0, WIDTH, LANES):
                more = lanes.load(along, k) * factor
                lanes.store(lattice, at + k, lanes.load(lattice, at + k) + more)
            at += shape[1]
    return lattice


@kernel(fastmath=_FAST, refcounts=False)
def gather(
    start: int, stop: int, u: np.ndarray, v: np.ndarray, lattice: np.ndarray, out: np.ndarray
) -> None:
    """Read the lattice through the other half of the Gaussian."""
    along, down, columns = lanes.scratch(WIDTH), lanes.scratch(WIDTH), lattice.shape[1]
    for j in range(start, stop):
        first = _half_kernel(v[j], down) * columns + _half_kernel(u[j], along)
        sums = lanes.spread(0)
        for row in range(WIDTH):
            at = first + row * columns
            line = lanes.load(lattice, at) * lanes.load(along, 0)
            for k in range(LANES, WIDTH, LANES):
                line = line + lanes.load(lattice, at + k) * lanes.load(along, k)
            sums = sums + line * down[row]
        out[j] = lanes.total(sums) * _SCALE


@kernel(fastmath=_FAST)
def gather_grid(
    start: int, stop: int, u: np.ndarray, v: np.ndarray, lattice: np.ndarray, out: np.ndarray
) -> None:
    """`gather` at every u in some rows v, which share their sums down the lattice."""
    along, firsts = np.empty((len(u), WIDTH)), np.empty(len(u), np.uintp)
    for j in range(len(u)):
        firsts[j] = _half_kernel(u[j], along[j])
    down, columns = np.empty(WIDTH), np.empty(lattice.shape[1])
    for i in range(start, stop):
        row = _half_kernel(v[i], down)
        columns[:] = 0.0
        for r in range(WIDTH):
            factor, line = down[r], np.uintp(row + r)
            for c in range(len(columns)):
                columns[c] += factor * lattice[line, c]
        for j in range(len(u)):
            total, first = 0.0, firsts[j]
            for c in range(np.uintp(WIDTH)):
                total += columns[first + c] * along[j, c]
            out[i * len(u) + j] = total * _SCALE
