"""Tests of a linear model's residuals, and errors that do not assume equal variances."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import integrate, special, stats

from pykit.base.models.fits.influence import hatvalues
from pykit.base.models.fits.least_squares import solve
from pykit.base.models.fits.linear import LinearFit
from pykit.base.models.significance.result import TestResult, p_value, side
from pykit.core.arguments import one_of
from pykit.core.errors import InputError

_EXACT_BELOW = 100


def _residuals(fit: LinearFit) -> np.ndarray:
    if "(weights)" in fit.design.frame:
        raise InputError("the test is for a fit without weights")
    return fit.resid.to_numpy()


def breusch_pagan_test(fit: LinearFit, *, studentize: bool = True) -> TestResult:
    """lmtest's ``bptest``: whether the squared residuals depend on the model's terms."""
    squares = _residuals(fit) ** 2
    explained = np.sum((fit.solution.q.T @ (squares - squares.mean())) ** 2)
    statistic = explained / (squares.var() if studentize else 2 * squares.mean() ** 2)
    method, df = f"{'studentized ' * studentize}Breusch-Pagan test", fit.rank - 1
    return TestResult(
        method, fit.formula, "BP", statistic, special.chdtrc(df, statistic), {"df": df}
    )


def variance_score_test(fit: LinearFit) -> TestResult:
    """car's ``ncvTest``: whether the squared residuals depend on the fitted values."""
    squares, ones = _residuals(fit) ** 2, np.ones(fit.nobs)
    found = solve(np.column_stack([ones, fit.fittedvalues]), squares / squares.mean(), ones)
    statistic = np.sum(found.effects[1:] ** 2) / 2
    about = "Non-constant Variance Score Test", fit.formula, "Chisquare"
    return TestResult(*about, statistic, special.chdtrc(1, statistic), {"df": 1})


def durbin_watson_test(fit: LinearFit, *, alternative: str = "greater") -> TestResult:
    """lmtest's ``dwtest``: exact under 100 rows, and otherwise by a normal approximation."""
    residuals, q, n = _residuals(fit), fit.solution.q, fit.nobs
    d = np.sum(np.diff(residuals) ** 2) / (residuals @ residuals)
    if n < _EXACT_BELOW:
        rest = np.diff(np.linalg.qr(q, "complete").Q[:, fit.rank :], axis=0)
        below = _chance_negative(np.linalg.eigvalsh(rest.T @ rest) - d)
        above = 1 - below
    else:
        steps = np.diff(q, axis=0)
        inner, twice = steps.T @ steps, np.diff(steps, axis=0, prepend=0, append=0)
        trace, df = 2 * (n - 1) - np.trace(inner), fit.df_resid
        square = 2 * (3 * n - 4) - 2 * np.sum(twice**2) + np.sum(inner**2)
        law = stats.norm(trace / df, np.sqrt(2 * (square - trace**2 / df) / (df * (df + 2))))
        below, above = law.cdf(d), law.sf(d)
    return TestResult(
        "Durbin-Watson test",
        fit.formula,
        "DW",
        d,
        p_value(alternative, above, below),
        null={"autocorrelation": 0},
        alternative=side(alternative),
    )


def _chance_negative(weights: np.ndarray) -> float:
    """Of a weighted sum of squared normals, by inverting its transform through the saddlepoint."""
    if weights.min() >= 0:
        return 0.0
    grid = np.linspace(0, 0.5 / weights.min(), 200)[1:-1]
    c = grid[np.argmin(-np.log1p(-2 * np.outer(grid, weights)).sum(axis=1) / 2 - np.log(-grid))]

    def part(t: float) -> float:
        s = c * (1 + 1j * t)
        return (np.exp(-np.log(1 - 2 * s * weights).sum() / 2) * c / s).real

    return integrate.quad(part, 0, np.inf, epsabs=0, epsrel=1e-11, limit=200)[0] / np.pi


def robust_covariance(fit: LinearFit, kind: str = "HC3") -> pd.DataFrame:
    """sandwich's ``vcovHC``."""
    power = {"HC0": 0, "HC1": 0, "HC2": 1, "HC3": 2}[
        one_of("kind", kind, ("HC0", "HC1", "HC2", "HC3"))
    ]
    sizes = (
        fit.wresid**2
        / (1 - hatvalues(fit)) ** power
        * (fit.nobs / fit.df_resid if kind == "HC1" else 1)
    )
    weights, names = fit.solution.inverse_r @ fit.solution.q.T, fit.params.index[fit.solution.kept]
    return pd.DataFrame(weights * sizes.to_numpy() @ weights.T, names, names)


def coefficient_tests(fit: Any, covariance: Any = None) -> pd.DataFrame:
    """lmtest's ``coeftest``: the table of coefficients, with errors from this covariance."""
    linear, table = isinstance(fit, LinearFit), fit.coefficient_table.iloc[:, :2]
    if covariance is not None:
        table["Std. Error"] = np.sqrt(np.diag(covariance))
    letter, law = ("t", stats.t(fit.df_resid)) if linear else ("z", stats.norm)
    ratio = table[f"{letter} value"] = table["Estimate"] / table["Std. Error"]
    table[f"Pr(>|{letter}|)"] = 2 * law.sf(ratio.abs())
    return table
