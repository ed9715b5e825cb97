"""Local regression, by the routines of Cleveland, Grosse and Shyu that R uses too."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from skmisc import loess as routines

from pykit.base.models.formulas.design import Design
from pykit.base.models.printing import Parts
from pykit.core.errors import InputError
from pykit.core.notices import warn

# R warns of these and goes on. The routines raise them, with the fit made.
_WARNINGS = ("Chernobyl! trL", "other near singularities", "reciprocal condition number")


def fit_despite_warnings(fit: routines.loess) -> None:
    try:
        fit.fit()
    except ValueError as failure:
        if not any(text in str(failure) for text in _WARNINGS):
            raise
        warn("the local regression has too few distinct points for its span")


def loess(formula: str, data: Any = None, *, variables: Any = None, **options: Any) -> Loess:
    """R's ``loess``. The options are `span`, `degree` and `family`."""
    design = Design(formula, data, variables=variables)
    if design.matrix.shape[1] != 2:
        raise InputError("a local regression here takes one predictor")
    # R counts the first fit among its four.
    x, y = design.matrix[:, 1].copy(), np.array(design.response, float)
    fit = routines.loess(x, y, iterations=3, **options)
    fit_despite_warnings(fit)
    found = fit.outputs
    return Loess(
        fitted=np.array(found.fitted_values),
        residuals=pd.Series(found.fitted_residuals, design.index, copy=True),
        s=found.residual_scale,
        n=len(design.index),
        _fit=fit,
        _design=design,
    )


class Loess(Parts):
    """`s` is the residual standard error."""

    def predict(self, data: Any = None) -> Any:
        """The curve at the rows of `data`. It is missing outside the range that was fitted."""
        if data is None:
            return self.fitted.copy()
        if isinstance(data, pd.DataFrame):
            matrix, _, index = self._design.on(data)
            return pd.Series(self.predict(matrix[:, 1:]), index)
        known, at = self._design.matrix[:, 1], np.ravel(data).astype(float)
        inside = (known.min() <= at) & (at <= known.max())
        found = np.full(len(at), np.nan)
        if inside.any():
            found[inside] = self._fit.predict(at[inside]).values
        return found

    def __repr__(self) -> str:
        return f"{self._design.terms.text}\n{self.n} rows, residual standard error {self.s:.4g}"


def scatter_smooth(x: Any, y: Any = None, *, span: float = 2 / 3, **options: Any) -> None:
    """R's ``scatter.smooth``: points, with a robust local line through them."""
    from pykit.base.graphics.plots import lines, plot
    from pykit.base.graphics.series import coordinates

    plot(x, y, **options)
    x, y, _ = coordinates(x, y)
    fit = loess("y ~ x", {"x": x, "y": y}, span=span, degree=1, family="symmetric")
    known = x[~np.isnan(x + y)]
    at = np.linspace(known.min(), known.max(), 50)
    lines(at, fit.predict(at))
