"""Generalised linear models with design-based standard errors."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.core.result import Quantity, Result
from pykit.survey.design.design import SurveyDesign
from pykit.survey.estimates.domains import as_numbers, domains_of, require_room, table_of
from pykit.survey.estimates.in_r import survey_method

_FAMILIES = {"gaussian": "Gaussian", "binomial": "Binomial", "poisson": "Poisson"}
# R takes the errors from the weights of the step before its last.
_ITERATIVE_TOLERANCE = 1e-6


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SurveyFit(Result):
    """A model fitted to a survey.

    Attributes
    ----------
    coefficients, std_errors, statistics, p_values : Series
    covariance : DataFrame
    residual_df : int
        The design's degrees of freedom, plus one, less the coefficients.
    missing : int
        The rows left out, as a domain, because they lack a value.
    """

    coefficients: pd.Series
    covariance: pd.DataFrame
    residual_df: int
    missing: int

    @property
    def std_errors(self) -> pd.Series:
        return pd.Series(np.sqrt(np.diag(self.covariance)), self.coefficients.index)

    @property
    def statistics(self) -> pd.Series:
        return self.coefficients / self.std_errors

    @property
    def p_values(self) -> pd.Series:
        return 2 * special.stdtr(self.residual_df, -self.statistics.abs())

    def intervals(self, level: float = 0.95) -> pd.DataFrame:
        """Each coefficient's `lower` and `upper` limit, from the t distribution."""
        reach = special.stdtrit(self.residual_df, (1 + level) / 2) * self.std_errors
        return pd.DataFrame(
            {"lower": self.coefficients - reach, "upper": self.coefficients + reach}
        )

    def headline(self) -> str:
        left = f"; {self.missing:,} rows with a missing value are left out" * bool(self.missing)
        return (
            f"Survey model ({self.settings['family']}), {self.residual_df} degrees of freedom{left}"
        )

    def to_frame(self) -> pd.DataFrame:
        figures = {"estimate": self.coefficients, "std_error": self.std_errors}
        figures |= {"t": self.statistics, "p_value": self.p_values}
        return pd.DataFrame(figures).join(self.intervals()).reset_index(names="term")

    def quantities(self) -> dict[str, Quantity]:
        exact = self.settings["family"] == "gaussian"
        how: dict[str, Any] = {} if exact else {"tolerance": _ITERATIVE_TOLERANCE}
        return {
            "coefficients": Quantity(self.coefficients, **how),
            "std_errors": Quantity(self.std_errors, **how),
            "residual_df": Quantity(self.residual_df, "exact"),
        }


def _natively(
    design: SurveyDesign, y: np.ndarray, X: np.ndarray, used: np.ndarray, family: str
) -> Any:
    """Binder (1983): the design's variance of the score, between the inverse information."""
    rows = np.flatnonzero(used)
    y, X, weights = y[rows], X[rows], design.weights[rows]
    if family == "gaussian":
        roots = np.sqrt(weights)
        coefficients = np.linalg.lstsq(X * roots[:, None], y * roots, rcond=None)[0]
        means, variances = X @ coefficients, np.ones(len(y))
    else:
        from statsmodels.genmod import families
        from statsmodels.genmod.generalized_linear_model import GLM

        kind = getattr(families, _FAMILIES[family])()
        with warnings.catch_warnings(action="ignore"):
            fit = GLM(y, X, kind, var_weights=weights / weights.mean()).fit(
                tol=1e-12, tol_criterion="params", rtol=1e-10
            )
        if not fit.converged:
            raise InputError("the model does not settle; a predictor may separate the outcomes")
        coefficients, means, variances = fit.params, fit.mu, kind.variance(fit.mu)
    inverse = np.linalg.inv(np.linalg.qr(X * np.sqrt(weights * variances)[:, None], mode="r"))
    scores = X * (weights * (y - means))[:, None] @ inverse @ inverse.T
    df = design.degrees_of_freedom(rows) + 1 - X.shape[1]
    return {"coefficients": coefficients, "covariance": design.covariance(rows, scores), "df": [df]}


SURVEY_GLM = survey_method("survey_glm", _natively, "model")


@SURVEY_GLM
def survey_glm(
    design: SurveyDesign,
    response: Any,
    predictors: Any = (),
    *,
    family: str = "gaussian",
    intercept: bool = True,
    engine: str = "auto",
) -> SurveyFit:
    """A linear, logistic or Poisson model: R's ``svyglm``.

    Parameters
    ----------
    design : SurveyDesign
    response : name, or values for the design's rows
        Of two categories, the second counts as 1.
    predictors : name or list of names, or a table for the design's rows
        Each category of one that is not numbers is set against its first.
    family : {"gaussian", "binomial", "poisson"}
    intercept : bool
    engine : {"auto", "native", "r"}

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> pupils = pd.DataFrame({"hours": [1, 2, 3, 4, 5], "score": [2, 3, 5, 7, 9]})
    >>> pk.survey_glm(pk.survey_design(pupils), "score", "hours").coefficients.round(1).to_dict()
    {'(Intercept)': -0.2, 'hours': 1.8}
    """
    y, outcomes = as_numbers(table_of(design, response, "response"))
    if len(outcomes) > 2 or outcomes["variable"].nunique() != 1:
        raise InputError("response must be one column, of numbers or of two categories")
    table = table_of(design, predictors, "predictors")
    X, labels = as_numbers(table) if table.shape[1] else (y[:, :0], outcomes[:0])
    require_room(len(X), X.shape[1], copies=4 if family == "gaussian" else 11)
    domain = domains_of(design, np.hstack([y, X]), None)
    used = domain.codes == 0
    # A category that no row of the domain has gets no column, and nor does the first that one has.
    seen = labels[(labels["level"] == "") | X[used].any(axis=0)]
    kept = seen[(seen["level"] == "") | seen["variable"].duplicated()]
    X = np.column_stack([np.ones((len(y), int(intercept))), X[:, kept.index]])
    names = ["(Intercept)"] * intercept + (kept["variable"] + kept["level"]).tolist()
    sizes = np.linalg.norm(X[used], axis=0)
    if not names or not sizes.all() or np.linalg.matrix_rank(X[used] / sizes) < len(names):
        raise InputError("some predictors are constant or follow from the others; leave them out")
    job = {
        "y": y[:, -1],
        "X": X,
        "used": used,
        "family": one_of("family", family, tuple(_FAMILIES)),
    }
    found, ran = SURVEY_GLM.run(engine, design, job)
    return SurveyFit(
        **ran.record(family=family, lonely=design.lonely),
        coefficients=pd.Series(found["coefficients"], names),
        covariance=pd.DataFrame(found["covariance"], names, names),
        residual_df=int(found["df"][0]),
        missing=domain.missing,
    )
