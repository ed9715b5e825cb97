"""Changes to a design's weights, and what each takes out of the variance."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.core.errors import InputError
from pykit.survey.design.stages import by_group, sums_by
from pykit.survey.raking import native as raking
from pykit.survey.raking.margins import Margin

CALIBRATIONS = ("linear", "raking", "logit")
# R's survey package projects out the margins of a raking in this many rounds.
_PROJECTIONS = 10
_MOST_STEPS, _MET = 100, 1e-13


@dataclass(frozen=True, eq=False)
class Adjustment:
    """`recipe` lets R repeat it. `residuals` takes the rows' weighted scores to what is left."""

    recipe: dict[str, Any]
    residuals: Callable[[np.ndarray], np.ndarray] | None = None


def post_stratified(weights: np.ndarray, margin: Margin) -> tuple[np.ndarray, Adjustment]:
    new, groups = raking.sweep([margin], weights), margin.codes + 1
    sizes = np.bincount(groups, weights)[:, None]

    def residuals(scores: np.ndarray) -> np.ndarray:
        totals = sums_by(groups, _per_weight(scores, new) * weights[:, None])
        return scores - _per_weight(totals, sizes[:, 0])[groups] * new[:, None]

    recipe = {"kind": "post_stratify", "codes": groups, "targets": margin.targets}
    return new, Adjustment(recipe, residuals)


def raked(
    weights: np.ndarray, margins: list[Margin], max_iter: int, tolerance: float
) -> tuple[np.ndarray, Adjustment]:
    new, steps = raking.before_last_sweep(margins, weights, max_iter, tolerance), []
    for margin in margins:
        new = raking.sweep([margin], new)
        steps.append((margin.codes + 1, np.bincount(margin.codes + 1), new))

    recipe = {
        "kind": "rake",
        "codes": [groups for groups, _, _ in steps],
        "targets": [margin.targets for margin in margins],
        "max_iter": max_iter,
        "epsilon": tolerance / weights.sum(),
    }
    return new, Adjustment(recipe, _Projections(steps))


@dataclass(frozen=True, eq=False)
class _Projections:
    """Takes each margin's means out of the scores in turn, for several rounds.

    All that is taken out is a value for each category, so the rounds need not visit the rows.
    """

    steps: list[tuple[np.ndarray, np.ndarray, np.ndarray]]  # groups, their counts, weights then

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        average, spread, overlaps = self._matrices
        means = average @ scores
        taken = np.zeros(means.shape)
        for own, overlap in overlaps * _PROJECTIONS:
            taken[own] += means[own] - overlap @ taken
        removed = spread @ taken
        return np.subtract(scores, removed, out=removed)

    @functools.cached_property
    def _matrices(self) -> tuple[Any, Any, list[tuple[slice, Any]]]:
        """From rows to categories, back again, and for each margin both in one."""
        from scipy import sparse

        averages, spreads = [], []
        for groups, counts, then in self.steps:
            shares = _per_weight(np.ones((len(then), 1)), then * counts[groups])[:, 0]
            averages.append(by_group(groups, shares).tocsr())
            spreads.append(by_group(groups, then).T)
        spread = sparse.hstack(spreads, "csr")
        edges = itertools.pairwise(np.cumsum([0, *(one.shape[0] for one in averages)]))
        overlaps = [(slice(*own), one @ spread) for own, one in zip(edges, averages, strict=True)]
        return sparse.vstack(averages, "csc"), spread, overlaps


def calibrated(
    weights: np.ndarray, X: np.ndarray, totals: np.ndarray, method: str, bounds: tuple[float, float]
) -> tuple[np.ndarray, Adjustment]:
    """Deville and Särndal (1992): Newton's method for the factors that give `totals`."""
    multipliers, sizes = np.zeros(X.shape[1]), np.abs(X).T @ weights + np.abs(totals)
    for _ in range(_MOST_STEPS):
        factors, slopes = _factors(X @ multipliers, method, *bounds)
        gaps = totals - X.T @ (weights * factors)
        if not np.isfinite(gaps).all() or (np.abs(gaps) <= _MET * sizes).all():
            break
        information = (X * (weights * slopes)[:, None]).T @ X / np.outer(sizes, sizes)
        multipliers += np.linalg.lstsq(information, gaps / sizes, rcond=None)[0] / sizes
    if not (np.abs(gaps) <= 1e-9 * sizes).all():
        raise InputError(
            "no weights of this kind give those totals; widen the bounds, or check the totals"
        )
    new, roots = weights * factors, np.sqrt(weights)[:, None]
    left, singular, _ = np.linalg.svd(X * roots / sizes, full_matrices=False)
    basis = left[:, singular > 1e-10 * singular[0]]

    def residuals(scores: np.ndarray) -> np.ndarray:
        scaled = _per_weight(scores, new) * roots
        return (scaled - basis @ (basis.T @ scaled)) * roots * factors[:, None]

    recipe = {"kind": "calibrate", "X": X, "totals": totals, "method": method, "bounds": bounds}
    return new, Adjustment(recipe, residuals)


def _factors(u: np.ndarray, method: str, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """The factor for each weight, and its derivative."""
    if method == "logit":
        from scipy.special import expit

        steepness = (high - low) / ((high - 1) * (1 - low))
        share = expit(steepness * u + np.log((1 - low) / (high - 1)))
        return low + (high - low) * share, (high - low) * steepness * share * (1 - share)
    free = 1 + u if method == "linear" else np.exp(np.minimum(u, 50))
    slope = 1 if method == "linear" else free
    return np.clip(free, low, high), ((free > low) & (free < high)) * slope


def trimmed(
    weights: np.ndarray, low: float, high: float, strict: bool
) -> tuple[np.ndarray, Adjustment]:
    """What is cut off is shared equally among the weights that were never cut."""
    new, cut = weights, np.zeros(len(weights), bool)
    while (outside := (new < low) | (new > high)).any():
        cut |= outside
        if cut.all():
            raise InputError(f"no weights between {low:g} and {high:g} keep the total weight")
        excess, new = (new - np.clip(new, low, high)).sum(), np.clip(new, low, high)
        new[~cut] += excess / (~cut).sum()
        if not strict:
            break
    return new, Adjustment({"kind": "trim", "bounds": (low, high), "strict": strict})


def _per_weight(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.divide(
        values, weights[:, None], out=np.zeros(values.shape), where=weights[:, None] != 0
    )
