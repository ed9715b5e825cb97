"""Tables that compare a fit with smaller ones."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.distributions import pchisq, pf
from pykit.base.models.fits.least_squares import solve
from pykit.base.models.fits.linear import LinearFit
from pykit.base.models.formulas.terms import Term
from pykit.core.arguments import one_of
from pykit.core.errors import InputError

TESTS = ("F", "Chisq")


def anova(*fits: Any, test: str | None = None) -> pd.DataFrame:
    """R's ``anova``: one fit's terms added in turn, or each fit against the one before.

    `test` is "F" or "Chisq"; by default F where the scale is estimated.
    """
    linear = isinstance(fits[0], LinearFit)
    if len(fits) == 1 and linear:
        return fits[0].anova()
    if len({fit.nobs for fit in fits}) > 1:
        raise InputError("the models were not fitted to the same number of rows")
    largest = min(fits, key=lambda fit: fit.df_resid)
    df, deviances = np.array(
        [(f.df_resid, f.deviance) for f in fits] if fits[1:] else _in_turn(largest)
    ).T
    spent, gained = (-np.diff(x, prepend=np.nan) for x in (df, deviances))
    names = (
        ("Res.Df", "RSS", "Df", "Sum of Sq")
        if linear
        else ("Resid. Df", "Resid. Dev", "Df", "Deviance")
    )
    table = pd.DataFrame(dict(zip(names, (df, deviances, spent, gained), strict=True)))
    if len(fits) == 1:
        table = table.iloc[:, [2, 3, 0, 1]].set_axis(["NULL", *largest.design.terms.labels])
    with np.errstate(all="ignore"):
        ratio = np.where(
            (spent != 0) & (gained / spent >= 0), gained / spent / largest.scale, np.nan
        )
    if one_of("test", test or TESTS[not largest.has_scale], TESTS) == "Chisq":
        return table.assign(**{"Pr(>Chi)": pchisq(ratio * abs(spent), abs(spent), upper=True)})
    if largest.has_scale:
        p = pf(ratio, abs(spent), largest.df_resid, upper=True)
    else:
        p = pchisq(ratio * abs(spent), abs(spent), upper=True)
    return table.assign(**{"F": ratio, "Pr(>F)": p})


def _in_turn(fit: Any) -> list[tuple[int, float]]:
    assign, last = fit.design.assign, len(fit.design.terms.terms)
    between = [reduced(fit, assign <= term) for term in range(1, last)]
    return [(fit.df_null, fit.null_deviance), *between, (fit.df_resid, fit.deviance)][: last + 1]


def reduced(fit: Any, columns: np.ndarray) -> tuple[int, float]:
    """The residual degrees of freedom and the deviance with only these columns of the design."""
    if (
        isinstance(fit, LinearFit)
        and fit.rank == len(columns)
        and 0 < (~columns).sum() < columns.sum()
    ):
        # With nothing aliased, the loss from a few columns follows from the whole fit.
        basis, _ = np.linalg.qr(fit.solution.inverse_r[~columns].T)
        lost = basis.T @ fit.solution.effects
        return fit.nobs - int(columns.sum()), fit.deviance + lost @ lost
    X, weights = fit.design.matrix[:, columns], fit.design.weights
    if not isinstance(fit, LinearFit):
        found = fit.score(X)
        return fit.nobs - len(found.solution.kept), found.deviance
    solution = solve(X, fit.y, weights)
    residuals = fit.y * np.sqrt(weights) - solution.q @ solution.effects
    return fit.nobs - len(solution.kept), residuals @ residuals


def partial_anova(fit: Any, kind: int = 2) -> pd.DataFrame:
    """car's ``Anova``: each term after those that do not contain it; of `kind` 3, after all."""
    terms: list[Term] = [(), *fit.design.terms.terms]
    linear, assign, rows = isinstance(fit, LinearFit), fit.design.assign, {}
    if kind == 3 and fit.rank < len(assign):
        raise InputError("tests of type III need a model with no aliased coefficient")
    for at, term in enumerate(terms):
        if term or (linear and kind == 3 and fit.design.terms.intercept):
            above = [i for i, other in enumerate(terms) if kind == 2 and set(term) < set(other)]
            larger, smaller = (reduced(fit, ~np.isin(assign, out)) for out in (above, [at, *above]))
            rows[":".join(term) or "(Intercept)"] = np.subtract(smaller, larger)
    df, gain = np.array(list(rows.values())).T
    gain = np.where(df > 0, gain, np.nan)
    if not linear:
        p = pchisq(gain / fit.scale, df, upper=True)
        return pd.DataFrame({"LR Chisq": gain / fit.scale, "Df": df, "Pr(>Chisq)": p}, list(rows))
    ratio = gain / np.maximum(df, 1) / fit.scale
    columns = {
        "Sum Sq": gain,
        "Df": df,
        "F value": ratio,
        "Pr(>F)": pf(ratio, df, fit.df_resid, upper=True),
    }
    table = pd.DataFrame(columns, list(rows))
    table.loc["Residuals"] = [fit.deviance, fit.df_resid, np.nan, np.nan]
    return table


def criteria(fits: dict[str, Any], name: str = "AIC") -> pd.DataFrame:
    """Each fit's number of parameters, and its "AIC" or "BIC"."""
    values = [getattr(fit, one_of("name", name, ("AIC", "BIC")).lower()) for fit in fits.values()]
    return pd.DataFrame(
        {"df": [fit.n_parameters for fit in fits.values()], name: values}, list(fits)
    )


def likelihood_ratio_test(*fits: Any) -> pd.DataFrame:
    """lmtest's ``lrtest``: each fit against the one before."""
    if len({fit.nobs for fit in fits}) > 1:
        raise InputError("the models were not fitted to the same number of rows")
    table = pd.DataFrame([(f.n_parameters, f.llf) for f in fits], columns=["#Df", "LogLik"])
    table["Df"], table["Chisq"] = table["#Df"].diff(), 2 * table["LogLik"].diff().abs()
    p = pchisq(table["Chisq"], table["Df"].abs(), upper=True)
    table["Pr(>Chisq)"] = np.where(table["Df"] == 0, table["Chisq"] == 0, p)
    return table
