"""The curves of ``geom_smooth``, with their confidence bands."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.interpolate import CubicSpline

from pykit import base
from pykit.core.arguments import one_of

# From this many points in a group, the default is a spline and not loess.
LARGE_GROUP = 1000
_KNOTS, _SHRINKAGE, _FARTHEST = 10, 0.1, 25


def smoothed(data: pd.DataFrame, at: np.ndarray, params: Mapping[str, Any]) -> pd.DataFrame:
    """As in R, a group that cannot be fitted gets a warning and no curve."""
    fitter = _METHODS[one_of("method", params["method"], tuple(_METHODS))]
    try:
        centre, error, df, back = fitter(data, at, params)
    except (ValueError, np.linalg.LinAlgError) as failure:
        warnings.warn(f"A group is not smoothed: {failure}", stacklevel=2)
        return pd.DataFrame()
    found = pd.DataFrame({"x": at, "y": back(centre)})
    if not params["se"]:
        return found
    reach = base.qt((1 + params["level"]) / 2, df) * error
    return found.assign(ymin=back(centre - reach), ymax=back(centre + reach), se=error)


def _linear(data: pd.DataFrame, at: np.ndarray, params: Mapping[str, Any]) -> tuple[Any, ...]:
    from pykit.base.models.fits.linear import lm

    fit = lm(params["formula"] or "y ~ x", data[["x", "y"]], weights=data.get("weight"))
    found = fit.predict(pd.DataFrame({"x": at}), se=True)
    return np.asarray(found["fit"]), np.asarray(found["se.fit"]), fit.df_resid, np.asarray


def _generalised(data: pd.DataFrame, at: np.ndarray, params: Mapping[str, Any]) -> tuple[Any, ...]:
    from pykit.base.models.fits.generalised import glm

    formula, options = params["formula"] or "y ~ x", params["method_args"]
    fit = glm(formula, data[["x", "y"]], weights=data.get("weight"), **options)
    found = fit.predict(pd.DataFrame({"x": at}), which="linear", se=True)
    return np.asarray(found["fit"]), np.asarray(found["se.fit"]), np.inf, fit.family.link.inverse


def _loess(data: pd.DataFrame, at: np.ndarray, params: Mapping[str, Any]) -> tuple[Any, ...]:
    from skmisc.loess import loess

    x, y = data["x"].to_numpy(float, copy=True), data["y"].to_numpy(float, copy=True)
    weights = data["weight"].to_numpy(float, copy=True) if "weight" in data else None
    fit = loess(x, y, weights, span=params["span"], **params["method_args"])
    fit.fit()
    inside = (x.min() <= at) & (at <= x.max())
    found = fit.predict(at[inside], stderror=params["se"])
    centre, error = np.full((2, len(at)), np.nan)
    centre[inside] = found.values
    if params["se"]:
        error[inside] = found.stderr
    return centre, error, found.df if params["se"] else None, np.asarray


def _spline(data: pd.DataFrame, at: np.ndarray, params: Mapping[str, Any]) -> tuple[Any, ...]:
    """A cubic regression spline with shrinkage, smoothed by REML (Wood 2017, sections 5.3, 6.2)."""
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    weights = data["weight"].to_numpy() if "weight" in data else np.ones(len(x))
    if len(distinct := np.unique(x)) < _KNOTS:
        raise ValueError(f"a spline needs {_KNOTS} distinct values of x")
    knots = np.quantile(distinct, np.linspace(0, 1, _KNOTS))
    basis = CubicSpline(knots, np.eye(_KNOTS), bc_type="natural")
    gaps, bends = np.diff(knots), basis(knots[1:-1], 2)
    inner = (
        np.diag(gaps[:-1] + gaps[1:]) / 3 + (np.diag(gaps[1:-1], 1) + np.diag(gaps[1:-1], -1)) / 6
    )
    sizes, directions = scipy.linalg.eigh(bends.T @ inner @ bends)
    sizes[:2] = sizes[2] * np.array([_SHRINKAGE**2, _SHRINKAGE])
    centred = scipy.linalg.null_space(basis(x).sum(axis=0)[None])
    penalty = scipy.linalg.block_diag(0, centred.T @ (directions * sizes) @ directions.T @ centred)

    def design(values: np.ndarray) -> np.ndarray:
        inside = values.clip(knots[0], knots[-1])
        curves = basis(inside) + (values - inside)[:, None] * basis(inside, 1)
        return np.column_stack([np.ones(len(values)), curves @ centred])

    X = design(x)
    square, moments = X.T * weights @ X, X.T @ (weights * y)
    penalty *= np.trace(square) / np.trace(penalty)

    def fitted(level: float) -> tuple[np.ndarray, np.ndarray, float]:
        whole = square + np.exp(level) * penalty
        slopes = np.linalg.solve(whole, moments)
        return whole, slopes, weights @ (y - X @ slopes) ** 2

    def criterion(level: float) -> float:
        whole, slopes, rss = fitted(level)
        misfit = (len(y) - 1) * np.log(rss + np.exp(level) * slopes @ penalty @ slopes)
        return misfit + np.linalg.slogdet(whole)[1] - (_KNOTS - 1) * level

    # Where there are two optima, R finds the one that lies downhill from moderate smoothing.
    start, step = 0, 1 if criterion(1) < criterion(0) else -1
    while abs(start) < _FARTHEST and criterion(start + step) < criterion(start):
        start += step
    level = scipy.optimize.minimize_scalar(
        criterion, bounds=(start - 1, start + 1), method="bounded"
    ).x
    whole, slopes, rss = fitted(level)
    inverse, new = np.linalg.inv(whole), design(at)
    variance = rss / (len(y) - np.trace(inverse @ square))
    return new @ slopes, np.sqrt(variance * np.sum(new @ inverse * new, axis=1)), np.inf, np.asarray


_METHODS = {"lm": _linear, "glm": _generalised, "loess": _loess, "gam": _spline}
