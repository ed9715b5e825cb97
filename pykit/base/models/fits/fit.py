"""What linear and generalised fits share."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.distributions import pt, qnorm
from pykit.base.models.fits.least_squares import Solution
from pykit.base.models.formulas.design import NAMED_BY_ROW, Design
from pykit.base.models.formulas.terms import update_formula
from pykit.base.models.printing import shown_table
from pykit.base.values import text_index
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

# What code asks of any value to tell whether it is data.
_PROBES = {"ndim", "dtype", "shape", "size", "axes", "index", "name", "attrs", "copy", "fit"}


class Fit(Estimated):
    """A fit with R's conventions, which has the attributes of a statsmodels result too.

    Coefficients have R's names and order, and are NaN where aliased. `aic` and `bic` count the
    scale as a parameter. Values for rows have the index of the data's rows that were used.
    """

    y: np.ndarray
    design: Design
    solution: Solution
    df_resid: Any
    scale: Any
    llf: Any
    # Whether the scale is estimated, and whether the likelihood has it as a parameter.
    has_scale = counts_scale = True

    def refit(self, design: Design) -> Any:
        """The same kind of model on another design."""
        raise NotImplementedError

    def report(self) -> list[str]:
        """The lines under the table of coefficients."""
        raise NotImplementedError

    def _in_statsmodels(self) -> Any:
        raise NotImplementedError

    @cached_property
    def _results(self) -> Any:
        return self._in_statsmodels()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in _PROBES:
            raise AttributeError(f"a fit has no attribute {name!r}")
        return getattr(self._results, name)

    @property
    def formula(self) -> str:
        return self.design.terms.text

    @property
    def rank(self) -> int:
        return len(self.solution.kept)

    @property
    def nobs(self) -> int:
        return len(self.design.index)

    @property
    def n_parameters(self) -> int:
        return self.rank + self.counts_scale

    @property
    def aic(self) -> float:
        return 2 * self.n_parameters - 2 * self.llf

    @property
    def bic(self) -> float:
        return np.log(self.nobs) * self.n_parameters - 2 * self.llf

    @property
    def params(self) -> pd.Series:
        return self._by_term(self.solution.coefficients)

    @property
    def bse(self) -> pd.Series:
        return self._by_term(self._errors)

    @property
    def tvalues(self) -> pd.Series:
        return self._by_term(self._tests[0])

    @property
    def pvalues(self) -> pd.Series:
        return self._by_term(self._tests[1])

    @property
    def _errors(self) -> np.ndarray:
        return np.linalg.norm(self.solution.inverse_r, axis=1) * np.sqrt(self.scale)

    @property
    def _tests(self) -> tuple[np.ndarray, np.ndarray]:
        """The statistics and the p-values of the coefficients that are not aliased."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = self.solution.coefficients / self._errors
        df = self.df_resid if self.has_scale else np.inf
        return ratios, 2 * pt(np.abs(ratios), df, upper=True)

    @property
    def coefficient_table(self) -> pd.DataFrame:
        """Estimates, standard errors and tests, without the aliased coefficients."""
        letter = "t" if self.has_scale else "z"
        names = ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]
        table = np.column_stack([self.solution.coefficients, self._errors, *self._tests])
        terms = [self.design.names[at] for at in self.solution.kept]
        return pd.DataFrame(table, text_index(terms), text_index(names))

    @property
    def design_matrix(self) -> pd.DataFrame:
        return pd.DataFrame(self.design.matrix, self.design.index, self.design.names, copy=True)

    def cov_params(self, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs:
            return self._results.cov_params(*args, **kwargs)
        return self.by_terms(self.solution.inverse_r @ self.solution.inverse_r.T * self.scale)

    def normal_limits(self, alpha: float = 0.05) -> pd.DataFrame:
        """Wald's confidence limits, by the normal distribution."""
        reach = qnorm(alpha / 2, upper=True) * self.bse
        return self._limits(self.params - reach, self.params + reach, alpha)

    def update(self, formula: str = ". ~ .", **changes: Any) -> Any:
        """The model fitted again, with a dot for each side of its formula and other arguments."""
        formula = update_formula(self.formula, formula)
        return self.refit(Design(formula, **self.design.given | changes))

    def summary(self) -> Summary:
        return Summary(self)

    def estimates(self) -> dict[str, Any]:
        errors = self.bse
        return {
            "coefficients": Estimate(self.params, scale=errors),
            "std_errors": Estimate(errors, scale=0.0),
            "statistics": Estimate(self.tvalues, scale=1.0),
            "p_values": Estimate(self.pvalues, p_value=True),
            "residual_df": self.df_resid,
            "log_likelihood": self.llf,
        }

    def by_row(self, values: Any, index: pd.Index | None = None) -> pd.Series:
        """Marked as one whose rows' numbers are names in R."""
        column = pd.Series(values, self.design.index if index is None else index, copy=True)
        column.attrs[NAMED_BY_ROW] = True
        return column

    def by_terms(self, square: np.ndarray) -> pd.DataFrame:
        names, kept = self.design.names, self.solution.kept
        whole = np.full((len(names), len(names)), np.nan)
        whole[np.ix_(kept, kept)] = square
        return pd.DataFrame(whole, names, names)

    def _by_term(self, values: np.ndarray) -> pd.Series:
        whole = np.full(len(self.design.names), np.nan)
        whole[self.solution.kept] = values
        return pd.Series(whole, text_index(self.design.names), copy=False)

    def _linear(self, data: Any) -> tuple[pd.Series, np.ndarray]:
        """The linear predictor on `data`, or on the fit's own rows, and its standard error."""
        design = self.design
        X, offset, index = (
            (design.matrix, design.offset, design.index) if data is None else design.on(data)
        )
        X = X[:, self.solution.kept]
        errors = np.linalg.norm(X @ self.solution.inverse_r, axis=1) * np.sqrt(self.scale)
        return self.by_row(X @ self.solution.coefficients + offset, index), errors

    def _limits(self, lower: Any, upper: Any, alpha: float) -> pd.DataFrame:
        names = [f"{100 * share:.4g} %" for share in (alpha / 2, 1 - alpha / 2)]
        return pd.DataFrame(np.column_stack([lower, upper]), self.design.names, names)

    def __repr__(self) -> str:
        return f"{self.formula}\n\nCoefficients:\n{self.params.to_string()}"


class Summary(Estimated):
    """Prints a fit's coefficients with their tests, and how well it fits."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit

    def estimates(self) -> dict[str, Any]:
        return self.fit.estimates()

    def __repr__(self) -> str:
        fit = self.fit
        lines = [fit.formula, "", shown_table(fit.coefficient_table), ""]
        if aliased := list(fit.params.index[fit.params.isna()]):
            lines.append(f"Not defined because of singularities: {', '.join(aliased)}")
        if fit.design.dropped:
            lines.append(f"Rows left out for missing values: {fit.design.dropped}")
        return "\n".join([*lines, *fit.report()])
