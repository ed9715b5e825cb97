"""Tests that allow for the design."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.core.result import Quantity, Result
from pykit.survey.design.design import SurveyDesign
from pykit.survey.estimates import native
from pykit.survey.estimates.domains import as_numbers, domains_of, require_room, table_of
from pykit.survey.estimates.in_r import survey_method
from pykit.survey.estimates.regression import SURVEY_GLM, survey_glm


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SurveyTest(Result):
    """A test's outcome.

    Attributes
    ----------
    statistic, p_value : float
    df : (1,) or (2,) float
    estimate : float or None
        Of a t test: the mean, or the second group's less the first's; with its 95% `interval`.
    missing : int
        The rows left out, as a domain, because they lack a value.
    """

    name: str
    statistic: float
    df: np.ndarray
    p_value: float
    missing: int
    estimate: float | None = None
    interval: np.ndarray | None = None

    def headline(self) -> str:
        df = " and ".join(f"{one:.4g}" for one in self.df)
        lines = [
            f"{self.name} = {self.statistic:.5g} on {df} degrees of freedom, p = {self.p_value:.4g}"
        ]
        if self.interval is not None and self.estimate is not None:
            low, high = self.interval
            lines.append(f"Estimate {self.estimate:.6g}, 95% interval {low:.6g} to {high:.6g}")
        if self.missing:
            lines.append(f"{self.missing:,} rows with a missing value are left out")
        return "\n".join(lines)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            [{"statistic": self.statistic, "p_value": self.p_value, "estimate": self.estimate}]
        )

    def summary(self) -> None:
        return None

    def quantities(self) -> dict[str, Quantity]:
        found = {
            name: getattr(self, name)
            for name in ("p_value", "statistic", "df", "estimate", "interval")
        }
        return {name: Quantity(value) for name, value in found.items() if value is not None}


@SURVEY_GLM
def survey_t_test(
    design: SurveyDesign, column: Any, by: Any = None, *, engine: str = "auto"
) -> SurveyTest:
    """Whether a mean is 0, or is the same in the two groups of `by`: R's ``svyttest``.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> people = {"sex": list("ffmmfm"), "pay": [2, 3, 5, 4, 1, 9], "hours": [1, 2, 2, 3, 1, 3]}
    >>> design = pk.survey_design(pd.DataFrame(people), weights=[10, 10, 20, 20, 10, 30])
    >>> print(round(pk.survey_t_test(design, "pay", "sex").estimate, 3))
    4.429
    """
    groups = () if by is None else table_of(design, by, "by").astype("category")
    fit = survey_glm(design, column, groups, engine=engine)
    if len(fit.coefficients) != 1 + (by is not None):
        raise InputError(f"by must have two groups, got {len(fit.coefficients)}")
    df = fit.residual_df - (by is None)
    estimate, error = fit.coefficients.iloc[-1], fit.std_errors.iloc[-1]
    return SurveyTest(
        engine=fit.engine,
        versions=fit.versions,
        settings={"lonely": design.lonely},
        name="Design-based t",
        statistic=estimate / error,
        df=np.array([df]),
        p_value=2 * special.stdtr(df, -abs(estimate / error)),
        missing=fit.missing,
        estimate=estimate,
        interval=estimate + np.array([-1, 1]) * special.stdtrit(df, 0.975) * error,
    )


def _rao_scott(
    design: SurveyDesign, first: np.ndarray, second: np.ndarray, codes: np.ndarray, statistic: str
) -> Any:
    """Rao and Scott (1984): Pearson's statistic over the design effects of the interactions."""
    rows, columns, used = first.max() + 1, second.max() + 1, np.flatnonzero(codes == 0)
    require_room(len(codes), rows * columns, copies=5)
    cells = ((first * columns + second)[:, None] == np.arange(rows * columns)).astype(float)
    found = native.estimates(design, "mean", cells, codes)
    shares, covariance, n = found["estimates"][0], found["covariance"][0], design.size_of(used)
    table = shares.reshape(rows, columns)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0))
    pearson = n * ((table - expected) ** 2 / expected).sum()
    contrasts = np.kron(*(np.diff(np.eye(count), axis=1) for count in (rows, columns)))
    scaled = contrasts * np.divide(1, shares, out=np.zeros(len(shares)), where=shares > 0)[:, None]
    try:
        effects = n * np.linalg.solve(contrasts.T @ scaled, scaled.T @ covariance @ scaled)
    except np.linalg.LinAlgError:
        raise InputError("too many cells of the table are empty; merge some categories") from None
    if statistic == "chisq":
        df = len(effects)
        return {
            "statistic": [pearson],
            "df": [df],
            "p": [special.chdtrc(df, pearson * df / np.trace(effects))],
        }
    f, above = pearson / np.trace(effects), np.trace(effects) ** 2 / np.trace(effects @ effects)
    below = above * design.degrees_of_freedom(used)
    return {"statistic": [f], "df": [above, below], "p": [special.fdtrc(above, below, f)]}


SURVEY_CHISQ = survey_method("survey_chisq", _rao_scott, "independence")


@SURVEY_CHISQ
def survey_chisq(
    design: SurveyDesign, first: Any, second: Any, *, statistic: str = "f", engine: str = "auto"
) -> SurveyTest:
    """Whether two columns of categories are independent: R's ``svychisq``.

    The `statistic` "f" is Rao and Scott's second-order correction, and "chisq" their first.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> people = {"sex": list("ffmmfm"), "pay": [2, 3, 5, 4, 1, 9], "hours": [1, 2, 2, 3, 1, 3]}
    >>> design = pk.survey_design(pd.DataFrame(people), weights=[10, 10, 20, 20, 10, 30])
    >>> pk.survey_chisq(design, "sex", design.frame["hours"] > 1).df.round(1)
    array([1., 5.])
    """
    columns = [table_of(design, one).iloc[:, 0].astype("category") for one in (first, second)]
    domain = domains_of(design, np.hstack([as_numbers(c.to_frame())[0] for c in columns]), None)
    codes = [pd.factorize(column.where(domain.codes == 0), sort=True)[0] for column in columns]
    if min(one.max() for one in codes) < 1:
        raise InputError("each column must have at least two categories")
    job = {"first": codes[0], "second": codes[1], "codes": domain.codes}
    found, ran = SURVEY_CHISQ.run(
        engine, design, job | {"statistic": one_of("statistic", statistic, ("f", "chisq"))}
    )
    return SurveyTest(
        **ran.record(statistic=statistic, lonely=design.lonely),
        name="Rao-Scott F" if statistic == "f" else "Pearson's X² (Rao-Scott p-value)",
        statistic=float(found["statistic"][0]),
        df=np.asarray(found["df"], float),
        p_value=float(found["p"][0]),
        missing=domain.missing,
    )
