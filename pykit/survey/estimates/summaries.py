"""Means, totals, ratios, proportions and quantiles of a population, from a survey."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.core.arguments import floats, one_of
from pykit.core.errors import InputError
from pykit.survey.design.design import SurveyDesign
from pykit.survey.estimates import native
from pykit.survey.estimates.domains import as_numbers, domains_of, table_of
from pykit.survey.estimates.in_r import survey_method
from pykit.survey.estimates.result import SurveyEstimates

ESTIMATE = survey_method("survey estimate", native.estimates, "estimates")


@ESTIMATE
def survey_mean(
    design: SurveyDesign, columns: Any, *, by: Any = None, level: float = 0.95, engine: str = "auto"
) -> SurveyEstimates:
    """The mean of each column, or the share of each of its categories: R's ``svymean``, ``svyby``.

    Parameters
    ----------
    design : SurveyDesign
    columns : name or list of names, or values for the design's rows
        A row that lacks any of them is left out, and counted in `missing`.
    by : name or list of names, optional
        Estimate within each group.
    level : float
        Of the intervals, which are normal ones, as R's ``confint`` gives.
    engine : {"auto", "native", "r"}

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> pupils = pd.DataFrame({"school": [1, 1, 2, 2, 3], "score": [5, 7, 2, 3, 9]})
    >>> mean = pk.survey_mean(pk.survey_design(pupils, clusters="school"), "score")
    >>> mean.estimates, mean.std_errors.round(3)
    (array([5.2]), array([1.664]))
    """
    return _estimated("mean", design, *as_numbers(table_of(design, columns)), by, level, engine)


@ESTIMATE
def survey_total(
    design: SurveyDesign, columns: Any, *, by: Any = None, level: float = 0.95, engine: str = "auto"
) -> SurveyEstimates:
    """Each column's total, or each category's count: R's ``svytotal``. See `survey_mean`.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> people = {"sex": list("ffmmfm"), "pay": [2, 3, 5, 4, 1, 9], "hours": [1, 2, 2, 3, 1, 3]}
    >>> design = pk.survey_design(pd.DataFrame(people), weights=[10, 10, 20, 20, 10, 30])
    >>> pk.survey_total(design, "pay").estimates
    array([510.])
    """
    return _estimated("total", design, *as_numbers(table_of(design, columns)), by, level, engine)


@ESTIMATE
def survey_ratio(
    design: SurveyDesign,
    numerators: Any,
    denominator: Any,
    *,
    by: Any = None,
    level: float = 0.95,
    engine: str = "auto",
) -> SurveyEstimates:
    """Each numerator's total over the denominator's: R's ``svyratio``. See `survey_mean`.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> people = {"sex": list("ffmmfm"), "pay": [2, 3, 5, 4, 1, 9], "hours": [1, 2, 2, 3, 1, 3]}
    >>> design = pk.survey_design(pd.DataFrame(people), weights=[10, 10, 20, 20, 10, 30])
    >>> pk.survey_ratio(design, "pay", "hours").estimates.round(3)
    array([2.217])
    """
    above, labels = _only_numbers(design, numerators, "numerators")
    below, names = _only_numbers(design, denominator, "denominator")
    if len(names) != 1:
        raise InputError(f"denominator must be one column, got {len(names)}")
    labels["variable"] += f"/{names['variable'][0]}"
    return _estimated("ratio", design, np.hstack([above, below]), labels, by, level, engine)


@ESTIMATE
def survey_proportion(
    design: SurveyDesign,
    columns: Any,
    *,
    by: Any = None,
    interval: str = "logit",
    level: float = 0.95,
    engine: str = "auto",
) -> SurveyEstimates:
    """Shares with intervals that suit small ones: R's ``svyciprop``. See `survey_mean`.

    `columns` hold categories, or 0 and 1. `interval` is "logit", "beta" (Korn and Graubard),
    "wilson", "asin" or "mean", each with the degrees of freedom of the group's design.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> people = {"sex": list("ffmmfm"), "pay": [2, 3, 5, 4, 1, 9], "hours": [1, 2, 2, 3, 1, 3]}
    >>> design = pk.survey_design(pd.DataFrame(people), weights=[10, 10, 20, 20, 10, 30])
    >>> pk.survey_proportion(design, "sex").estimates
    array([0.3, 0.7])
    """
    values, labels = as_numbers(table_of(design, columns))
    if ((values < 0) | (values > 1)).any():
        raise InputError("columns of numbers must lie between 0 and 1; make the others categories")
    how = {"interval": one_of("interval", interval, native.INTERVALS), "level": level}
    return _estimated("proportion", design, values, labels, by, level, engine, how)


@ESTIMATE
def survey_quantile(
    design: SurveyDesign,
    columns: Any,
    probs: Any = 0.5,
    *,
    by: Any = None,
    level: float = 0.95,
    engine: str = "auto",
) -> SurveyEstimates:
    """Quantiles with Woodruff's intervals: R's ``svyquantile``. See `survey_mean`.

    A quantile is the least value with the share `probs` of the weight at or below it.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> people = {"sex": list("ffmmfm"), "pay": [2, 3, 5, 4, 1, 9], "hours": [1, 2, 2, 3, 1, 3]}
    >>> design = pk.survey_design(pd.DataFrame(people), weights=[10, 10, 20, 20, 10, 30])
    >>> pk.survey_quantile(design, "pay", [0.25, 0.6]).estimates
    array([3., 5.])
    """
    values, labels = _only_numbers(design, columns, "columns")
    probs = floats("probs", np.atleast_1d(probs))
    if ((probs < 0) | (probs > 1)).any():
        raise InputError(f"probs must lie between 0 and 1, got {probs.tolist()}")
    labels = labels.loc[labels.index.repeat(len(probs))]
    labels["level"] = [f"{p:.15g}" for p in probs] * values.shape[1]
    how = {"probs": probs, "level": level}
    return _estimated("quantile", design, values, labels, by, level, engine, how)


def survey_table(design: SurveyDesign, rows: str, columns: str | None = None) -> Any:
    """The weight of each category, or of each pair of them: R's ``svytable``.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> people = {"sex": list("ffmmfm"), "pay": [2, 3, 5, 4, 1, 9], "hours": [1, 2, 2, 3, 1, 3]}
    >>> design = pk.survey_design(pd.DataFrame(people), weights=[10, 10, 20, 20, 10, 30])
    >>> pk.survey_table(design, "sex").to_dict()
    {'f': 30.0, 'm': 70.0}
    """
    table = table_of(design, [rows] if columns is None else [rows, columns])
    keys = [column.astype("category").array for _, column in table.items()]
    sums = pd.Series(design.weights).groupby(keys, observed=False).sum().rename_axis(list(table))
    return sums if columns is None else sums.unstack()


def _only_numbers(
    design: SurveyDesign, columns: Any, argument: str
) -> tuple[np.ndarray, pd.DataFrame]:
    table = table_of(design, columns, argument)
    if other := [name for name, kind in table.dtypes.items() if kind.kind not in "biuf"]:
        raise InputError(f"{argument} must be numbers, and {other[0]!r} is not")
    return as_numbers(table.astype(float))


def _estimated(
    statistic: str,
    design: SurveyDesign,
    values: np.ndarray,
    labels: pd.DataFrame,
    by: Any,
    level: float,
    engine: str,
    how: dict[str, Any] | None = None,
) -> SurveyEstimates:
    if not 0 < level < 1:
        raise InputError(f"level must be between 0 and 1, got {level}")
    domains = domains_of(design, values, by)
    job = {"statistic": statistic, "values": values, "codes": domains.codes, **(how or {})}
    found, ran = ESTIMATE.run(engine, design, job)
    groups, count = domains.groups, len(labels)
    covariance = np.reshape(found["covariance"], (len(groups), count, count))
    estimates = np.ravel(found["estimates"])
    errors = np.sqrt(np.einsum("gii->gi", covariance)).ravel()
    reach = special.ndtri((1 + level) / 2) * errors
    parts = [groups.loc[groups.index.repeat(count)], pd.concat([labels] * len(groups))]
    labels = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    labels["rows"] = np.repeat(np.bincount(domains.codes + 1)[1:], count)
    return SurveyEstimates(
        **ran.record(**{"level": level, "lonely": design.lonely, **(how or {})}),
        statistic=statistic,
        labels=labels,
        estimates=estimates,
        std_errors=errors,
        lower=np.ravel(found.get("lower", estimates - reach)),
        upper=np.ravel(found.get("upper", estimates + reach)),
        design_effects=np.ravel(found.get("design_effects", estimates * np.nan)),
        covariance=covariance,
        missing=domains.missing,
    )
