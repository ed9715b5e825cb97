"""The curves of ``geom_smooth``, with their confidence bands."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit import base
from pykit.core.arguments import one_of

# From this many points in a group, the default is a spline and not loess.
LARGE_GROUP = 1000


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
    return np.asarray(found["fit"]), np.asarray(found["se.fit"]), np.inf, fit.link.inverse


def _loess(data: pd.DataFrame, at: np.ndarray, params: Mapping[str, Any]) -> tuple[Any, ...]:
    from skmisc.loess import loess

    from pykit.base.methods.local import fit_despite_warnings

    x, y = data["x"].to_numpy(float, copy=True), data["y"].to_numpy(float, copy=True)
    weights = data["weight"].to_numpy(float, copy=True) if "weight" in data else None
    fit = loess(x, y, weights, span=params["span"], **params["method_args"])
    fit_despite_warnings(fit)
    inside = (x.min() <= at) & (at <= x.max())
    centre, error = np.full((2, len(at)), np.nan)
    # A curve through every point leaves nothing to bound it by.
    centre[inside], error[inside], df = fit.predict(at[inside]).values, np.inf, np.inf
    if params["se"]:
        with contextlib.suppress(ValueError):
            found = fit.predict(at[inside], stderror=True)
            error[inside], df = found.stderr, found.df
    return centre, error, df, np.asarray


def _spline(data: pd.DataFrame, at: np.ndarray, params: Mapping[str, Any]) -> tuple[Any, ...]:
    from pykit.base.methods.splines import shrunk_spline

    x, y = data["x"].to_numpy(float), data["y"].to_numpy(float)
    weights = data["weight"].to_numpy(float) if "weight" in data else np.ones(len(x))
    return *shrunk_spline(x, y, weights, at), np.inf, np.asarray


_METHODS = {"lm": _linear, "glm": _generalised, "loess": _loess, "gam": _spline}
