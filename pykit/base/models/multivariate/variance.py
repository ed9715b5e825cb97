"""Multivariate analysis of variance."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from pykit.base.models.distributions import pf
from pykit.base.models.fits.least_squares import solve
from pykit.base.models.fits.linear import LinearFit
from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.variables import numbers
from pykit.base.models.printing import Anovas, shown_table
from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

TESTS = ("Pillai", "Wilks", "Hotelling-Lawley", "Roy")


def manova(formula: str, data: Any = None, *, variables: Any = None) -> MultivariateFit:
    """R's ``manova``. The response is a matrix, such as ``cbind(a, b)``."""
    return MultivariateFit(Design(formula, data, variables=variables))


class MultivariateFit(Estimated):
    """Least squares for several responses."""

    def __init__(self, design: Design) -> None:
        if not isinstance(y := design.response, pd.DataFrame):
            raise InputError("the response must have two or more columns")
        self.design, self._solution = design, solve(design.matrix, numbers(y), design.weights)
        names = np.array(design.names)[self._solution.kept]
        self.params = pd.DataFrame(self._solution.coefficients, names, y.columns)
        self.fittedvalues = pd.DataFrame(
            self._solution.q @ self._solution.effects, design.index, y.columns
        )
        self.resid = numbers(y) - self.fittedvalues

    def anovas(self) -> Anovas:
        """The analysis of variance of each response."""
        found = Anovas()
        for name, column in self.design.response.items():
            design = copy.copy(self.design)
            design.frame = design.frame | {str(design.terms.response): column.to_numpy(float)}
            found[f"Response {name if isinstance(name, str) else name + 1}"] = LinearFit(
                design
            ).anova()
        return found

    def tests(self, test: str = "Pillai") -> MultivariateTests:
        """Each term after those before it, by one of `TESTS`."""
        assign, residuals = self.design.assign[self._solution.kept], self.resid.to_numpy()
        df, rows = len(residuals) - len(assign), {}
        for term in np.unique(assign[assign > 0]):
            effects = self._solution.effects[assign == term]
            roots = linalg.eigvalsh(effects.T @ effects, residuals.T @ residuals)
            statistic, f, *dfs = _approximation(
                one_of("test", test, TESTS), roots, len(effects), df
            )
            rows[self.design.terms.labels[term - 1]] = [
                len(effects),
                statistic,
                f,
                *dfs,
                pf(f, *dfs, upper=True),
            ]
        rows["Residuals"] = [df, *[np.nan] * 5]
        columns = ["Df", test, "approx F", "num Df", "den Df", "Pr(>F)"]
        return MultivariateTests(pd.DataFrame(list(rows.values()), list(rows), columns))

    def estimates(self) -> dict[str, Any]:
        return {"fitted": Estimate(self.fittedvalues.to_numpy(), "surface")}

    def __repr__(self) -> str:
        return f"{self.design.terms.text}\n\n{self.tests()}"


@dataclass(frozen=True, repr=False, eq=False)
class MultivariateTests(Estimated):
    table: pd.DataFrame

    def estimates(self) -> dict[str, Any]:
        return {"tests": self.table}

    def __repr__(self) -> str:
        return shown_table(self.table)


def _approximation(test: str, roots: np.ndarray, q: int, df: int) -> tuple[float, ...]:
    """The statistic, its approximate F, and that F's degrees of freedom."""
    p = len(roots)
    dfs: tuple[float, float]
    s, m, n = min(p, q), abs(p - q) - 1, df - p - 1
    if test == "Pillai":
        statistic, dfs = np.sum(roots / (1 + roots)), (s * (m + s + 1), s * (n + s + 1))
        odds = statistic / (s - statistic)
    elif test == "Wilks":
        power = np.sqrt(((p * q) ** 2 - 4) / (p * p + q * q - 5)) if p * p + q * q > 5 else 1
        statistic, dfs = (
            1 / np.prod(1 + roots),
            (p * q, (df - (p - q + 1) / 2) * power - p * q / 2 + 1),
        )
        odds = statistic ** (-1 / power) - 1
    elif test == "Hotelling-Lawley":
        statistic, dfs = roots.sum(), (s * (m + s + 1), s * n + 2)
        odds = statistic / s
    else:
        statistic = odds = roots.max()
        dfs = (max(p, q), df - max(p, q) + q)
    return statistic, odds * dfs[1] / dfs[0], *dfs


def cancor(x: Any, y: Any) -> dict[str, Any]:
    """R's ``cancor``: canonical correlations, and the weights that give scores of length 1."""
    tables = [pd.DataFrame(side).astype(float) for side in (x, y)]
    centred = [(table - table.mean(skipna=False)).to_numpy() for table in tables]
    if any(np.linalg.matrix_rank(np.nan_to_num(side)) < side.shape[1] for side in centred):
        raise InputError("canonical correlations need independent columns with no missing value")
    (qx, rx), (qy, ry) = (
        linalg.qr(centred[0], mode="economic"),
        linalg.qr(centred[1], mode="economic"),
    )
    u, correlations, vt = linalg.svd(qx.T @ qy)
    found: dict[str, Any] = {"cor": correlations}
    for side, table, r, axes in zip("xy", tables, (rx, ry), (u, vt.T), strict=True):
        found[f"{side}coef"] = pd.DataFrame(linalg.solve_triangular(r, axes), table.columns)
    return found | {"xcenter": tables[0].mean(), "ycenter": tables[1].mean()}
