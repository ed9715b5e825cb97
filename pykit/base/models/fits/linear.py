"""Linear models."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.distributions import pf, qt
from pykit.base.models.fits.families import log_likelihood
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


class LinearFit(Fit):
    """A fit by least squares. `explained` is the sum of squares beyond the intercept's."""

    def __init__(self, design: Design) -> None:
        y = design.response
        if isinstance(y, pd.Categorical) and list(y.categories) == ["FALSE", "TRUE"]:
            y = y.codes.astype(float)
        if not isinstance(y, np.ndarray):
            raise InputError(f"the response {design.terms.response} must be one column of numbers")
        if design.offset.any():
            raise InputError("subtract the offset from the response of a linear model")
        self.design, self.y = design, numbers(y)
        self.solution = solve(design.matrix, self.y, design.weights)
        self._fitted = design.matrix[:, self.solution.kept] @ self.solution.coefficients
        self.df_model, self.df_resid = self.rank - design.terms.intercept, self.nobs - self.rank
        self.deviance = design.weights @ (self.y - self._fitted) ** 2
        self.explained = np.sum(self.solution.effects[int(design.terms.intercept) :] ** 2)
        self.scale = self.deviance / self.df_resid if self.df_resid else np.nan

    def _in_statsmodels(self) -> Any:
        from pykit.base.models.fits.counterparts import linear_results

        return linear_results(self)

    def refit(self, design: Design) -> LinearFit:
        return type(self)(design)

    @property
    def fittedvalues(self) -> pd.Series:
        return self.by_row(self._fitted)

    @property
    def resid(self) -> pd.Series:
        return self.by_row(self.y - self._fitted)

    @property
    def wresid(self) -> pd.Series:
        return self.by_row((self.y - self._fitted) * np.sqrt(self.design.weights))

    @property
    def llf(self) -> float:
        weights = self.design.weights
        return log_likelihood("gaussian", self.y, self._fitted, weights, 1, self.deviance)

    @property
    def sigma(self) -> float:
        return np.sqrt(self.scale)

    @property
    def rsquared(self) -> float:
        return self.explained / (self.explained + self.deviance) if self.df_model else 0.0

    @property
    def rsquared_adj(self) -> float:
        spent = (self.df_model + self.df_resid) / self.df_resid if self.df_resid else np.nan
        return 1 - (1 - self.rsquared) * spent

    @property
    def fvalue(self) -> float:
        return self.explained / self.df_model / self.scale

    @property
    def f_statistic(self) -> pd.Series:
        """The F statistic with its two degrees of freedom."""
        return pd.Series([self.fvalue, self.df_model, self.df_resid], ["value", "numdf", "dendf"])

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        reach = qt(alpha / 2, self.df_resid, upper=True) * self.bse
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
            reach = qt((1 - level) / 2, self.df_resid, upper=True) * spread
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
        sums = np.append(np.bincount(assign, self.solution.effects**2)[terms], self.deviance)
        rows = [*(self.design.terms.labels[term - 1] for term in terms), "Residuals"]
        with np.errstate(invalid="ignore", divide="ignore"):
            means = sums / df
            f = np.append(means[:-1] / self.scale, np.nan)
        p = pf(f, df, self.df_resid, upper=True)
        columns = {"Df": df, "Sum Sq": sums, "Mean Sq": means, "F value": f, "Pr(>F)": p}
        return pd.DataFrame(columns, rows)

    def estimates(self) -> dict[str, Any]:
        return super().estimates() | {
            "fitted": Estimate(self._fitted, scale=self.sigma),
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
            p = shown_p(pf(*self.f_statistic, upper=True))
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
