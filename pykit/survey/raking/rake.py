"""Raking: weights that bring a sample to known margins."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.core.arguments import case_weights, one_of, positive, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.notices import warn
from pykit.core.result import Quantity, Result
from pykit.survey.raking import native as fitting
from pykit.survey.raking.margins import (
    Margin,
    are_counts,
    column_of,
    common_total,
    read_margins,
    usable_rows,
)

DEFAULT_SWEEPS = 1000
DEFAULT_EPSILON = 1e-12
# A margin is met when each category's share is this near to its target.
MET_WITHIN = 1e-6


def effective_size(weights: np.ndarray) -> float:
    """Kish's: the number of unweighted rows that would be as precise."""
    shares = weights / weights.max()
    return float(shares.sum() ** 2 / np.square(shares).sum())


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Raking(Result):
    """Weights, and the margins that they reach.

    Attributes
    ----------
    weights : (n,) float
        They have a mean of 1 if the targets are shares, and sum to the population if counts.
    margins : DataFrame
        For each variable and category: its rows, and its share as `target`, `before` and `after`.
        Shares are of the rows that answered.
    unanswered : dict
        For each variable with missing answers, their number.
    """

    weights: np.ndarray
    margins: pd.DataFrame
    unanswered: Mapping[str, int]

    @property
    def effective_size(self) -> float:
        """Kish's (Σw)² / Σw²: the size of a simple random sample that is as precise."""
        return effective_size(self.weights)

    @property
    def design_effect(self) -> float:
        """The number of rows over `effective_size`."""
        return len(self.weights) / self.effective_size

    @property
    def largest_gap(self) -> float:
        """The largest difference between a category's share and its target."""
        return float((self.margins["after"] - self.margins["target"]).abs().max())

    @property
    def converged(self) -> bool:
        """Whether every margin is met."""
        return self.largest_gap <= MET_WITHIN

    def headline(self) -> str:
        lines = [
            f"Raking of {len(self.weights):,} rows (engine {self.engine}): "
            + ("all margins met" if self.converged else _worst_miss(self.margins)),
            f"Weights from {self.weights.min():.4g} to {self.weights.max():.4g}; effective sample "
            f"size {self.effective_size:,.1f} (design effect {self.design_effect:.2f})",
        ]
        if self.unanswered:
            counts = ", ".join(f"{name} {count:,}" for name, count in self.unanswered.items())
            lines.append(f"Rows kept with no answer: {counts}")
        return "\n".join(lines)

    def to_frame(self) -> pd.DataFrame:
        """A copy of `margins`."""
        return self.margins.copy()

    def summary(self) -> pd.DataFrame:
        return self.margins.round({"target": 4, "before": 4, "after": 4})

    def plot(self, *, ax: Any = None) -> Any:
        """Draw each category's share before and after, against its target, and the weights.

        `ax` is two axes, or one to divide. The two are returned.
        """
        from pykit.survey.raking.figures import raking_plot

        return raking_plot(self.margins, self.weights, self.effective_size, ax)

    def quantities(self) -> dict[str, Quantity]:
        return {"weights": Quantity(self.weights), "effective_size": Quantity(self.effective_size)}


def _in_r(
    margins: list[Margin],
    design: np.ndarray,
    max_iter: int,
    tolerance: float,
    bounds: tuple[float, float] | None,
) -> np.ndarray:
    return RScript("survey/rake").call(
        "raked_weights",
        codes=[margin.codes + 1 for margin in margins],
        targets=[margin.targets for margin in margins],
        design=design,
        max_iter=max_iter,
        tolerance=tolerance,
        bounds=bounds,
        settled=fitting.SETTLED,
    )


RAKE = Method("rake", native_engine(fitting.fit), r_engine(_in_r, "survey"))


@RAKE
def rake(
    frame: Any,
    margins: Mapping[Any, Any],
    *,
    weights: Any = None,
    trim: tuple[float | None, float | None] | None = None,
    units: str = "auto",
    max_iter: int | None = None,
    epsilon: float | None = None,
    engine: str = "auto",
) -> Raking:
    """Weight a sample so that each variable's categories have their known shares.

    Parameters
    ----------
    frame : DataFrame or path
        A row that is missing a variable is kept, and sits out that variable's adjustment.
    margins : mapping
        ``{column: {category: target}}``, or ``{(a, b): {(category, category): target}}`` for a
        joint margin. Sums within one percentage point of the whole are taken as rounding.
    weights : (n,) array or column name, optional
        Design weights to start from. Rows with the same answers keep their ratio.
    trim : (lower, upper), optional
        Bounds as multiples of the mean weight; either may be None. Raking and trimming take
        turns. The bounds always hold, and the margins where the bounds allow it.
    units : {"auto", "shares", "counts"}
        Shares sum to 1 or 100. "auto" takes targets that sum to about either as shares.
    max_iter, epsilon : optional
        By default the margins are met, or an error says which cannot be. These two give R's
        early stop (its defaults are 10 and 1): after `max_iter` sweeps, or one that moves no
        category's total by `epsilon`, which below 1 is a share of the total design weight.
    engine : {"auto", "native", "r"}

    Returns
    -------
    Raking

    Notes
    -----
    A sweep costs O(cv) for c distinct patterns of answers to v variables.

    Categories match whatever their case and spacing. Counts within 1% of the first margin's total
    are rescaled to it, and targets further off are an error. Whole numbers that sum to between 50
    and 150 are percentages if the sample has more rows than that. A target for a category that
    nobody is in is an error, as is an answer with no target. A target of 0 gives weights of 0. R
    refuses rows with a missing answer.

    By default, up to 1,000 sweeps run until no total moves by 1e-12 of the whole. `converged` says
    whether each share is within 1e-6 of its target. `effective_size` is Kish's (Σw)² / Σw², and
    `design_effect` is n over it. `trim` is not R's ``trimWeights``, which lets the margins go.

    References
    ----------
    Deming and Stephan (1940), On a least squares adjustment of a sampled frequency table when
    the expected marginal totals are known, Annals of Mathematical Statistics 11, 427-444.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> sample = pd.DataFrame({"sex": ["male", "female", "female", "female"]})
    >>> raked = pk.rake(sample, {"sex": {"male": 0.4, "female": 0.6}})
    >>> raked.weights, round(raked.effective_size, 2)
    (array([1.6, 0.8, 0.8, 0.8]), 3.57)
    """
    frame = as_table(frame)
    found = read_margins(frame, margins)
    design = _design(frame, weights)
    counts = are_counts(found, one_of("units", units, ("auto", "shares", "counts")))
    usable = usable_rows(found, design)
    sweeps = DEFAULT_SWEEPS if max_iter is None else whole("max_iter", max_iter)
    change = DEFAULT_EPSILON if epsilon is None else positive("epsilon", epsilon)
    stops_early = max_iter is not None or epsilon is not None
    trim = _trim(trim)

    kept = [replace(margin, codes=margin.codes[usable]) for margin in found]
    start, complete = design[usable], all(margin.codes.min() >= 0 for margin in kept)
    # R takes counts and design weights as they come, which decides where it stops.
    if units == "counts" and stops_early and complete:
        total = float(kept[-1].targets.sum())
    else:
        total = common_total(kept) if counts else len(frame)
        kept, start = [margin.scaled_to(total) for margin in kept], start * (total / start.sum())
    tolerance = change * start.sum() if change < 1 else change
    bounds = trim and (trim[0] * total / len(start), trim[1] * total / len(start))

    fitted, ran = RAKE.run(engine, kept, start, sweeps, tolerance, bounds)
    raked = np.zeros(len(frame))
    raked[usable] = fitting.within_bounds(fitted, bounds) if bounds else fitted
    result = Raking(
        **ran.record(
            variables=[margin.name for margin in found],
            units="counts" if counts else "shares",
            design_weights=weights is not None,
            trim=trim and (trim[0], trim[1] if trim[1] < math.inf else None),
            max_iter=max_iter,
            epsilon=epsilon,
        ),
        weights=raked,
        margins=_reached(found, design, raked),
        unanswered={m.name: int((m.codes < 0).sum()) for m in found if m.codes.min() < 0},
    )
    if not result.converged:
        _report(result.margins, trimmed=bool(trim), stops_early=stops_early)
    return result


def as_table(frame: Any) -> pd.DataFrame:
    if isinstance(frame, str | PathLike):
        from pykit.io.tables import read_table

        frame = read_table(frame)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"frame must be a DataFrame or a path, got {type(frame).__name__}")
    if not len(frame):
        raise InputError("frame must have at least one row, got none")
    return frame


def _design(frame: pd.DataFrame, weights: Any) -> np.ndarray:
    if isinstance(weights, str):
        weights = column_of(frame, weights, "weights")
    design = case_weights(weights, len(frame))
    return np.ones(len(frame)) if design is None else design


def _trim(trim: Any) -> tuple[float, float] | None:
    if trim is None:
        return None
    if isinstance(trim, tuple | list) and len(trim) == 2:
        lower = 0.0 if trim[0] is None else positive("trim[0]", trim[0], or_zero=True)
        upper = math.inf if trim[1] in (None, math.inf) else positive("trim[1]", trim[1])
        if lower < 1 < upper:
            return lower, upper
    raise InputError(
        f"trim must be (lower, upper) multiples of the mean weight, either side of 1; got {trim!r}"
    )


def _reached(margins: list[Margin], design: np.ndarray, weights: np.ndarray) -> pd.DataFrame:
    def shares(totals: list[np.ndarray]) -> np.ndarray:
        return np.concatenate([part / part.sum() for part in totals])

    return pd.DataFrame(
        {
            "variable": [margin.name for margin in margins for _ in margin.categories],
            "category": [category for margin in margins for category in margin.categories],
            "rows": np.concatenate([margin.totals(None) for margin in margins]),
            "target": shares([margin.targets for margin in margins]),
            "before": shares([margin.totals(design) for margin in margins]),
            "after": shares([margin.totals(weights) for margin in margins]),
        }
    )


def _worst_miss(reached: pd.DataFrame) -> str:
    row = reached.iloc[(reached["after"] - reached["target"]).abs().argmax()]
    return (
        f"{row['variable']} = {row['category']} reaches {row['after']:.4%} "
        f"for a target of {row['target']:.4%}"
    )


def _report(reached: pd.DataFrame, *, trimmed: bool, stops_early: bool) -> None:
    miss = _worst_miss(reached)
    if not (trimmed or stops_early):
        raise InputError(
            f"the margins cannot all be met by these rows: {miss}. Merge small categories or drop "
            "one of two variables that overlap; or give max_iter to accept the weights so far"
        )
    cause = "within the bounds of trim" if trimmed else "before it stopped"
    warn(f"raking did not meet the margins {cause}: {miss}")
