"""Finding the columns that restate another, so that one fact does not count twice."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.io.columns import words
from pykit.io.values import to_numbers
from pykit.workflows.segment.codebook.missing_codes import is_no_answer
from pykit.workflows.segment.codebook.spec import Spec, Variable, folded, header_for

_BAND_WORDS = {"band", "group", "range", "bracket", "generation", "cohort"}
_ROWS_TO_FIND_BANDS, _ROWS_TO_CORRELATE = 5_000, 500
# Two numbers are one, as age and year of birth are, if they correlate so closely over this many
# different values. Ratings that merely agree have fewer.
_SAME_CORRELATION, _SAME_VALUES = 0.998, 20


def with_families(spec: Spec, table: pd.DataFrame, inferred: list[str]) -> Spec:
    """Mark the inferred variables that derive from a number, as a generation does from age."""
    sample = table.iloc[:: len(table) // _ROWS_TO_FIND_BANDS + 1]
    numbers = pd.DataFrame(
        {
            v.name: to_numbers(sample[header_for(table, v.name)])
            for v in spec.clustering
            if v.role == "numeric" and not v.source
        },
        index=sample.index,
    )
    variables, originals = dict(spec.variables), _restatements(numbers)
    for name in inferred:
        variable, header = variables[name], set(words(name))
        if not variable.clusters or any(other.source == name for other in variables.values()):
            continue
        if (source := originals.get(name)) in numbers:
            variables[name] = replace(variable, source=source, reason=f"restates {source}")
            del numbers[name]
            continue
        sources = [
            other
            for other in numbers
            if other != name
            and (len(variable.levels) >= 4 or header & (_BAND_WORDS | set(words(other))))
        ]
        column = header_for(table, name)
        if sources and (source := _banded(sample[column], numbers[sources])):
            variable = replace(variable, source=source, reason=f"bands of {source}")
            if variable.role != "numeric":
                middles = _middles(table[column], to_numbers(table[header_for(table, source)]))
                variable = _ordered_by(variable, middles)
            variables[name] = variable
            numbers = numbers.drop(columns=name, errors="ignore")
    return spec.with_variables(variables.values())


def _banded(column: pd.Series, numbers: pd.DataFrame) -> str | None:
    """The first of `numbers` whose range `column` cuts into bands, give or take a few slips."""
    labels = column.astype(object).map(folded, na_action="ignore")
    if not 1 < labels.nunique() <= min(20, labels.count() / 5):
        return None
    groups = numbers.groupby(labels.mask(labels.map(is_no_answer, na_action="ignore").eq(True)))
    lows, highs = groups.quantile(0.02, "higher"), groups.quantile(0.98, "lower")
    for name in numbers:
        order = lows[name].sort_values().dropna().index
        apart = highs[name][order].to_numpy()[:-1] < lows[name][order].to_numpy()[1:]
        if len(order) == len(lows) > 1 and apart.all() and numbers[name].nunique() > len(order):
            return name
    return None


def _middles(column: pd.Series, source: np.ndarray) -> pd.Series:
    medians = pd.Series(source, index=column.index).groupby(column, observed=True).median()
    return medians.groupby([folded(label) for label in medians.index]).mean()


def _ordered_by(variable: Variable, middles: pd.Series) -> Variable:
    """Order the bands as their source does, unless they already run with it or against it."""
    refusals = tuple(level for level in variable.levels if is_no_answer(level))
    levels = [level for level in variable.levels if level not in refusals]
    places = middles.reindex([folded(level) for level in levels])
    seen = places.dropna()
    in_step = seen.is_monotonic_increasing or seen.is_monotonic_decreasing
    if not (variable.role == "ordinal" and in_step):
        levels = [levels[position] for position in np.argsort(places.to_numpy(), kind="stable")]
    missing = variable.missing + refusals
    return replace(variable, role="ordinal", levels=tuple(levels), missing=missing)


def _restatements(numbers: pd.DataFrame) -> dict[str, str]:
    """For each column that is an earlier one on another scale, the first such."""
    varied = numbers.loc[:, numbers.nunique() >= _SAME_VALUES]
    few = varied.iloc[:: len(varied) // _ROWS_TO_CORRELATE + 1]
    close = np.tril(few.corr(min_periods=_SAME_VALUES).abs() >= _SAME_CORRELATION, -1)
    return {
        name: varied.columns[row.argmax()]
        for name, row in zip(varied, close, strict=True)
        if row.any()
    }
