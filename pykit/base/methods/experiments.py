"""Designed experiments: analyses of variance with several strata of error, and tables of means."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.base.models.fits.least_squares import solve
from pykit.base.models.fits.linear import LinearFit
from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.variables import numbers
from pykit.base.models.printing import Anovas, Tables
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

_NEGLIGIBLE = 1e-5


def stratified_anova(
    formula: str, error: str, data: Any = None, *, variables: Any = None
) -> Anovas:
    """R's ``aov`` with ``Error(error)``, such as "subject/treatment": each term where it varies."""
    rows = Design(f"{formula} + {error}", data, variables=variables).rows + 1
    design, strata = (
        Design(f, data, variables=variables, subset=rows) for f in (formula, f"~ {error}")
    )
    both = np.c_[numbers(design.response), design.matrix]
    basis = solve(strata.matrix, both[:, 0], strata.weights)
    assign, found = strata.assign[basis.kept], Anovas()
    for at, label in enumerate(strata.terms.labels, 1):
        if size := int(np.sum(assign == at)):
            found[f"Error: {label}"] = _table(design, basis.q[:, assign == at].T @ both, size)
    if size := len(both) - len(assign):
        found["Error: Within"] = _table(design, both - basis.q @ (basis.q.T @ both), size)
    return found


def _table(design: Design, both: np.ndarray, size: int) -> pd.DataFrame:
    y, x = both[:, 0], both[:, 1:]
    fit = solve(x * (np.sum(x**2, axis=0) > _NEGLIGIBLE), y, np.ones(len(y)))
    assign, df = design.assign[fit.kept], size - len(fit.kept)
    rows = {
        design.terms.labels[term - 1]: (
            np.sum(assign == term),
            np.sum(fit.effects[assign == term] ** 2),
        )
        for term in np.unique(assign)
    }
    rest = np.sum((y - fit.q @ fit.effects) ** 2)
    table = pd.DataFrame(rows | ({"Residuals": (df, rest)} if df else {}), ["Df", "Sum Sq"]).T
    table["Mean Sq"] = table["Sum Sq"] / table["Df"]
    table["F value"] = table["Mean Sq"].iloc[: len(rows)] * (df / rest if df else np.nan)
    return table.assign(**{"Pr(>F)": special.fdtrc(table["Df"], df, table["F value"])})


class MeanTables(Tables, Estimated):
    """For each term a value for each of its cells."""

    def estimates(self) -> dict[str, Any]:
        return {"cells": Estimate(np.concatenate(list(map(np.ravel, self.values()))), "surface")}


def model_tables(fit: LinearFit, kind: str = "effects") -> MeanTables:
    """R's ``model.tables``: the "effects" that each term adds to earlier ones, or its "means"."""
    design, assign = fit.design, fit.design.assign[fit.solution.kept]
    found, terms = MeanTables(), [(), *design.terms.terms]
    if kind == "means":
        found["Grand mean"] = fit.fittedvalues.mean()
    for at in np.unique(assign[assign > 0]):
        within = [i for i, other in enumerate(terms) if set(other) <= set(terms[at])]
        columns = np.isin(assign, within if kind == "means" else [at])
        added = pd.Series(fit.solution.q[:, columns] @ fit.solution.effects[columns])
        keys = [pd.Series(design.frame[name], name=name) for name in reversed(terms[at])]
        found[design.terms.labels[at - 1]] = added.groupby(keys, observed=False).mean()
    return found
