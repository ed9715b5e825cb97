"""Tests of a linear model's residuals, and errors that do not assume equal variances."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.base.models.distributions import pnorm, pt
from pykit.base.models.fits.influence import hatvalues
from pykit.base.models.fits.least_squares import solve
from pykit.base.models.fits.linear import LinearFit
from pykit.base.models.significance.result import TestResult, p_value, side
from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate

_ROUNDED_FROM, _EXACT_BELOW, _NODES = 30, 100, 15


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


class _RoundedResult(TestResult):
    def estimates(self) -> dict[str, Any]:
        reason = "Pan's integrals nearly cancel, so rounding reaches the fourth digit, in R too"
        p = Estimate(self.pvalue, tolerance=1e-3, reason=reason, p_value=True)
        return super().estimates() | {"p_value": p}


def durbin_watson_test(fit: LinearFit, *, alternative: str = "greater") -> TestResult:
    """lmtest's ``dwtest``: by Pan's integrals under 100 rows, or where they fail as a normal."""
    residuals, q, n = _residuals(fit), fit.solution.q, fit.nobs
    d = np.sum(np.diff(residuals) ** 2) / (residuals @ residuals)
    below = above = np.nan
    if n < _EXACT_BELOW:
        rest = np.diff(np.linalg.qr(q, "complete").Q[:, fit.rank :], axis=0)
        below = _chance_negative(np.linalg.eigvalsh(rest.T @ rest) - d)
        above = 1 - below
    if not 0 <= p_value(alternative, above, below) <= 1:
        steps = np.diff(q, axis=0)
        inner, twice = steps.T @ steps, np.diff(steps, axis=0, prepend=0, append=0)
        trace, df = 2 * (n - 1) - np.trace(inner), fit.df_resid
        square = 2 * (3 * n - 4) - 2 * np.sum(twice**2) + np.sum(inner**2)
        law = trace / df, np.sqrt(2 * (square - trace**2 / df) / (df * (df + 2)))
        below, above = pnorm(d, *law), pnorm(d, *law, upper=True)
    return (_RoundedResult if _ROUNDED_FROM <= n < _EXACT_BELOW else TestResult)(
        "Durbin-Watson test",
        fit.formula,
        "DW",
        d,
        p_value(alternative, above, below),
        null={"autocorrelation": 0},
        alternative=side(alternative),
    )


def _chance_negative(weights: np.ndarray) -> float:
    """Of a weighted sum of squared normals, by Pan's (1964) integrals between pairs of weights."""
    return _pan(weights) if 2 * np.sum(weights < 0) < len(weights) else 1 - _pan(-weights)


def _pan(weights: np.ndarray) -> float:
    weights, total = np.sort(weights), 0.0
    nodes = np.cos(np.arange(1, 2 * _NODES, 2) * np.pi / (2 * _NODES))
    for at in range(0, np.count_nonzero(weights < 0), 2):
        low, high = weights[at], min(weights[at + 1], 0)
        y = ((low + high) / 2 + (high - low) / 2 * nodes)[:, None]
        others = np.delete(weights, [at, at + 1] if high else [at])
        total += (-1) ** (at // 2) * np.sqrt(np.abs(np.prod(y / (y - others), axis=1))).mean()
    return total


def robust_covariance(fit: LinearFit, kind: str = "HC3") -> pd.DataFrame:
    """sandwich's ``vcovHC``."""
    powers = {"HC0": 0, "HC1": 0, "HC2": 1, "HC3": 2}
    sizes = fit.wresid**2 / (1 - hatvalues(fit)) ** powers[one_of("kind", kind, powers)]
    sizes *= fit.nobs / fit.df_resid if kind == "HC1" else 1
    weights, names = fit.solution.inverse_r @ fit.solution.q.T, fit.params.index[fit.solution.kept]
    return pd.DataFrame(weights * sizes.to_numpy() @ weights.T, names, names)


def coefficient_tests(fit: Any, covariance: Any = None) -> pd.DataFrame:
    """lmtest's ``coeftest``: the table of coefficients, with errors from this covariance."""
    linear, table = isinstance(fit, LinearFit), fit.coefficient_table.iloc[:, :2]
    if covariance is not None:
        table["Std. Error"] = np.sqrt(np.diag(covariance))
    letter, df = ("t", fit.df_resid) if linear else ("z", np.inf)
    ratio = table[f"{letter} value"] = table["Estimate"] / table["Std. Error"]
    table[f"Pr(>|{letter}|)"] = 2 * pt(ratio.abs(), df, upper=True)
    return table
