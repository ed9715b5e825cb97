"""Finding the columns that restate another, so that one fact does not count twice.

A matrix product on a few rows picks each column's likeliest sources, and only those are tested.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.io.values import to_numbers
from pykit.workflows.segment.codebook.doubts import stratum_doubt
from pykit.workflows.segment.codebook.ordering import is_opt_out
from pykit.workflows.segment.codebook.privacy import is_private
from pykit.workflows.segment.codebook.spec import Spec, Variable, folded, header_for, label_counts

_TESTED_ROWS, _SCREENED_ROWS, _LEAST_ROWS = 5_000, 400, 20
_CANDIDATES, _MOST_BANDS = 3, 20
# Two numbers are one, as age and year of birth are, if their ranks correlate so closely over this
# many different values. Ratings that merely agree have fewer.
_SAME_CORRELATION, _SAME_VALUES = 0.998, 20


def link_derived(spec: Spec, table: pd.DataFrame, inferred: list[str]) -> Spec:
    """Give a `source` to each of the `inferred` variables whose values follow from another's."""
    if len(table) < _LEAST_ROWS or not inferred:
        return spec
    sample, variables = table.iloc[:: len(table) // _TESTED_ROWS + 1], dict(spec.variables)
    columns = {
        v.name: sample[header_for(table, v.name)]
        for v in variables.values()
        if (v.clusters or v.readings) and not v.source
    }
    groups = {name: _groups(column) for name, column in columns.items()}
    free = set(inferred) - {v.source for v in variables.values()} - set(spec.margins)
    variables |= _relabellings(variables, groups, free)
    names = [n for n in columns if variables[n].role == "numeric" and not variables[n].source]
    numbers = pd.DataFrame({name: to_numbers(columns[name]) for name in names})
    distinct, step = numbers.nunique().to_numpy(), len(sample) // _SCREENED_ROWS + 1
    ranks = numbers.iloc[::step].rank()
    scaled = ((ranks - ranks.mean()) / ranks.std()).fillna(0).to_numpy(np.float32)
    places, standing = {name: at for at, name in enumerate(names)}, np.ones(len(names), bool)
    for name in columns if names else []:
        variable, codes, at = variables[name], groups[name], places.get(name)
        if name not in free or not variable.clusters or variable.source:
            continue
        if at is not None and distinct[at] >= _SAME_VALUES:
            usable = standing[:at] & (distinct[:at] >= _SAME_VALUES)
            for other in _likeliest(np.abs(scaled[:, at] @ scaled[:, :at]) / len(scaled) * usable):
                pair = numbers.iloc[:, [other, at]].corr("spearman", min_periods=_SAME_VALUES)
                if abs(pair.to_numpy()[0, 1]) >= _SAME_CORRELATION:
                    variable = replace(variable, source=names[other], reason="restates")
                    break
        elif 1 < (count := codes.max() + 1) <= min(_MOST_BANDS, (codes >= 0).sum() / 5):
            members = (codes[::step] == np.arange(count)[:, None]).astype(np.float32)
            between = (1 / np.maximum(members.sum(axis=1), 1)) @ (members @ scaled) ** 2
            usable = standing & (distinct > count)
            for other in _likeliest(between / max(members.sum(), 1) * usable):
                if _are_bands(codes, numbers[names[other]].to_numpy(), variable):
                    variable = replace(variable, source=names[other], reason="bands of")
                    break
        if source := variable.source:
            if at is None:
                column, values = (table[header_for(table, n)] for n in (name, source))
                variable = _ordered_by(variable, column, to_numbers(values))
            else:
                standing[at] = False
            variables[name] = replace(variable, reason=f"{variable.reason} {source}")
    for name, variable in variables.items():  # a source may itself have proved to be derived
        while name in free and variable.source and (root := variables[variable.source].source):
            reason = variable.reason.removesuffix(variable.source) + root
            variables[name] = variable = replace(variable, source=root, reason=reason)
    return spec.with_variables(variables.values())


def _groups(column: pd.Series) -> np.ndarray:
    """Each row's answer, numbered in order of appearance, and -1 for none."""
    positions, labels = pd.factorize(column)
    if column.dtype.kind in "biuf":
        return positions
    plain = [None if is_opt_out(label) else folded(label) for label in labels]
    return np.append(pd.factorize(pd.Series(plain, dtype=object))[0], -1)[positions]


def _relabellings(
    variables: dict[str, Variable], groups: dict[str, np.ndarray], free: set[str]
) -> dict[str, Variable]:
    """Columns that divide the rows exactly as another does: a code and its label, or strata."""
    alike: dict[bytes, list[Variable]] = {}
    for name, codes in groups.items():
        if 1 < codes.max() + 1 <= (codes >= 0).sum() / 10:
            alike.setdefault(codes.tobytes(), []).append(variables[name])
    found: dict[str, Variable] = {}
    for same in alike.values():
        weight = next((v for v in same if 'role = "weight"' in dict(v.readings)), None)
        first, *others = [v for v in same if v.clusters] or [same[0]]
        if weight and first.clusters:
            question = f"it may be a stratum, as {weight.name} has one value for each answer"
            found |= {v.name: stratum_doubt(v.name, question) for v in (first, *others)}
        for twin in [] if weight else others:
            # Ratings of two or three points may simply agree.
            if {first.role, twin.role} != {"numeric"} or groups[twin.name].max() >= 3:
                found[twin.name] = replace(twin, source=first.name, reason=f"restates {first.name}")
    return {name: variable for name, variable in found.items() if name in free}


def _likeliest(strengths: np.ndarray) -> list[int]:
    return [at for at in np.argsort(-strengths, kind="stable")[:_CANDIDATES] if strengths[at] > 0.1]


def _are_bands(codes: np.ndarray, numbers: np.ndarray, variable: Variable) -> bool:
    """Whether the groups cut the range of `numbers` into bands, give or take a few slips."""
    given = (codes >= 0) & np.isfinite(numbers)
    bands = [np.sort(numbers[given & (codes == code)]) for code in range(codes.max() + 1)]
    if given.sum() < _LEAST_ROWS or not all(map(len, bands)):
        return False
    ends = sorted((band[len(band) // 50], band[-1 - len(band) // 50], len(band)) for band in bands)
    lows, highs, sizes = np.array(ends).T
    if (highs[:-1] >= lows[1:]).any():
        return False
    if variable.role != "nominal" or len(bands) > 3:
        return True
    # Two or three kinds of people may just lie far apart. Bands cut where the values run on.
    values, reach = np.sort(numbers[given]), max(3, given.sum() // 20)
    places = np.cumsum(sizes[:-1]).astype(int)[:, None] + reach * np.array([-2, -1, 1, 2])
    before, across, after = np.diff(values.take(places, mode="clip")).T
    return bool((across <= 2 * (before + after) + np.diff(np.unique(values)).min()).any())


def _ordered_by(variable: Variable, column: pd.Series, source: np.ndarray) -> Variable:
    """Order the bands as their source does, unless they already run with it or against it."""
    medians = pd.Series(source, index=column.index).groupby(column, observed=True).median()
    middles = medians.groupby([folded(label) for label in medians.index]).mean()
    labels = variable.levels or tuple(label_counts(column).index)
    opt_outs = tuple(label for label in labels if is_opt_out(label))
    levels = [label for label in labels if label not in opt_outs]
    places = middles.reindex([folded(level) for level in levels])
    seen = places.dropna()
    if variable.role == "ordinal" and (
        seen.is_monotonic_increasing or seen.is_monotonic_decreasing
    ):
        return variable
    if variable.role == "nominal" and (
        variable.blank or is_private(label_counts(column), len(column)).any()
    ):
        return variable  # a scale would have to quote every label
    order = tuple(levels[at] for at in np.argsort(places.to_numpy(), kind="stable"))
    return replace(variable, role="ordinal", levels=order, missing=variable.missing + opt_outs)
