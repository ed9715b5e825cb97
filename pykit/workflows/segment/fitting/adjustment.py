"""Adjusting the sample to the market: raking to its margins, and resampling."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream
from pykit.survey.design.design import SurveyDesign
from pykit.survey.raking.rake import DEFAULT_SWEEPS, rake
from pykit.workflows.checks import Checks
from pykit.workflows.engines import Engines
from pykit.workflows.segment.codebook.cleaning import Cleaned
from pykit.workflows.segment.codebook.spec import Spec, folded
from pykit.workflows.segment.fitting.design import drawn_as

_MARGIN_COLUMNS = ["variable", "category", "target", "before", "after"]


@dataclass(frozen=True, eq=False)
class Adjustment:
    """`balancing` weights have a mean of 1.

    `weights` are those or, after resampling, how often each row was drawn; None if all rows
    count alike. `design` has the balancing weights, and knows of the raking.
    """

    balancing: np.ndarray
    weights: np.ndarray | None
    margins: pd.DataFrame
    design: SurveyDesign


def adjust(
    cleaned: Cleaned, engines: Engines, seed: int = 0, checks: Checks | None = None
) -> Adjustment:
    spec, rows = cleaned.spec, len(cleaned.answers)
    design = np.ones(rows) if cleaned.weights is None else cleaned.weights / cleaned.weights.mean()
    balancing, margins = design, pd.DataFrame(columns=_MARGIN_COLUMNS)
    frame = pd.DataFrame({name: _labels(cleaned, name) for name in spec.margins}, range(rows))
    sample = drawn_as(cleaned, frame, design)
    if spec.margins:
        targets = {name: _targets(spec, name) for name in spec.margins}
        options: dict[str, Any] = {"weights": design, "trim": spec.trim}
        try:
            raking = engines.run(rake, frame, targets, **options)
        except InputError as error:
            raise InputError(f"the sample cannot be adjusted to the margins: {error}") from None
        balancing = raking.weights / raking.weights.mean()
        margins = raking.margins[_MARGIN_COLUMNS].copy()
        # The weights are those just checked and trimmed. The design adds what raking takes out
        # of the variance, and with max_iter it accepts margins that trimming had to miss.
        shares = {name: pd.Series(own) / sum(own.values()) for name, own in targets.items()}
        sample = sample.rake(shares, units="shares", max_iter=DEFAULT_SWEEPS)
        sample = replace(sample, weights=balancing)
        if checks is not None:
            checks.run(f"rake on {rows:,} rows", rake, frame, targets, **options)
    elif spec.trim:
        raise InputError("adjustment.trim limits the weights that margins give; add [margins]")
    if not spec.resample:
        weighted = bool(spec.margins) or cleaned.weights is not None
        return Adjustment(balancing, balancing if weighted else None, margins, sample)
    start = RandomStream(seed).runif(1)[0]
    counts = systematic_counts(balancing, spec.resample, start).astype(np.float64)
    for name in spec.margins:
        drawn = pd.Series(counts).groupby(frame[name].to_numpy()).sum()
        own = margins["variable"] == name
        margins.loc[own, "after"] = margins["category"][own].map(drawn / drawn.sum()).fillna(0.0)
    return Adjustment(balancing, counts, margins, sample)


def systematic_counts(weights: np.ndarray, size: int, start: float) -> np.ndarray:
    """How often each row is hit by `size` evenly spaced draws along the summed weights.

    A row due 2.3 draws gets 2 or 3, so this adds less noise than independent draws do.
    """
    reached = np.cumsum(weights)
    hits = np.floor(reached / reached[-1] * size + start)
    return np.diff(np.minimum(hits, size), prepend=0).astype(np.int64)


def _labels(cleaned: Cleaned, name: str) -> pd.Categorical:
    codes = cleaned.answers[name].fillna(-1).to_numpy(np.int64)
    return pd.Categorical.from_codes(codes, cleaned.spec.variables[name].levels)


def _targets(spec: Spec, name: str) -> dict[str, float]:
    """A margin under the variable's own spelling of its levels."""
    variable = spec.variables[name]
    spelling = {folded(level): level for level in variable.levels}
    aliases = {folded(alias): label for alias, label in variable.aliases.items()}
    targets: dict[str, float] = {}
    for label, share in spec.margins[name].items():
        label = aliases.get(folded(label), label)
        level = spelling.get(folded(label), label)
        targets[level] = targets.get(level, 0.0) + share
    return targets
