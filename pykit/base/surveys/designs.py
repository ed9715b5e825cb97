"""Survey designs, described by R's formulas."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.terms import terms_of
from pykit.base.models.formulas.variables import Variables, is_labels
from pykit.base.text.elements import texts_of
from pykit.base.vectors.factors import factor
from pykit.survey.design.design import SurveyDesign, survey_design


def columns_of(formula: Any, data: pd.DataFrame, variables: Any = None) -> pd.DataFrame:
    """The variables of a formula such as "~a + log(b)", with text as factors; or given values."""
    if not isinstance(formula, str):
        return pd.DataFrame(formula if np.ndim(formula) else np.full(len(data), formula))
    evaluate = Variables([data, variables or {}], {})
    found = {label: evaluate(node) for label, node in terms_of(formula).variables.items()}
    columns = {
        name: factor(x) if x.dtype == object and is_labels(x) else x for name, x in found.items()
    }
    return pd.DataFrame(columns, pd.RangeIndex(len(data)))


def svydesign(
    data: pd.DataFrame,
    *,
    ids: Any = None,
    strata: Any = None,
    weights: Any = None,
    probs: Any = None,
    fpc: Any = None,
    lonely: str = "fail",
    variables: Any = None,
) -> SurveyDesign:
    """R's ``svydesign``. Each part is a formula such as "~school + pupil", or the values."""

    def parts(given: Any) -> list[Any] | None:
        table = pd.DataFrame() if given is None else columns_of(given, data, variables)
        return [column for _, column in table.items()] or None

    design_weights = parts(weights) or [1 / chance for chance in parts(probs) or ()] or None
    stages = {"clusters": parts(ids), "strata": parts(strata), "fpc": parts(fpc)}
    return survey_design(data, weights=design_weights, **stages, lonely=lonely)


def rake_design(
    design: SurveyDesign,
    margins: Sequence[str],
    populations: Sequence[Any],
    *,
    maxit: int = 10,
    epsilon: float = 1,
) -> SurveyDesign:
    """R's ``rake``: formulas, each with a table or a frame of counts. It stops where R does."""
    labelled, targets = _margins(design, margins, populations)
    return replace(
        labelled.rake(targets, units="counts", max_iter=maxit, epsilon=epsilon), frame=design.frame
    )


def post_stratify(design: SurveyDesign, strata: str, population: Any) -> SurveyDesign:
    """R's ``postStratify``: a formula, and a table or a frame of counts."""
    labelled, targets = _margins(design, [strata], [population])
    return replace(labelled.post_stratify(*targets.popitem(), units="counts"), frame=design.frame)


def calibrate(
    design: SurveyDesign,
    formula: str,
    population: Any,
    *,
    calfun: str = "linear",
    bounds: Any = (-math.inf, math.inf),
) -> SurveyDesign:
    """R's ``calibrate``: `population` has each column's total in the formula's model matrix."""
    model = Design(formula, design.frame, unused_levels=True)
    if isinstance(population, pd.Series) and set(population.index) == set(model.names):
        population = population[model.names]
    return design.calibrate_matrix(model.matrix, population, method=calfun, bounds=bounds)


def sampling_weights(design: SurveyDesign) -> np.ndarray:
    """R's ``weights``. A subset keeps the other rows, at 0, only once it is calibrated."""
    return design.weights[design.is_calibrated | (design.weights != 0)]


def _margins(
    design: SurveyDesign, formulas: Sequence[str], populations: Sequence[Any]
) -> tuple[SurveyDesign, dict[Any, Mapping[Any, float]]]:
    """The design with those columns as text, and the counts by that text."""
    targets: dict[Any, Mapping[Any, float]] = {}
    columns: dict[str, Any] = {}
    for formula, known in zip(formulas, populations, strict=True):
        sample = columns_of(formula, design.frame)
        names = list(sample)
        columns |= {name: texts_of(sample[name]) for name in names}
        if not (isinstance(known, pd.DataFrame) and set(names) <= set(known)):
            counts = known.stack() if isinstance(known, pd.DataFrame) else known
            axes = counts.index.names if set(counts.index.names) == set(names) else names
            known = counts.rename_axis(axes).rename("Freq").reset_index()
        cells = list(zip(*(texts_of(known[name]) for name in names), strict=True))
        counts = known[
            "Freq" if "Freq" in known else known.columns.difference(names, sort=False)[0]
        ]
        keys = cells if names[1:] else [cell[0] for cell in cells]
        targets[tuple(names) if names[1:] else names[0]] = dict(zip(keys, counts, strict=True))
    return design.assign(**columns), targets
