"""Adding and dropping terms by AIC."""

from __future__ import annotations

import functools
import re
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.distributions import pchisq, pf
from pykit.base.models.fits.anova import TESTS, reduced
from pykit.base.models.fits.linear import LinearFit
from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.terms import Term, terms_of, update_formula
from pykit.base.text.numerals import numerals
from pykit.core.arguments import one_of
from pykit.core.errors import InputError

_NONE = "<none>"
_LINE_BREAK = 60


def extract_aic(fit: Any, k: float = 2) -> np.ndarray:
    """The number of coefficients, and the AIC by which `step` ranks fits."""
    return np.array([fit.rank, _aic(fit, fit.df_resid, fit.deviance, k)])


def drop1(fit: Any, *, test: str | None = None, k: float = 2) -> pd.DataFrame:
    """The fit without each term that no other contains. `test` is "F" or "Chisq"."""
    return _tested(fit, _table(fit, _drops(fit, []), k), test, dropping=True)


def add1(fit: Any, scope: str, *, test: str | None = None, k: float = 2) -> pd.DataFrame:
    """The fit with each term of the formula `scope` whose margins it has."""
    return _tested(fit, _table(fit, _additions(fit, _scope(fit, scope)), k), test, dropping=False)


def step(
    fit: Any,
    upper: str | None = None,
    lower: str | None = None,
    *,
    direction: str = "both",
    k: float = 2,
    trace: bool = True,
) -> Any:
    """R's ``step``: the fit reached by changing a term at a time while the AIC falls.

    It keeps the terms of the formula `lower`, and adds only those of `upper`, or its own.
    """
    one_of("direction", direction, ("both", "backward", "forward"))
    least, most = _scope(fit, lower or "~ 1"), _scope(fit, upper or "~ .")
    heading = "Start"
    while True:
        if trace:
            print(_heading(heading, fit, k))
        rows = {} if direction == "forward" else _drops(fit, least, "- ")
        # A term that is wholly aliased goes first.
        change = next((name for name in reversed(rows) if rows[name][0] == fit.df_resid), None)
        if change is None:
            if direction != "backward":
                rows |= _additions(fit, most, "+ ")
            if not rows:
                return fit
            table = _table(fit, rows, k).query("Df != 0").sort_values("AIC", kind="stable")
            if trace:
                print(_shown(table))
            if (change := table.index[0]) == _NONE:
                return fit
        changed = fit.update(f"~ . {change}")
        if changed.nobs != fit.nobs:
            raise InputError("the number of rows in use has changed: remove missing values first")
        fit, heading = changed, "\nStep"


def _scope(fit: Any, formula: str) -> list[Term]:
    return list(terms_of(update_formula(fit.formula, formula)).terms)


def _drops(fit: Any, kept: list[Term], sign: str = "") -> dict[str, tuple[int, float]]:
    terms = fit.design.terms.terms
    return {
        sign + ":".join(term): reduced(fit, fit.design.assign != at)
        for at, term in enumerate(terms, 1)
        if not any(set(term) < set(other) for other in terms) and set(term) not in map(set, kept)
    }


def _additions(fit: Any, scope: list[Term], sign: str = "") -> dict[str, tuple[int, float]]:
    own = fit.design.terms
    lacking = [term for term in scope if set(term) not in map(set, own.terms)]
    lacking = [term for term in lacking if not any(set(other) < set(term) for other in lacking)]
    if not lacking:
        return {}
    design = Design(str(own.keeping([*own.terms, *lacking])), **fit.design.given)
    whole, places = fit.refit(design), [set(), *map(set, design.terms.terms)]
    start = np.isin(design.assign, [0, *(places.index(set(term)) for term in own.terms)])
    rows = {}
    for term in lacking:
        rows[sign + ":".join(term)] = reduced(
            whole, start | (design.assign == places.index(set(term)))
        )
    if whole.nobs != fit.nobs:
        raise InputError("a term to be added has missing values: remove those rows first")
    return rows


def _aic(fit: Any, df: Any, deviance: Any, k: float) -> Any:
    n, penalty = fit.nobs, k * (fit.nobs - df)
    if isinstance(fit, LinearFit):
        return n * np.log(deviance / n) + penalty
    return fit.aic - 2 * fit.rank + _likelihood_ratio(fit, deviance, fit.deviance) + penalty


def _likelihood_ratio(fit: Any, smaller: Any, larger: Any) -> Any:
    if isinstance(fit, LinearFit) or fit.family_name == "gaussian":
        return fit.nobs * np.log(smaller / larger)
    return (smaller - larger) / fit.scale


def _table(fit: Any, rows: dict[str, tuple[int, float]], k: float) -> pd.DataFrame:
    rows = {_NONE: (fit.df_resid, fit.deviance)} | rows
    df, deviance = np.array(list(rows.values())).T
    change = np.append(np.nan, np.ones(len(rows) - 1))
    columns = {"Df": change * abs(df - fit.df_resid), "Deviance": deviance}
    if isinstance(fit, LinearFit):
        columns |= {
            "Sum of Sq": change * abs(deviance - fit.deviance),
            "RSS": columns.pop("Deviance"),
        }
    return pd.DataFrame(columns | {"AIC": _aic(fit, df, deviance, k)}, list(rows))


def _tested(fit: Any, table: pd.DataFrame, test: str | None, *, dropping: bool) -> pd.DataFrame:
    if test is None:
        return table
    df, other = table["Df"].replace(0, np.nan), table.iloc[:, -2]
    smaller, larger = (other, fit.deviance) if dropping else (fit.deviance, other)
    if one_of("test", test, TESTS) == "F":
        left = fit.df_resid - (0 if dropping else df)
        table["F value"] = (smaller - larger).clip(lower=0) / df / (larger / left)
        table["Pr(>F)"] = pf(table["F value"], df, left, upper=True)
        return table
    ratio = _likelihood_ratio(fit, smaller, larger).clip(lower=0).where(table["Df"].notna())
    if not isinstance(fit, LinearFit):
        table["scaled dev." if fit.has_scale else "LRT"] = ratio
    table["Pr(>Chi)"] = pchisq(ratio, df, upper=True)
    return table


def _heading(title: str, fit: Any, k: float) -> str:
    lines = [""]
    for part in re.split(r"(?<= [-+*<>&|] )|(?<= [<>=!]= )", fit.formula):
        if len(lines[-1].encode()) > _LINE_BREAK:
            lines.append("    ")
        lines[-1] += part
    aic = numerals([round(extract_aic(fit, k)[1], 2)], 7)[0]
    return "\n".join([f"{title}:  AIC={aic}", *lines, ""])


def _shown(table: pd.DataFrame) -> str:
    """Each column to five significant digits of its largest number, laid out as in R."""
    lines = table.index.str.ljust(table.index.str.len().max()).insert(
        0, " " * table.index.str.len().max()
    )
    for name, column in table.items():
        known = column.dropna()
        if known.any():
            known = known.map(
                functools.partial(round, ndigits=max(0, round(5 - np.log10(known.abs().max()))))
            )
        shown = pd.Series(numerals(known, 5), known.index, str).reindex(table.index, fill_value="")
        cells = pd.Index([name, *shown])
        lines = lines + " " + cells.str.rjust(cells.str.len().max())
    return "\n".join(lines)
