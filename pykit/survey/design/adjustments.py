"""Changes to a design's weights, and what each takes out of the variance."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.core.errors import InputError
from pykit.survey.design.stages import sums_by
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

    def residuals(scores: np.ndarray) -> np.ndarray:
        for groups, counts, then in steps * _PROJECTIONS:
            means = _per_weight(sums_by(groups, _per_weight(scores, then)), counts)
            scores = scores - means[groups] * then[:, None]
        return scores

    recipe = {
        "kind": "rake",
        "codes": [groups for groups, _, _ in steps],
        "targets": [margin.targets for margin in margins],
        "max_iter": max_iter,
        "epsilon": tolerance / weights.sum(),
    }
    return new, Adjustment(recipe, residuals)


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
    return np.clip(free, low, high), ((free > low) & (free < high)) * (
        1 if method == "linear" else free
    )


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
