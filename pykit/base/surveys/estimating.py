"""Survey estimates, asked for by R's formulas and laid out as R does."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.terms import terms_of
from pykit.base.surveys.designs import columns_of
from pykit.base.tables.counting import table
from pykit.base.text.elements import texts_of
from pykit.base.text.numerals import text_of
from pykit.core.errors import InputError
from pykit.survey.design.design import SurveyDesign
from pykit.survey.estimates import summaries
from pykit.survey.estimates.regression import SurveyFit, survey_glm
from pykit.survey.estimates.result import SurveyEstimates
from pykit.survey.estimates.significance import SurveyTest, survey_chisq, survey_t_test

_NATIVE: dict[str, Any] = {"engine": "native"}


def svymean(
    x: Any, design: SurveyDesign, *, na_rm: bool = False, variables: Any = None
) -> SurveyEstimates:
    """R's ``svymean``: NA for a variable that has one, unless `na_rm`."""
    return _estimated(summaries.survey_mean, design, columns_of(x, design.frame, variables), na_rm)


def svytotal(
    x: Any, design: SurveyDesign, *, na_rm: bool = False, variables: Any = None
) -> SurveyEstimates:
    """R's ``svytotal``: NA for a variable that has one, unless `na_rm`."""
    return _estimated(summaries.survey_total, design, columns_of(x, design.frame, variables), na_rm)


def _estimated(
    method: Any, design: SurveyDesign, columns: pd.DataFrame, na_rm: bool, by: Any = None
) -> SurveyEstimates:
    if na_rm or not columns.isna().to_numpy().any():
        return method(design, columns, by=by, **_NATIVE)
    # Any value will do in a gap, since that variable's estimates in that group are struck out.
    found = method(design, columns.ffill().bfill(), by=by, **_NATIVE)
    gaps = (
        summaries.survey_total(design, columns.isna().astype(float), by=by, **_NATIVE).estimates > 0
    )
    places = pd.Index(columns.columns.map(str)).get_indexer(found.labels["variable"])
    groups = np.repeat(np.arange(len(found.covariance)), found.covariance.shape[1])
    struck = np.where(gaps[groups * columns.shape[1] + places], np.nan, 1)
    parts = ("estimates", "std_errors", "lower", "upper", "design_effects")
    return replace(found, **{name: getattr(found, name) * struck for name in parts})


def svyratio(
    numerator: Any,
    denominator: Any,
    design: SurveyDesign,
    *,
    na_rm: bool = False,
    variables: Any = None,
) -> SurveyEstimates:
    """R's ``svyratio``, for one denominator."""
    above, below = (columns_of(x, design.frame, variables) for x in (numerator, denominator))
    found = summaries.survey_ratio(design, above, below, **_NATIVE)
    if na_rm or not found.missing:
        return found
    if above.shape[1] > 1:
        raise InputError("some rows lack a value; pass na_rm=True to leave them out")
    return replace(found, estimates=found.estimates * np.nan, std_errors=found.std_errors * np.nan)


def svyquantile(
    x: Any, design: SurveyDesign, quantiles: Any, *, alpha: float = 0.05, variables: Any = None
) -> SurveyEstimates:
    """R's ``svyquantile`` with ``na.rm = TRUE``."""
    columns = columns_of(x, design.frame, variables)
    return summaries.survey_quantile(design, columns, quantiles, level=1 - alpha, **_NATIVE)


def svyciprop(
    formula: str,
    design: SurveyDesign,
    *,
    method: str = "logit",
    level: float = 0.95,
    variables: Any = None,
) -> SurveyEstimates:
    """R's ``svyciprop``: the share of TRUE, of 1, or of a factor's second level."""
    column = columns_of(formula, design.frame, variables).iloc[:, 0]
    ones = (column.cat.codes > 0).where(column.notna()) if column.dtype == "category" else column
    names = ("logit", "xlogit", "beta", "wilson", "asin", "mean")
    interval = next(name for name in names if name.startswith(method)).removeprefix("x")
    return summaries.survey_proportion(
        design, ones.astype(float), interval=interval, level=level, **_NATIVE
    )


def svyby(
    formula: Any,
    by: Any,
    design: SurveyDesign,
    statistic: str = "mean",
    *,
    na_rm: bool = False,
    vartype: Any = "se",
    deff: bool = False,
    variables: Any = None,
) -> pd.DataFrame:
    """R's ``svyby`` of a "mean" or a "total". `vartype` may add "ci" or "cv"."""
    columns, keys = (columns_of(x, design.frame, variables) for x in (formula, by))
    method = {"mean": summaries.survey_mean, "total": summaries.survey_total}[statistic]
    found = _estimated(method, design, columns, na_rm, keys)
    count = found.covariance.shape[1]
    names, kinds = list(estimate_names(found)[:count]), set(np.atleast_1d(vartype))
    groups = found.labels.iloc[::count, : keys.shape[1]].reset_index(drop=True)
    figures = {
        "": found.estimates,
        "se": found.std_errors,
        "ci_l": found.lower,
        "ci_u": found.upper,
    }
    figures |= {"cv": found.std_errors / found.estimates, "DEff": found.design_effects}
    for kind, values in figures.items():
        if kind == "" or kind[:2] in kinds or (kind == "DEff" and deff):
            alone = kind and count == 1 and kind != "DEff"
            headings = [kind] if alone else [f"{kind}.{name}".lstrip(".") for name in names]
            groups[headings] = values.reshape(-1, count)
    labels = zip(*(texts_of(groups.iloc[:, at]) for at in range(keys.shape[1])), strict=True)
    return groups.set_axis([".".join(map(str, parts)) for parts in labels])


def svytable(
    formula: str, design: SurveyDesign, *, total: float | None = None, variables: Any = None
) -> Any:
    """R's ``svytable``: the weight in each cell, scaled to `total` if that is given."""
    inside = design.weights != 0
    counts = table(
        columns_of(formula, design.frame, variables)[inside], weights=design.weights[inside]
    )
    return counts if total is None else counts * (total / counts.to_numpy().sum())


def svychisq(
    formula: str, design: SurveyDesign, statistic: str = "F", *, variables: Any = None
) -> SurveyTest:
    """R's ``svychisq`` with the statistic "F" or "Chisq"."""
    first, second = (column for _, column in columns_of(formula, design.frame, variables).items())
    return survey_chisq(design, first, second, statistic=statistic.lower(), **_NATIVE)


def svyttest(formula: str, design: SurveyDesign, *, variables: Any = None) -> SurveyTest:
    """R's ``svyttest``: "y ~ group", or "y ~ 0" for one sample, which is NA if a value is."""
    columns = columns_of(formula, design.frame, variables)
    groups = columns.iloc[:, 1] if columns.shape[1] > 1 else None
    test = survey_t_test(design, columns.iloc[:, 0].astype(float), groups, **_NATIVE)
    if groups is not None or not test.missing:
        return test
    unknown: dict[str, Any] = dict.fromkeys(("statistic", "p_value", "estimate"), np.nan)
    df = np.array([design.degrees_of_freedom() - 1])
    return replace(test, **unknown, df=df, interval=np.full(2, np.nan))


def svyglm(
    formula: str, design: SurveyDesign, family: str = "gaussian", *, variables: Any = None
) -> SurveyFit:
    """R's ``svyglm``, with R's contrasts and names."""
    if terms_of(formula).offsets:
        raise InputError("a survey model takes no offset")
    model = Design(formula, design.frame, variables=variables, subset=design.weights != 0)
    y = model.response
    y = (y.codes > 0) if isinstance(y, pd.Categorical) else y
    values = np.full((len(design.weights), 1 + len(model.names)), np.nan)
    values[model.rows] = np.column_stack([np.asarray(y, float), model.matrix])
    X = pd.DataFrame(values[:, 1:], columns=model.names)
    return survey_glm(design, values[:, 0], X, family=family, intercept=False, **_NATIVE)


def estimate_names(found: SurveyEstimates) -> pd.Index:
    """R's name for each estimate, such as "sexfemale" or "income.0.5"."""
    levels = found.labels["level"].replace({"True": "TRUE", "False": "FALSE"})
    return pd.Index(
        (found.labels["variable"] + "." * (found.statistic == "quantile") + levels).tolist()
    )


def survey_figures(found: SurveyEstimates, part: str = "estimates") -> pd.Series:
    """The "estimates", "std_errors" or "design_effects", under R's names."""
    return pd.Series(getattr(found, part), estimate_names(found))


def survey_intervals(
    found: SurveyEstimates | SurveyFit, level: float = 0.95, df: float = np.inf
) -> pd.DataFrame:
    """R's ``confint``. Proportions and quantiles keep the intervals that they were made with."""
    if isinstance(found, SurveyFit):
        limits = found.intervals(level)
    elif found.statistic in ("proportion", "quantile"):
        limits = pd.DataFrame({"lower": found.lower, "upper": found.upper}, estimate_names(found))
        level = found.settings["level"]
    else:
        reach = special.stdtrit(min(df, 1e300), (1 + level) / 2) * found.std_errors
        limits = pd.DataFrame(
            {"lower": found.estimates - reach, "upper": found.estimates + reach},
            estimate_names(found),
        )
    blank = "" if getattr(found, "statistic", "") == "proportion" else " "
    return limits.set_axis(
        [f"{text_of(50 * (1 + side * level), 3)}{blank}%" for side in (-1, 1)], axis=1
    )


def survey_covariance(found: SurveyEstimates) -> pd.DataFrame:
    """R's ``vcov`` of means or totals."""
    names, known = estimate_names(found), found.std_errors * 0 + 1
    return pd.DataFrame(found.covariance[0] * np.outer(known, known), names, names)


def ratio_total(ratio: SurveyEstimates, total: float) -> dict[str, pd.DataFrame]:
    """R's ``predict`` of a ratio: the numerator's "total", from the denominator's, and its "se"."""
    above, below = zip(*(name.split("/", 1) for name in ratio.labels["variable"]), strict=True)
    figures = {"total": ratio.estimates, "se": ratio.std_errors}
    return {name: pd.DataFrame({below[0]: x * total}, list(above)) for name, x in figures.items()}


def svyhist(
    formula: str,
    design: SurveyDesign,
    bins: Any = "sturges",
    *,
    density: bool = True,
    variables: Any = None,
    **options: Any,
) -> None:
    """R's ``svyhist``: the sample's bins, with the population's shares or counts."""
    from pykit.base.graphics.histograms import histogram, plot_histogram

    inside = design.is_calibrated | (design.weights != 0)
    x = columns_of(formula, design.frame, variables).iloc[inside, 0].astype(float)
    breaks = histogram(x, bins)["breaks"]
    totals = (
        pd.Series(design.weights[inside])
        .groupby(pd.cut(x.to_numpy(), breaks, include_lowest=True), observed=False)
        .sum()
    )
    shares = totals.to_numpy() / totals.sum()
    found = {
        "breaks": breaks,
        "counts": shares * design.weights.sum(),
        "density": shares / np.diff(breaks),
    }
    plot_histogram(found, density=density, **{"xlabel": x.name} | options)
