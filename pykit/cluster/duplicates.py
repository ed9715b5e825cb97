"""Distinct rows, so that a method does the work for identical respondents once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.threads import kernel


@dataclass(frozen=True, eq=False)
class Distinct:
    """The m distinct rows among n, in order of first appearance, as R's `unique` has them.

    Attributes
    ----------
    first, last : (m,) int
        The first and the last row that holds each.
    inverse : (n,) int
        Which of them each row is, so ``values[first][inverse]`` is `values`.
    counts : (m,) int
    """

    first: np.ndarray
    last: np.ndarray
    inverse: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    def totals(self, weights: np.ndarray | None) -> np.ndarray:
        """Each distinct row's total weight as floats: its count if there are no weights."""
        return np.bincount(self.inverse, weights, len(self)).astype(np.float64, copy=False)


def distinct_rows(values: np.ndarray) -> Distinct:
    """Find the distinct rows of a numeric (n, p) array in O(np). NaN equals NaN, -0 equals 0."""
    values = read_only(np.ascontiguousarray(values, dtype=np.float64))
    slots = np.full(1 << (2 * len(values)).bit_length(), -1)
    first, last, inverse, counts = (np.zeros(len(values), np.int64) for _ in range(4))
    found = _number_rows(values, values.view(np.uint64), slots, first, last, inverse, counts)
    return Distinct(first[:found], last[:found], inverse, counts[:found])


@kernel
def _number_rows(
    values: np.ndarray,
    bits: np.ndarray,
    slots: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    inverse: np.ndarray,
    counts: np.ndarray,
) -> int:
    rows, width = values.shape
    mask, found = len(slots) - 1, 0
    for row in range(rows):
        code = np.uint64(0)
        for c in range(width):
            # 0.0 and -0.0 differ in their bits, as NaNs can, but must hash alike.
            word = bits[row, c] if abs(values[row, c]) > 0 else np.uint64(1)
            code = (code ^ word ^ (word >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
            code ^= code >> np.uint64(29)
        slot = np.int64(code >> np.uint64(1)) & mask
        while slots[slot] >= 0:
            other, same = first[slots[slot]], True
            for c in range(width):
                a, b = values[row, c], values[other, c]
                same &= (a == b) | ((a != a) & (b != b))
            if same:
                break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot], first[found] = found, row
            found += 1
        number = slots[slot]
        inverse[row], last[number] = number, row
        counts[number] += 1
    return found
