"""Linear models."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression import linear_model

from pykit import base
from pykit.base.models.fits.fit import Fit, Summary
from pykit.base.models.fits.least_squares import solve
from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.variables import numbers
from pykit.base.models.printing import shown_p, shown_table
from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.tables import table


def lm(formula: str | LinearFit, data: Any = None, **options: Any) -> LinearFit:
    """R's ``lm``. `data` is a frame or a dict. Rows with a missing value are left out.

    The options are `weights`, `subset`, and `variables` for those that `data` lacks.
    A fit may stand for its formula and data.
    """
    return LinearFit(_design(formula, data, options))


def aov(formula: str | LinearFit, data: Any = None, **options: Any) -> VarianceFit:
    """R's ``aov``: as `lm`, with the analysis of variance as its summary."""
    return VarianceFit(_design(formula, data, options))


def _design(formula: str | LinearFit, data: Any, options: dict[str, Any]) -> Design:
    return formula.design if isinstance(formula, LinearFit) else Design(formula, data, **options)


class LinearFit(Fit, linear_model.RegressionResultsWrapper):
    """A fit by least squares."""

    def __init__(self, design: Design) -> None:
        y = design.response
        if isinstance(y, pd.Categorical) and list(y.categories) == ["FALSE", "TRUE"]:
            y = y.codes.astype(float)
        if not isinstance(y, np.ndarray):
            raise InputError(f"the response {design.terms.response} must be one column of numbers")
        if design.offset.any():
            raise InputError("subtract the offset from the response of a linear model")
        self.design, weights = design, design.weights
        self.solution = solution = solve(design.matrix, numbers(y), weights)
        X, inverse = design.matrix[:, solution.kept], solution.inverse_r
        if "(weights)" in design.frame:
            model = linear_model.WLS(y, X, weights, hasconst=False)
        else:
            model = linear_model.OLS(y, X, hasconst=False)
        model.k_constant = model.data.k_constant = int(design.terms.intercept)
        model.data.xnames = [design.names[at] for at in solution.kept]
        model.rank, model.pinv_wexog = self.rank, inverse @ solution.q.T
        model.df_model, model.df_resid = self.rank - model.k_constant, len(y) - self.rank
        model.normalized_cov_params = inverse @ inverse.T
        results = linear_model.OLSResults(model, solution.coefficients, model.normalized_cov_params)
        linear_model.RegressionResultsWrapper.__init__(self, results)

    def refit(self, design: Design) -> LinearFit:
        return type(self)(design)

    @property
    def fittedvalues(self) -> pd.Series:
        return self.by_row(self._results.fittedvalues)

    @property
    def resid(self) -> pd.Series:
        return self.by_row(self._results.resid)

    @property
    def wresid(self) -> pd.Series:
        return self.by_row(self._results.wresid)

    @property
    def deviance(self) -> float:
        return self.ssr

    @property
    def scale(self) -> float:
        return self.ssr / self.df_resid if self.df_resid else np.nan

    @property
    def sigma(self) -> float:
        return np.sqrt(self.scale)

    @property
    def rsquared(self) -> float:
        return self._results.rsquared if self.df_model else 0.0

    @property
    def rsquared_adj(self) -> float:
        spent = (self.nobs - self.k_constant) / self.df_resid if self.df_resid else np.nan
        return 1 - (1 - self.rsquared) * spent

    @property
    def fvalue(self) -> float:
        return np.sum(self.solution.effects[self.k_constant :] ** 2) / self.df_model / self.scale

    @property
    def f_statistic(self) -> pd.Series:
        """The F statistic with its two degrees of freedom."""
        return pd.Series([self.fvalue, self.df_model, self.df_resid], ["value", "numdf", "dendf"])

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        reach = stats.t.isf(alpha / 2, self.df_resid) * self.bse
        return self._limits(self.params - reach, self.params + reach, alpha)

    def predict(
        self,
        data: Any = None,
        *,
        interval: str | None = None,
        level: float = 0.95,
        se: bool = False,
    ) -> Any:
        """Predictions; with a "confidence" or "prediction" `interval`, a frame of fit, lwr, upr.

        With `se`, a dict that also has their standard errors.
        """
        fit, errors = self._linear(data)
        predicted: Any = fit
        if interval is not None:
            spread = errors
            if one_of("interval", interval, ("confidence", "prediction")) == "prediction":
                spread = np.sqrt(
                    errors**2 + self.scale / (self.design.weights if data is None else 1)
                )
            reach = stats.t.isf((1 - level) / 2, self.df_resid) * spread
            predicted = pd.DataFrame({"fit": fit, "lwr": fit - reach, "upr": fit + reach})
        if not se:
            return predicted
        errors = pd.Series(errors, fit.index)
        return {
            "fit": predicted,
            "se.fit": errors,
            "df": self.df_resid,
            "residual.scale": self.sigma,
        }

    def anova(self) -> pd.DataFrame:
        """The sum of squares that each term adds to those before it."""
        assign = self.design.assign[self.solution.kept]
        terms = np.unique(assign[assign > 0])
        df = np.append(np.bincount(assign)[terms], self.df_resid)
        sums = np.append(np.bincount(assign, self.solution.effects**2)[terms], self.ssr)
        rows = [*(self.design.terms.labels[term - 1] for term in terms), "Residuals"]
        with np.errstate(invalid="ignore", divide="ignore"):
            means = sums / df
            f = np.append(means[:-1] / self.scale, np.nan)
        p = base.pf(f, df, self.df_resid, upper=True)
        columns = {"Df": df, "Sum Sq": sums, "Mean Sq": means, "F value": f, "Pr(>F)": p}
        return pd.DataFrame(columns, rows)

    def estimates(self) -> dict[str, Any]:
        return super().estimates() | {
            "fitted": Estimate(self._results.fittedvalues, scale=self.sigma),
            "sigma": self.sigma,
            "r_squared": Estimate(self.rsquared, scale=1e-3),
            "adjusted_r_squared": Estimate(self.rsquared_adj, scale=1e-3),
            "f_statistic": Estimate(self.fvalue, scale=1e-3) if self.df_model else None,
        }

    def report(self) -> list[str]:
        quartiles = np.quantile(self.wresid, [0, 0.25, 0.5, 0.75, 1])
        lines = [
            "Residuals: min {:.4g}, quartiles {:.4g}, {:.4g}, {:.4g}, max {:.4g}".format(
                *quartiles
            ),
            f"Residual standard error: {self.sigma:.4g} on {self.df_resid} degrees of freedom",
        ]
        if self.df_model:
            p = shown_p(stats.f.sf(*self.f_statistic))
            lines += [
                f"R-squared: {self.rsquared:.4g}, adjusted R-squared: {self.rsquared_adj:.4g}",
                f"F: {self.fvalue:.4g} on {self.df_model} and {self.df_resid} df, p-value: {p}",
            ]
        return lines


class VarianceFit(LinearFit):
    """A linear fit that is shown by its analysis of variance."""

    @property
    def coefficients(self) -> pd.Series:
        """Those that are not aliased."""
        return self.params.iloc[self.solution.kept]

    def summary(self) -> VarianceSummary:
        return VarianceSummary(self)

    def estimates(self) -> dict[str, Any]:
        return super().estimates() | (table(self.anova()) or {})

    def __repr__(self) -> str:
        return repr(self.summary())


class VarianceSummary(Summary):
    fit: VarianceFit

    def __repr__(self) -> str:
        dropped = self.fit.design.dropped
        note = f"\nRows left out for missing values: {dropped}" if dropped else ""
        return f"{self.fit.formula}\n\n{shown_table(self.fit.anova())}{note}"
