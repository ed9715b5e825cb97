"""Fits and tests as tables, with the columns of R's broom."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import labels_of
from pykit.base.models.distributions import pf
from pykit.base.models.fits.influence import cooks_distance, influence, rstandard
from pykit.base.models.fits.linear import LinearFit, VarianceFit
from pykit.base.models.fits.tukey import TukeyIntervals
from pykit.base.models.significance.result import TestResult


def tidied(
    x: Any, *, conf_int: bool = False, level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """A row for each coefficient of a fit, term of an `aov` or Tukey pair; one for a test."""
    if isinstance(x, TestResult):
        return _test_row(x)
    if isinstance(x, TukeyIntervals):
        table = pd.concat(x, names=["term", "contrast"])
        table.columns = ["estimate", "conf.low", "conf.high", "adj.p.value"]
        table.insert(0, "null.value", 0.0)
        return table.reset_index()
    if isinstance(x, VarianceFit):
        table = x.anova().set_axis(["df", "sumsq", "meansq", "statistic", "p.value"], axis=1)
        return table.reset_index(names="term")
    columns = {
        "estimate": x.params,
        "std.error": x.bse,
        "statistic": x.tvalues,
        "p.value": x.pvalues,
    }
    table = pd.DataFrame(columns)
    if conf_int:
        table[["conf.low", "conf.high"]] = x.conf_int(1 - level).to_numpy()
    if exponentiate:
        scaled = table.columns.intersection(["estimate", "conf.low", "conf.high"])
        table[scaled] = np.exp(table[scaled])
    return table.reset_index(names="term")


def _test_row(test: TestResult) -> pd.DataFrame:
    estimates = list(test.estimated.values())
    row: dict[str, Any] = {}
    if len(estimates) == 1 or (estimates and test.method.endswith("t-test")):
        row["estimate"] = estimates[0] - sum(estimates[1:])
    if len(estimates) > 1:
        row |= {f"estimate{at}": estimate for at, estimate in enumerate(estimates, 1)}
    if len(test.parameters) > 1:
        row |= {
            name.replace(" ", ".").replace("denom", "den"): x for name, x in test.parameters.items()
        }
    row |= {"statistic": test.statistic, "p.value": test.pvalue}
    if len(test.parameters) == 1:
        row["parameter"] = test.parameter
    if test.interval is not None:
        row["conf.low"], row["conf.high"] = test.interval
    row |= {"method": test.method.strip(), "alternative": test.alternative}
    return pd.DataFrame([{name: x for name, x in row.items() if x is not None}])


def glance(fit: Any) -> pd.DataFrame:
    """One row of how well a model fits."""
    if isinstance(fit, LinearFit):
        f, df = (fit.fvalue, fit.df_model) if fit.df_model else (np.nan, np.nan)
        row = {"r.squared": fit.rsquared, "adj.r.squared": fit.rsquared_adj, "sigma": fit.sigma}
        row |= {"statistic": f, "p.value": pf(f, df, fit.df_resid, upper=True), "df": df}
    else:
        row = {"null.deviance": fit.null_deviance, "df.null": fit.df_null}
    row |= {"logLik": fit.llf, "AIC": fit.aic, "BIC": fit.bic, "deviance": fit.deviance}
    return pd.DataFrame([row | {"df.residual": fit.df_resid, "nobs": fit.nobs}])


def augment(fit: Any) -> pd.DataFrame:
    """The model's variables with its fitted values, residuals and measures of influence."""
    design, linear = fit.design, isinstance(fit, LinearFit)
    table = design.model_frame
    if not design.index.equals(pd.RangeIndex(fit.nobs)):
        table.insert(0, ".rownames", labels_of(design.index))
    residuals, found = fit.resid if linear else fit.resid_deviance, influence(fit)
    added = {
        ".fitted": fit.fittedvalues if linear else fit.predict(which="linear"),
        ".resid": residuals,
    }
    added |= {".hat": found["hat"], ".sigma": found["sigma"], ".cooksd": cooks_distance(fit)}
    return table.assign(**added, **{".std.resid": rstandard(fit)}).reset_index(drop=True)
