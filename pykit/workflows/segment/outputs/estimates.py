"""Every share and mean with its interval, and the tests between segments, under the design."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from pykit.core.errors import InputError
from pykit.survey.design.design import SurveyDesign
from pykit.survey.estimates.significance import survey_chisq
from pykit.workflows.segment.codebook.spec import Spec, Variable
from pykit.workflows.segment.fitting.design import Means, means_by

# A segment with fewer answers than this is not set against another.
LEAST_BASE = 30
LEVEL = 0.05
_MOST_TABLE_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Estimates:
    """One variable's figures. `higher[answer, a, b]` says that segment a is clearly above b."""

    variable: Variable
    whole: Means
    parts: Means
    higher: np.ndarray | None

    @property
    def answers(self) -> tuple[str, ...]:
        return self.variable.levels if self.parts.are_shares else ("",)


def estimate(
    spec: Spec, answers: pd.DataFrame, design: SurveyDesign, places: np.ndarray, count: int
) -> list[Estimates]:
    """`places` are the rows' positions among `count` segments."""
    made_them, found = {variable.family for variable in spec.clustering}, []
    for variable in spec.measured:
        values = answers[variable.name].to_numpy()
        if np.isnan(values[design.weights > 0]).all():
            continue
        levels = 0 if variable.role == "numeric" else len(variable.levels)
        parts, higher = means_by(design, values, levels, places, count), None
        if variable.family not in made_them:
            p_values = _pairwise(parts)
            higher = np.zeros(p_values.shape, bool)
            for own, row in zip(higher, p_values, strict=True):
                tested = np.triu(~np.isnan(row), 1)
                if tested.any() and row[tested].min() < LEVEL:
                    own[tested] = _pass_holm(row[tested])
            above = parts.values[:, :, None] > parts.values[:, None, :]
            higher = (higher | higher.transpose(0, 2, 1)) & above
        found.append(Estimates(variable, means_by(design, values, levels), parts, higher))
    return found


def estimates_table(found: list[Estimates], segments: np.ndarray) -> pd.DataFrame:
    """A row for each answer in each segment."""
    rows = []
    for one in found:
        errors, (low, high) = np.sqrt(one.parts.variances), one.parts.limits()
        for (row, at), error in np.ndenumerate(errors):
            below = [] if one.higher is None else segments[one.higher[row, at]]
            head = segments[at], one.variable.name, one.answers[row]
            rows.append((*head, error, low[row, at], high[row, at], " ".join(map(str, below))))
    columns = ["segment", "variable", "answer", "se", "low", "high", "higher_than"]
    return pd.DataFrame(rows, columns=columns)


def p_value(one: Estimates, values: np.ndarray, design: SurveyDesign, places: np.ndarray) -> float:
    """Whether the segments differ: Wald's F as after R's ``svyglm``, or Rao and Scott's F."""
    parts, seen = one.parts, np.flatnonzero(one.parts.bases)
    df = design.degrees_of_freedom(np.flatnonzero(~np.isnan(values) & (design.weights > 0)))
    if len(seen) < 2 or df < 1:
        return np.nan
    if not parts.are_shares:
        steps = np.diff(np.eye(len(seen)), axis=0)
        gaps = steps @ parts.values[0, seen]
        covariance = steps @ parts.covariance[0][np.ix_(seen, seen)] @ steps.T
        if np.linalg.matrix_rank(covariance) < len(gaps):
            return np.nan
        f = gaps @ np.linalg.solve(covariance, gaps) / len(gaps)
        return float(special.fdtrc(len(gaps), df - len(gaps), f))
    if len(values) * parts.values.size <= _MOST_TABLE_CELLS:
        try:
            return survey_chisq(
                design, pd.Series(places), pd.Series(values), engine="native"
            ).p_value
        except InputError:
            pass
    # The table is too large or too sparse for that test, so Bonferroni's bound stands in.
    pairs = _pairwise(parts)
    tested = pairs[~np.isnan(pairs)]
    return float(min(1, tested.min() * len(tested) / 2)) if len(tested) else np.nan


def _pass_holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    passes = p_values[order] <= LEVEL / np.arange(len(order), 0, -1)
    return np.logical_and.accumulate(passes)[np.argsort(order)]


def _pairwise(parts: Means) -> np.ndarray:
    """The t test's p-value for each answer and pair of segments, or NaN where there is none."""
    a, b = parts.values[:, :, None], parts.values[:, None, :]
    variance = parts.variances[:, :, None] + parts.variances[:, None, :] - 2 * parts.covariance
    if parts.are_shares:
        # A share of 0 or 1 shows no variance of its own, so it takes that of the pair's share.
        m, n = parts.sizes[:, None], parts.sizes[None, :]
        pooled = (a * m + b * n) / (m + n)
        extreme = np.minimum(a * (1 - a), b * (1 - b)) < 1e-12
        variance = np.maximum(variance, extreme * pooled * (1 - pooled) * (1 / m + 1 / n))
    df = np.where(parts.bases >= LEAST_BASE, parts.df, np.nan)
    differ = ~np.isclose(a, b, rtol=1e-12, atol=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(differ, np.abs(a - b) / np.sqrt(variance.clip(0)), 0)
    return 2 * special.stdtr(np.minimum.outer(df, df), -t) + np.diag(np.full(len(df), np.nan))
