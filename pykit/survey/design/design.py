"""A sample with the way in which it was drawn."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import case_weights, one_of, positive, whole
from pykit.core.errors import InputError
from pykit.core.result import Printable
from pykit.survey.design import adjustments
from pykit.survey.design.adjustments import Adjustment
from pykit.survey.design.stages import LONELY, Stage, covariance, make_stages
from pykit.survey.raking.margins import (
    Margin,
    are_counts,
    column_of,
    common_total,
    read_margins,
    usable_rows,
)
from pykit.survey.raking.rake import DEFAULT_EPSILON, DEFAULT_SWEEPS, MET_WITHIN, as_table


@dataclass(frozen=True, eq=False, repr=False)
class SurveyDesign(Printable):
    """What `survey_design` makes. Its methods give a new design and leave this one as it is.

    Attributes
    ----------
    frame : DataFrame
        The whole sample, also after `subset`.
    weights : (n,) float
        0 outside a subset.
    """

    frame: pd.DataFrame
    weights: np.ndarray
    stages: list[Stage]
    lonely: str
    first_weights: np.ndarray
    adjustments: tuple[Adjustment, ...] = ()

    @property
    def is_calibrated(self) -> bool:
        return any(step.residuals for step in self.adjustments)

    def degrees_of_freedom(self, rows: np.ndarray | None = None) -> int:
        """The first-stage units less the strata, among the rows that have weight or `rows`."""
        rows = np.flatnonzero(self.weights) if rows is None else rows
        first = self.stages[0]
        return len(pd.unique(first.units[rows])) - len(pd.unique(first.strata[rows]))

    def size_of(self, rows: np.ndarray) -> int:
        """The sample size of a domain. Once calibrated, R counts the whole sample's rows."""
        return len(self.weights if self.is_calibrated else rows)

    def covariance(self, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Of the column totals of `scores`, which are weighted already and belong to `rows`."""
        if self.is_calibrated:
            if not np.array_equal(rows, everyone := np.arange(len(self.weights))):
                whole_sample = np.zeros((len(self.weights), scores.shape[1]))
                whole_sample[rows] = scores
                rows, scores = everyone, whole_sample
            for step in self.adjustments:
                scores = step.residuals(scores) if step.residuals else scores
        return covariance(self.stages, rows, scores, self.lonely)

    def subset(self, keep: Any) -> SurveyDesign:
        """A domain: the rows where `keep` is true, with the whole sample's strata and clusters."""
        chosen = pd.array(pd.Series(keep).array, "boolean").to_numpy(bool, na_value=False)
        if len(chosen) != len(self.weights):
            raise InputError(f"keep must have a value for each of the {len(self.weights)} rows")
        return self._after(self.weights * chosen, Adjustment({"kind": "subset", "keep": chosen}))

    def assign(self, **columns: Any) -> SurveyDesign:
        """With more columns, as `DataFrame.assign` adds them."""
        return replace(self, frame=self.frame.assign(**columns))

    def post_stratify(self, by: Any, targets: Any, *, units: str = "auto") -> SurveyDesign:
        """Give the categories of a column, or of a tuple of them, their counts or shares."""
        (margin,) = self._margins({by: targets}, units)
        return self._after(*adjustments.post_stratified(self.weights, margin))

    def rake(
        self,
        margins: Mapping[Any, Any],
        *,
        units: str = "auto",
        max_iter: int | None = None,
        epsilon: float | None = None,
    ) -> SurveyDesign:
        """Rake to margins given as for `pykit.rake`. Shares keep the total weight."""
        found, stops_early = self._margins(margins, units), (max_iter, epsilon) != (None, None)
        if not stops_early:
            found = [margin.scaled_to(common_total(found)) for margin in found]
        sweeps = DEFAULT_SWEEPS if max_iter is None else whole("max_iter", max_iter)
        change = DEFAULT_EPSILON if epsilon is None else positive("epsilon", epsilon)
        tolerance = change * self.weights.sum() if change < 1 else change
        raked = self._after(*adjustments.raked(self.weights, found, sweeps, tolerance))
        for margin in [] if stops_early else found:
            reached = margin.totals(raked.weights)
            if np.abs(reached / reached.sum() - margin.scaled_to(1).targets).max() > MET_WITHIN:
                raise InputError(
                    f"these rows cannot meet the margin {margin.name!r} with the others"
                )
        return raked

    def calibrate(
        self,
        totals: Mapping[Any, Any],
        *,
        size: float | None = None,
        method: str = "linear",
        bounds: tuple[float, float] = (-math.inf, math.inf),
    ) -> SurveyDesign:
        """Give columns their known totals: ``{column: total}`` or ``{column: {category: count}}``.

        `size` is the population's, if no counts give it. `bounds` limit the factor for each
        weight; the `method` "logit" needs them, and "raking" keeps weights above 0.
        """
        blocks, wanted = ([np.ones(len(self.weights))], [size]) if size is not None else ([], [])
        for name, known in totals.items():
            if isinstance(known, Mapping | pd.Series):
                (margin,) = self._margins({name: known}, "counts")
                blocks += [margin.codes == at for at in range(len(margin.targets))]
                wanted += margin.targets.tolist()
            else:
                blocks.append(
                    column_of(self.frame, name, "totals").to_numpy(float, na_value=np.nan)
                )
                wanted.append(known)
        return self.calibrate_matrix(np.column_stack(blocks), wanted, method=method, bounds=bounds)

    def calibrate_matrix(
        self, X: Any, totals: Any, *, method: str = "linear", bounds: Any = (-math.inf, math.inf)
    ) -> SurveyDesign:
        """`calibrate`, for a matrix with a row for each of the sample's."""
        X, totals, (low, high) = np.asarray(X, float), np.asarray(totals, float), map(float, bounds)
        if X.shape != (len(self.weights), len(totals)) or not np.isfinite(X).all():
            raise InputError(
                "calibration needs a total for each column, and no missing value in them"
            )
        one_of("method", method, adjustments.CALIBRATIONS)
        if not low < 1 < high or (method == "logit" and math.isinf(high - low)):
            raise InputError(
                f"bounds must lie either side of 1, and be finite for logit; got {bounds!r}"
            )
        return self._after(*adjustments.calibrated(self.weights, X, totals, method, (low, high)))

    def trim(
        self, lower: float = -math.inf, upper: float = math.inf, *, strict: bool = True
    ) -> SurveyDesign:
        """Cut the weights to these bounds, keeping their total. R's one pass is not `strict`."""
        inside, weights = self.weights != 0, self.weights.copy()
        weights[inside], step = adjustments.trimmed(weights[inside], lower, upper, strict)
        return self._after(weights, step)

    def _margins(self, margins: Any, units: str) -> list[Margin]:
        found = read_margins(self.frame.iloc[np.flatnonzero(self.weights)], margins)
        for at, margin in enumerate(found):
            codes = np.full(len(self.weights), -1)
            codes[self.weights != 0] = margin.codes
            found[at] = replace(margin, codes=codes)
        usable_rows(found, np.abs(self.weights))
        if are_counts(found, one_of("units", units, ("auto", "shares", "counts"))):
            return found
        return [margin.scaled_to(self.weights.sum()) for margin in found]

    def _after(self, weights: np.ndarray, step: Adjustment) -> SurveyDesign:
        return replace(self, weights=weights, adjustments=(*self.adjustments, step))

    def headline(self) -> str:
        first, used = self.stages[0], self.weights[self.weights != 0]
        parts = [f"{len(used):,} rows", f"total weight {used.sum():,.6g}"]
        parts += [f"{len(first.sampled):,} strata"] * (len(first.sampled) > 1)
        parts += [f"{first.sampled.sum():,} clusters"] * (not first.is_of_rows)
        parts += [f"{len(self.stages)} stages"] * (len(self.stages) > 1)
        parts += ["drawn with replacement" if (first.unsampled == 1).all() else "finite population"]
        steps = "".join(f"; then {step.recipe['kind']}" for step in self.adjustments)
        return f"Survey design: {', '.join(parts)}{steps}"

    def to_frame(self) -> pd.DataFrame:
        """Each row's weight."""
        return pd.DataFrame({"weight": self.weights}, self.frame.index)

    def summary(self) -> None:
        return None


def survey_design(
    frame: Any,
    *,
    weights: Any = None,
    strata: Any = None,
    clusters: Any = None,
    fpc: Any = None,
    lonely: str = "fail",
) -> SurveyDesign:
    """Describe how a sample was drawn, as R's ``svydesign`` does.

    Parameters
    ----------
    frame : DataFrame or path
    weights : column name or (n,) array, optional
        By default they follow from `fpc`, or are equal.
    strata, clusters : column name, or a list with one for each stage, optional
        Clusters may be numbered afresh in each stratum.
    fpc : column name, or a list with one for each stage, optional
        The number of units in each stratum's population, or the share that was drawn. Without
        it the first stage counts as drawn with replacement.
    lonely : {"fail", "adjust", "average", "remove", "certainty"}
        For a stratum with one cluster: refuse it, centre it on the mean of all, give it the
        other strata's mean variance, or (the last two) none.

    Returns
    -------
    SurveyDesign

    Notes
    -----
    The estimates are computed here, because the ``svy`` package is slower for means by group and
    would add Polars and a compiled extension to each install.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> pupils = pd.DataFrame({"school": [1, 1, 2, 2, 3], "score": [5, 7, 2, 3, 9]})
    >>> pk.survey_design(pupils, clusters="school").degrees_of_freedom()
    2
    """
    frame = as_table(frame)
    named = {"clusters": clusters, "strata": strata, "fpc": fpc, "weights": weights}
    columns = {name: _columns(frame, name, given) for name, given in named.items()}
    sizes = [
        np.asarray(case_weights(column.replace(np.inf, 1e300), len(frame), name="fpc"))
        for column in columns["fpc"]
    ]
    if sizes and (len(sizes) != max(len(columns["clusters"]), 1) or not all(map(np.all, sizes))):
        raise InputError("fpc must have a column of numbers above 0 for each stage of clusters")
    stages = make_stages(len(frame), columns["clusters"], columns["strata"], sizes)
    last = stages[-1]
    if columns["weights"]:
        first = np.prod(
            [np.asarray(case_weights(column, len(frame))) for column in columns["weights"]], axis=0
        )
    elif sizes:
        first = 1 / (last.reached * (1 - last.unsampled))[last.strata]
    else:
        first = np.ones(len(frame))
    return SurveyDesign(
        frame.copy(deep=False), first, stages, one_of("lonely", lonely, LONELY), first
    )


def _columns(frame: pd.DataFrame, argument: str, given: Any) -> list[pd.Series]:
    several = isinstance(given, list | tuple) and all(
        isinstance(x, str) or np.ndim(x) for x in given
    )
    found = []
    for one in [] if given is None else given if several else [given]:
        column = column_of(frame, one, argument) if isinstance(one, str) else pd.Series(one)
        if len(column) != len(frame):
            raise InputError(f"{argument} must have a value for each of the {len(frame)} rows")
        if missing := column.isna().sum():
            raise InputError(
                f"{argument} is missing in {missing} rows; fill it in or leave them out"
            )
        found.append(column)
    return found
