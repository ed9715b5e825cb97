"""Estimates with their standard errors."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.result import Quantity, Result


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SurveyEstimates(Result):
    """Estimates for each variable, or each category of one, in each group.

    Attributes
    ----------
    labels : DataFrame
        What each estimate is of: its group, `variable` and `level`, and its group's `rows`.
    estimates, std_errors, lower, upper : (m,) float
    design_effects : (m,) float
        The variance over that of a simple random sample. NaN where the weights do not add up to
        a population larger than the sample, and for ratios and quantiles.
    covariance : (groups, k, k) float
        Of the estimates within each group.
    missing : int
        The rows left out, as a domain, because they lack one of the values.
    """

    statistic: str
    labels: pd.DataFrame
    estimates: np.ndarray
    std_errors: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    design_effects: np.ndarray
    covariance: np.ndarray
    missing: int

    def headline(self) -> str:
        left = f"; {self.missing:,} rows with a missing value are left out" * bool(self.missing)
        return f"Survey {self.statistic}, with {self.settings['level']:.0%} intervals{left}"

    def to_frame(self) -> pd.DataFrame:
        figures = {"estimate": self.estimates, "std_error": self.std_errors}
        figures |= {"lower": self.lower, "upper": self.upper, "design_effect": self.design_effects}
        return pd.concat([self.labels, pd.DataFrame(figures)], axis=1)

    def summary(self) -> pd.DataFrame:
        table = self.to_frame()
        return table.loc[:, ~(table.isna() | table.astype(object).eq("")).all().to_numpy()]

    def plot(self, *, ax: Any = None) -> Any:
        """Draw each estimate with its interval."""
        from pykit.report.figures import drawing

        names = [" ".join(map(str, row[:-1])).strip() for row in self.labels.itertuples(False)]
        places = np.arange(len(names))[::-1]
        with drawing(ax, 6, 1 + 0.3 * len(names)) as axes:
            axes.hlines(places, self.lower, self.upper)
            axes.plot(self.estimates, places, "o")
            axes.set_yticks(places, names)
            axes.set_xlabel(
                f"{self.statistic.capitalize()} and {self.settings['level']:.0%} interval"
            )
        return axes

    def quantities(self) -> dict[str, Quantity]:
        names = ("estimates", "std_errors", "lower", "upper", "design_effects")
        return {name: Quantity(getattr(self, name)) for name in names}
