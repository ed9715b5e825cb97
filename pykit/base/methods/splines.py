"""The cubic regression spline with shrinkage that mgcv fits by REML.

See Wood (2017), Generalized Additive Models, sections 5.3 and 6.2, and Wood (2011) for the search.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.interpolate import CubicSpline

from pykit.base.vectors.statistics import quantile

_KNOTS, _SHRINKAGE = 10, 0.1
# The defaults that the manual of gam.control gives.
_TOLERANCE, _LONGEST_STEP, _MOST_HALVINGS, _MOST_STEPS = 1e-6, 5, 30, 200
# The share by which a step may miss its promise, as the scores of R's iterations show it.
_MISS = 0.8

Criterion = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]


def shrunk_spline(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, at: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The curve of ``gam(y ~ s(x, bs = "cs"), method = "REML")`` and its standard error."""
    if len(distinct := np.unique(x)) < _KNOTS:
        raise ValueError(f"a spline needs {_KNOTS} distinct values of x")
    knots = quantile(distinct, np.linspace(0, 1, _KNOTS), names=False)
    basis = CubicSpline(knots, np.eye(_KNOTS), bc_type="natural")
    centred = linalg.qr(basis(x).sum(axis=0)[:, None])[0][:, 1:]

    def design(values: np.ndarray) -> np.ndarray:
        inside = values.clip(knots[0], knots[-1])
        curves = basis(inside) + (values - inside)[:, None] * basis(inside, 1)
        return np.column_stack([np.ones(len(values)), curves @ centred])

    X, rows = design(x), np.count_nonzero(weights)
    square, moments = X.T * weights @ X, X.T @ (weights * y)
    penalty = linalg.block_diag(0, centred.T @ _penalty(knots) @ centred)
    penalty *= np.trace(square[1:, 1:]) / np.trace(penalty)
    constant = (rows - 1) * np.log(2 * np.pi) - np.linalg.slogdet(penalty[1:, 1:])[1]
    constant -= np.log(weights[weights > 0]).sum()

    def fitted(smoothing: float) -> tuple[np.ndarray, np.ndarray, float]:
        inverse = np.linalg.inv(square + smoothing * penalty)
        slopes = inverse @ moments
        return inverse, slopes, weights @ (y - X @ slopes) ** 2

    def criterion(logs: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        smoothing, variance = np.exp(logs)
        inverse, slopes, rss = fitted(smoothing)
        pull, shrunk = smoothing * penalty @ slopes, smoothing * inverse @ penalty
        rough = slopes @ pull / variance
        misfit, lost = rss / variance + rough, np.trace(shrunk)
        counts = np.array([1 - _KNOTS, rows - 1])
        score = misfit - np.linalg.slogdet(inverse)[1] + counts @ logs + constant
        bend = rough - 2 * pull @ inverse @ pull / variance + lost - np.trace(shrunk @ shrunk)
        gradient = counts + np.array([rough + lost, -misfit])
        return score / 2, gradient / 2, np.array([[bend, -rough], [-rough, misfit]]) / 2

    # There can be two optima, so the search starts where R's does and takes its steps.
    start = np.log([1, np.mean(weights * (y - y.mean()) ** 2) / 10])
    inverse, slopes, rss = fitted(np.exp(_newton(criterion, start)[0]))
    variance, new = rss / (rows - np.trace(inverse @ square)), design(at)
    return new @ slopes, np.sqrt(variance * np.sum(new @ inverse * new, axis=1))


def _penalty(knots: np.ndarray) -> np.ndarray:
    """The integral of the squared second derivative, with a little on straight lines too.

    Rounding decides which line gets the smaller share, so these sums keep R's order.
    """
    gaps, inner = np.diff(knots), np.arange(_KNOTS - 2)
    differences = np.zeros((_KNOTS - 2, _KNOTS))
    differences[inner, inner], differences[inner, inner + 2] = 1 / gaps[:-1], 1 / gaps[1:]
    differences[inner, inner + 1] = -differences.sum(axis=1)
    bends = linalg.lapack.dptsv((gaps[:-1] + gaps[1:]) / 3, gaps[1:-1] / 6, differences)[2]
    rough = sum(map(np.outer, differences, bends), np.zeros((_KNOTS, _KNOTS)))
    sizes, directions = linalg.eigh((rough + rough.T) / 2, driver="evr")
    sizes[:2] = sizes[2] * np.array([_SHRINKAGE**2, _SHRINKAGE])
    return (directions * sizes) @ directions.T


def _newton(criterion: Criterion, at: np.ndarray) -> np.ndarray:
    """Newton's steps, halved until they gain about what they promise.

    Where the criterion is not convex, a steepest descent of up to 1 is taken if it gains more.
    """
    score, gradient, hessian = criterion(at)
    halves = 0.5 ** np.arange(_MOST_HALVINGS)[:, None]
    for _ in range(_MOST_STEPS):
        sizes, directions = np.linalg.eigh(hessian)
        whole = -directions @ (gradient @ directions / np.abs(sizes))
        whole /= max(np.abs(whole).max() / _LONGEST_STEP, 1)
        for step in halves * whole:
            gain, promise = score - criterion(at + step)[0], -step @ (gradient + hessian @ step / 2)
            slack = _TOLERANCE * (abs(score) + abs(at[1]))
            if gain > 0 and abs(gain - promise) < _MISS * (max(gain, abs(promise)) + slack):
                break
        descents = halves * -gradient / np.abs(gradient).max() if sizes[0] < 0 else []
        at, before = min(at + np.array([step, *descents]), key=lambda to: criterion(to)[0]), score
        score, gradient, hessian = criterion(at)
        if sizes[0] > 0 and max(before - score, *np.abs(gradient) / 5) <= slack:
            break
    return at
