"""How much each row weighs in a fit, and how far its columns overlap."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.fits.least_squares import solve
from pykit.base.models.fits.linear import LinearFit
from pykit.core.errors import InputError


def hatvalues(fit: Any) -> pd.Series:
    """Each row's leverage."""
    leverage = np.sum(fit.solution.q**2, axis=1)
    return fit.by_row(np.where(leverage > 1 - 10 * np.finfo(float).eps * fit.rank, 1.0, leverage))


def rstandard(fit: Any, kind: str = "deviance") -> pd.Series:
    """Residuals over their standard errors. A glm's are of the "deviance" or "pearson" `kind`."""
    return _residuals(fit, kind) / np.sqrt(fit.scale * _room(fit))


def rstudent(fit: Any) -> pd.Series:
    """Residuals over the standard errors that they would have with their own row left out."""
    residuals, room = _residuals(fit, "deviance"), _room(fit)
    squares = residuals**2 + (1 - room) * _residuals(fit, "pearson") ** 2 / room
    return np.sign(residuals) * np.sqrt(squares / (_scale_without(fit) if fit.has_scale else 1))


def cooks_distance(fit: Any) -> pd.Series:
    """How far the coefficients move when each row is left out."""
    return rstandard(fit, "pearson") ** 2 * hatvalues(fit) / _room(fit) / fit.rank


def dffits(fit: LinearFit) -> pd.Series:
    """How far each fitted value moves when its row is left out, in standard errors."""
    return rstudent(fit) * np.sqrt(hatvalues(fit) / _room(fit))


def dfbetas(fit: LinearFit) -> pd.DataFrame:
    """How far each coefficient moves when each row is left out, in standard errors."""
    found = influence(fit)
    return found["coefficients"].div(found["sigma"].array, axis=0) / np.linalg.norm(
        fit.solution.inverse_r, axis=1
    )


def influence(fit: Any) -> dict[str, Any]:
    """R's ``lm.influence``: leverages, and what changes when each row is left out."""
    room, residuals = _room(fit), _residuals(fit, "deviance")
    moves = (
        fit.solution.q @ fit.solution.inverse_r.T * (residuals / room).fillna(0).to_numpy()[:, None]
    )
    return {
        "hat": hatvalues(fit),
        "coefficients": pd.DataFrame(moves, fit.design.index, fit.params.index[fit.solution.kept]),
        "sigma": np.sqrt(_scale_without(fit)),
        "wt.res": residuals,
    }


def leverages(x: Any) -> np.ndarray:
    """R's ``hat``: of the columns `x` with an intercept."""
    ones = np.ones(len(x))
    return np.sum(solve(np.column_stack([ones, np.asarray(x, float)]), ones, ones).q ** 2, axis=1)


def vif(fit: Any) -> pd.Series | pd.DataFrame:
    """car's variance inflation factors, generalised (Fox and Monette 1992) for factors."""
    labels, assign = fit.design.terms.labels, fit.design.assign
    if fit.rank < len(assign) or len(labels) < 2:
        raise InputError("variance inflation needs two or more terms, and none that is aliased")
    covariance, assign = (
        fit.cov_params().to_numpy()[np.ix_(assign > 0, assign > 0)],
        assign[assign > 0],
    )
    correlation = covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))

    def volume(chosen: np.ndarray) -> float:
        return np.linalg.slogdet(correlation[np.ix_(chosen, chosen)]).logabsdet

    logs = [volume(assign == term) + volume(assign != term) for term in np.unique(assign)]
    factors, df = (
        pd.Series(np.exp(np.array(logs) - volume(assign > 0)), labels),
        np.bincount(assign)[1:],
    )
    if (df == 1).all():
        return factors
    return pd.DataFrame({"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)})


def _residuals(fit: Any, kind: str) -> pd.Series:
    return fit.wresid if isinstance(fit, LinearFit) else getattr(fit, f"resid_{kind}")


def _room(fit: Any) -> pd.Series:
    return (1 - hatvalues(fit)).replace(0, np.nan)


def _scale_without(fit: Any) -> pd.Series:
    own = (_residuals(fit, "deviance") ** 2 / _room(fit)).fillna(0)
    return (fit.deviance - own) / (fit.df_resid - 1)
