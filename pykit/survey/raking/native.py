"""The native engine of raking: iterative proportional fitting."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.survey.raking.margins import Margin

# Trimming and raking take turns until no weight moves by this share of the largest.
SETTLED = 1e-12


def fit(
    margins: list[Margin],
    design: np.ndarray,
    max_iter: int,
    tolerance: float,
    bounds: tuple[float, float] | None,
) -> np.ndarray:
    """Sweep the margins until no category's total moves by `tolerance`, then trim if asked.

    Rows with the same answers get the same factor, so the sweeps run over such cells.
    """
    cell_of = _cells(margins, design if bounds else None)
    sizes, start = np.bincount(cell_of), np.bincount(cell_of, design)
    example = np.empty(len(sizes), np.int64)
    example[cell_of] = np.arange(len(cell_of))
    margins = [replace(margin, codes=margin.codes[example]) for margin in margins]

    weights = sweep(margins, before_last_sweep(margins, start, max_iter, tolerance))
    if bounds:
        for _ in range(max_iter):
            before, trimmed = weights, np.clip(weights, bounds[0] * sizes, bounds[1] * sizes)
            if (trimmed == weights).all():
                break
            weights = sweep(margins, trimmed)
            if (np.abs(weights - before) / sizes).max() < SETTLED * (weights / sizes).max():
                break
    return design * (weights / start)[cell_of]


def before_last_sweep(
    margins: list[Margin], weights: np.ndarray, max_iter: int, tolerance: float
) -> np.ndarray:
    totals = _all_totals(margins, weights)
    for _ in range(max_iter - 1):
        swept, before = sweep(margins, weights), totals
        totals = _all_totals(margins, swept)
        if np.abs(totals - before).max() < tolerance:
            break
        weights = swept
    return weights


def within_bounds(weights: np.ndarray, bounds: tuple[float, float]) -> np.ndarray:
    """The weights times the one factor that keeps their total once they are cut to `bounds`."""
    from scipy.optimize import brentq

    total = weights.sum()

    def cut(exponent: float) -> np.ndarray:
        return np.clip(weights * np.exp(exponent), *bounds)

    if abs(cut(0).sum() / total - 1) < SETTLED:
        return cut(0)
    return cut(brentq(lambda exponent: cut(exponent).sum() - total, -200, 200, xtol=1e-15))


def _cells(margins: list[Margin], design: np.ndarray | None) -> np.ndarray:
    key, span = np.zeros(len(margins[0].codes), np.int64), 1
    if design is not None:
        key, levels = pd.factorize(design)
        span = len(levels)
    for margin in margins:
        width = len(margin.targets) + 1
        if span * width >= 2**62:
            key, levels = pd.factorize(key)
            span = len(levels)
        key, span = key * width + (margin.codes + 1), span * width
    return pd.factorize(key)[0]


def _all_totals(margins: list[Margin], weights: np.ndarray) -> np.ndarray:
    return np.concatenate([margin.totals(weights) for margin in margins])


def sweep(margins: list[Margin], weights: np.ndarray) -> np.ndarray:
    for margin in margins:
        totals, targets = margin.totals(weights), margin.targets
        if margin.codes.min() < 0:
            # Rows with no answer sit this step out, and the others share what they had.
            targets = margin.scaled_to(totals.sum()).targets
        factors = np.ones(len(totals) + 1)
        np.divide(targets, totals, out=factors[:-1], where=totals > 0)
        weights = weights * factors[margin.codes]
    return weights
