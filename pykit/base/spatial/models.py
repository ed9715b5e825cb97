"""What R reports of a Poisson model of intensity."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.spatial.maps.surface import Surface
from pykit.spatial.models.covariates import columns_of
from pykit.spatial.models.poisson import PoissonModel
from pykit.spatial.summaries.quadrat_engines import chi_squared_p
from pykit.spatial.summaries.quadrats import QuadratTest, quadrat_counts


def model_coefficients(model: PoissonModel) -> pd.DataFrame:
    """`PoissonModel.to_frame` as R's ``coef(summary(fit))``."""
    table = model.to_frame().set_index("term").rename_axis(None)
    stars = pd.cut(
        table["p_value"], [-1, 0.001, 0.01, 0.05, 1], labels=["***", "**", "*", "  "], ordered=False
    )
    table = table.assign(p_value=stars)[["estimate", "std_error", "lower", "upper", "p_value", "z"]]
    table = table.set_axis(["Estimate", "S.E.", "CI95.lo", "CI95.hi", "Ztest", "Zval"], axis=1)
    return _named(table, model)


def model_anova(first: PoissonModel, *larger: PoissonModel, test: bool = True) -> pd.DataFrame:
    """`PoissonModel.anova` under R's names for the columns."""
    table = first.anova(*larger).set_axis(["Npar", "Df", "Deviance", "Pr(>Chi)"], axis=1)
    return table if test else table.iloc[:, :3]


def model_limits(model: PoissonModel, level: float = 0.95) -> pd.DataFrame:
    """Wald's intervals for the coefficients."""
    from scipy.special import ndtri

    tails = (1 - level) / 2, (1 + level) / 2
    ends = {f"{100 * p:.3g} %": model.coefficients + ndtri(p) * model.std_errors for p in tails}
    return _named(pd.DataFrame(ends), model)


def _named(table: pd.DataFrame, model: PoissonModel) -> pd.DataFrame:
    return table if model.covariates else table.set_axis(["log(lambda)"])


def intensity_with_errors(model: PoissonModel, *, shape: Any = None) -> dict[str, Surface]:
    """The fitted intensity and its standard errors, under R's names."""
    fitted = model.predict(shape=shape)
    x, y = fitted.grid.centres()
    design = np.array([np.ones(len(x)), *columns_of(model.covariates, x, y, None).values()])
    variances = (model.covariance.to_numpy() @ design * design).sum(axis=0)
    errors = fitted.values * np.sqrt(variances).reshape(fitted.grid.shape)
    return {"estimate": fitted, "se": fitted.with_values(errors, "standard error")}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FitInQuadrats(QuadratTest):
    """A `QuadratTest` whose expected counts are a model's."""

    fitted: np.ndarray

    @property
    def expected(self) -> np.ndarray:
        return self.fitted

    def headline(self) -> str:
        return super().headline().replace("complete spatial randomness", "the fitted model")


def model_quadrat_test(
    model: PoissonModel, *, alternative: str = "two.sided", **quadrats: Any
) -> FitInQuadrats:
    """Pearson's test of the model; `quadrats` are the options of `pykit.quadrat_counts`."""
    counted = quadrat_counts(model.points, **quadrats, engine="native")
    pixels, fitted = model.predict().to_frame(), np.zeros(counted.counts.shape)
    row = np.searchsorted(counted.ybreaks[1:-1], pixels["y"])
    column = np.searchsorted(counted.xbreaks[1:-1], pixels["x"])
    np.add.at(fitted, (row, column), pixels["value"] * len(model.points) / pixels["value"].sum())
    inside = counted.areas > 0
    statistic = float(np.sum((counted.counts - fitted)[inside] ** 2 / fitted[inside]))
    df = int(inside.sum()) - len(model.coefficients)
    figures: dict[str, Any] = {"statistic": statistic, "df": df, "fitted": fitted}
    figures["settings"] = {**counted.settings, "alternative": alternative}
    return FitInQuadrats(
        **vars(counted) | figures, p_value=chi_squared_p(statistic, df, alternative)
    )
