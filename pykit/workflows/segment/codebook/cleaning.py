"""Turning a survey's cells into answers, as the spec says, with every change reported."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.io.values import to_numbers
from pykit.workflows.segment.codebook.multiple_answers import option_counts, options_in
from pykit.workflows.segment.codebook.ordering import in_order
from pykit.workflows.segment.codebook.privacy import RARE, is_private, quoted
from pykit.workflows.segment.codebook.spec import (
    MAX_LEVELS,
    Spec,
    Variable,
    folded,
    header_for,
    label_of,
    listing,
    merged_spellings,
    suggestion,
)

UNSEEN, UNREADABLE = "unseen category", "not a number"
# Squares of larger numbers would overflow.
_LARGEST_ANSWER = 1e100


@dataclass(frozen=True, eq=False)
class Cleaned:
    """The usable rows of a survey.

    Attributes
    ----------
    spec : Spec
        With every variable's levels settled.
    answers : DataFrame
        Floats: a number, or a position among the levels, and NaN for no answer. The index is
        the position in the input.
    weights : (n,) float or None
        The survey's own weights.
    design : DataFrame
        Those of the columns strata, psu and id that the spec names.
    rejected : DataFrame
        row, reason.
    steps : DataFrame
        step, variable, rows, detail.
    """

    spec: Spec
    answers: pd.DataFrame
    weights: np.ndarray | None
    design: pd.DataFrame
    rejected: pd.DataFrame
    steps: pd.DataFrame


def clean(table: pd.DataFrame, spec: Spec, *, fixed_levels: bool = False) -> Cleaned:
    """Apply `spec`. With `fixed_levels`, as for a saved model, a new label is no answer."""
    work = _Cleaning(table, fixed_levels)
    variables, weights = dict(spec.variables), None
    columns: dict[str, np.ndarray] = {}
    for variable in sorted(spec.variables.values(), key=lambda variable: variable.computed):
        name = variable.name
        if variable.role == "weight":
            weights = work.weights(variable)
        elif variable.role == "identifier":
            work.note_repeats(variable)
        elif variable.breaks and variable.measured:
            columns[name] = work.bands(variable, columns[variable.family])
        elif variable.role == "multiple":
            options = [v for v in spec.measured if v.option and v.source == name]
            columns |= work.ticks(variable, options)
        elif variable.role == "numeric":
            columns[name] = work.numbers(variable)
        elif variable.measured and not variable.option:
            variables[name], columns[name] = work.codes(variable, spec.margins.get(name, {}))
        if variable.required and variable.measured:
            work.reject(np.isnan(columns[name]), f"no answer to {name}, which is required")
    parts = {part: work.part(part, name) for part, name in spec.design.items() if part != "weight"}
    answers = pd.DataFrame({v.name: columns[v.name] for v in spec.measured}, index=table.index)
    for name, gaps in answers.isna().sum().items():
        work.note("no answer", str(name), gaps, "counted as missing")
    if clustering := [variable.name for variable in spec.clustering]:
        unanswered = answers[clustering].isna().all(axis=1).to_numpy()
        work.reject(unanswered, "no answer to any variable that makes the segments")

    kept = work.fault < 0
    reasons = np.array(work.reasons, dtype=object)[work.fault[~kept]]
    rejected = pd.DataFrame({"row": np.flatnonzero(~kept) + 1, "reason": reasons})
    if not kept.any():
        cause = f"all are rejected, the first for: {reasons[0]}" if len(kept) else "it has none"
        raise InputError(f"the survey has no usable rows: {cause}")
    answers = answers[kept]
    for variable in spec.clustering:
        if not fixed_levels and not answers[variable.name].max() > answers[variable.name].min():
            work.note("left out", variable.name, len(answers), "its answers do not vary")
            variables[variable.name] = replace(
                variables[variable.name], cluster=False, reason="its answers do not vary"
            )
    return Cleaned(
        spec.with_variables(variables.values()),
        answers,
        None if weights is None else weights[kept],
        pd.DataFrame(parts, index=table.index)[kept].reset_index(drop=True),
        rejected,
        pd.DataFrame(work.steps, columns=["step", "variable", "rows", "detail"]),
    )


class _Cleaning:
    """Reads columns one by one, keeping the steps taken and each row's first fault."""

    def __init__(self, table: pd.DataFrame, fixed_levels: bool) -> None:
        self.table, self.fixed_levels = table, fixed_levels
        self.steps: list[tuple[str, str, int, str]] = []
        self.reasons: list[str] = []
        self.fault = np.full(len(table), -1)

    @cached_property
    def not_empty(self) -> np.ndarray:
        """A row without a single cell is a broken line, not a refusal of every tick box."""
        return self.table.notna().any(axis=1).to_numpy()

    def note(self, step: str, name: str, rows: int, detail: str) -> None:
        if rows:
            self.steps.append((step, name, int(rows), detail))

    def note_labels(self, step: str, name: str, counts: pd.Series, outcome: str) -> None:
        if len(counts):
            self.note(step, name, counts.sum(), f"{outcome}: {quoted(counts, len(self.table))}")

    def reject(self, rows: np.ndarray, reason: str) -> None:
        fresh = rows & (self.fault < 0)
        self.fault[fresh] = len(self.reasons)
        self.reasons.append(reason)
        self.note("rejected", "", fresh.sum(), reason)

    def column(self, variable: Variable) -> pd.Series:
        if (header := header_for(self.table, variable.name)) is None:
            hint = suggestion(variable.name, list(self.table.columns))
            raise InputError(f"the survey has no column {variable.name!r}; {hint}")
        return self.table[header]

    def note_repeats(self, variable: Variable) -> None:
        if header := header_for(self.table, variable.name):
            repeats = self.table[header].dropna().duplicated().sum()
            self.note("repeated identifier", variable.name, repeats, "the rows are kept")

    def weights(self, variable: Variable) -> np.ndarray:
        weights = to_numbers(self.column(variable))
        usable = np.isfinite(weights) & (weights > 0)
        self.reject(~usable, f"the weight, {variable.name}, is not a number above 0")
        return weights

    def part(self, part: str, name: str) -> pd.Series:
        column = self.column(Variable(name))
        if part != "id":
            self.reject(column.isna().to_numpy(), f"the design's {part}, {name}, is empty")
            return column
        self.note("no id", name, column.isna().sum(), "the rows are kept")
        # Whole numbers are read as floats if one is missing.
        return column.convert_dtypes() if column.dtype.kind == "f" else column

    def bands(self, variable: Variable, source: np.ndarray) -> np.ndarray:
        known = ~np.isnan(source)
        detail = f"{len(variable.levels)} bands of {variable.source}"
        self.note("derived", variable.name, known.sum(), detail)
        values = source if variable.year is None else variable.year - source
        return np.where(known, np.digitize(values, variable.breaks), np.nan)

    def ticks(self, question: Variable, options: list[Variable]) -> dict[str, np.ndarray]:
        positions, labels = self._labels(question, self.column(question))
        ticked = [{*map(folded, options_in(label, question.separator))} for label in labels]
        counts = option_counts(_counts(positions, labels), question.separator)
        others = counts[~counts.index.map(folded).isin([folded(v.option) for v in options])]
        step = UNSEEN if self.fixed_levels else "option left out"
        self.note_labels(step, question.name, others, "not among the options")
        return {
            v.name: np.array(
                [folded(v.option) in x if x else np.nan for x in [*ticked, None]], float
            )[positions]
            for v in options
        }

    def numbers(self, variable: Variable) -> np.ndarray:
        column, name = self.column(variable), variable.name
        if variable.aliases or variable.blank or column.dtype.kind not in "biuf":
            positions, labels = self._labels(variable, column)
            readings = to_numbers(pd.Series(labels, dtype="str"))
            odd = _counts(positions, labels, np.isnan(readings))
            if len(odd) and np.isnan(readings).all() and not self.fixed_levels:
                raise InputError(
                    f"{name} is numeric, but none of its answers is a number: "
                    f"{quoted(odd, len(column))}; give it another role"
                )
            self.note_labels(UNREADABLE, name, odd, "read as no answer")
            values = np.append(readings, np.nan)[positions]
        else:
            values = to_numbers(column)
            declared = np.isin(values, to_numbers(pd.Series(variable.missing, dtype="str")))
            self.note("declared missing", name, declared.sum(), listing(variable.missing))
            values = np.where(declared, np.nan, values)
        infinite = np.abs(values) > _LARGEST_ANSWER
        self.note(UNREADABLE, name, infinite.sum(), "infinite; read as no answer")
        values[infinite] = np.nan
        if variable.range:
            outside = (values < variable.range[0]) | (values > variable.range[1])
            limits = "outside {:g} to {:g}".format(*variable.range)
            if variable.outside == "reject":
                self.reject(outside, f"{name} is {limits}")
            else:
                self.note("out of range", name, outside.sum(), f"{limits}; read as no answer")
                values[outside] = np.nan
        if variable.cap:
            beyond = (values < variable.cap[0]) | (values > variable.cap[1])
            detail = "held within {:g} to {:g} in the distance".format(*variable.cap)
            self.note("far out", name, beyond.sum(), detail)
        return values

    def codes(self, variable: Variable, targets: Collection[str]) -> tuple[Variable, np.ndarray]:
        """Each row's position among the levels. `targets` are the labels that margins name."""
        column, name = self.column(variable), variable.name
        if not self.fixed_levels and (distinct := column.nunique()) > 20 * MAX_LEVELS:
            _check_level_count(name, distinct)
        positions, labels = self._labels(variable, column)
        if not self.fixed_levels:
            levels = _settled_levels(variable, column, _counts(positions, labels), targets)
            variable = replace(variable, levels=levels)
        places = {folded(level): place for place, level in enumerate(variable.levels)}
        known = np.array([folded(label) in places for label in labels], bool)
        respelled = np.flatnonzero(known & ~pd.Index(labels).isin(variable.levels))
        detail = f"other case or spacing: {listing([labels[at] for at in respelled])}"
        self.note("spelling unified", name, np.isin(positions, respelled).sum(), detail)
        unseen, rest = _counts(positions, labels, ~known), places.get(RARE, np.nan)
        if RARE in places:
            private = is_private(unseen, len(column))
            self.note("pooled", name, unseen[private].sum(), f"counted together as {RARE!r}")
            self.note_labels(UNSEEN, name, unseen[~private], f"counted with {RARE!r}")
        else:
            self.note_labels(UNSEEN, name, unseen, "read as no answer")
        lookup = [places.get(folded(label), rest) if label else np.nan for label in labels]
        return variable, np.append(lookup, np.nan)[positions]

    def _labels(self, variable: Variable, column: pd.Series) -> tuple[np.ndarray, list[str]]:
        """Each row's position among the labels, or -1. Labels declared missing become blank."""
        positions, uniques = pd.factorize(column)
        labels = [label_of(value) for value in uniques]
        if variable.blank:
            empty = (positions < 0) & self.not_empty
            self.note("blank filled", variable.name, empty.sum(), f"read as {variable.blank!r}")
            positions, labels = np.where(empty, len(labels), positions), [*labels, variable.blank]
        aliases = {folded(alias): label for alias, label in variable.aliases.items()}
        aliased = {at: label for at, label in enumerate(labels) if folded(label) in aliases}
        rows = np.isin(positions, list(aliased)).sum()
        self.note("alias applied", variable.name, rows, listing(aliased.values()))
        labels = [aliases.get(folded(label), label) for label in labels]
        missing = set(map(folded, variable.missing))
        blank = {at: label for at, label in enumerate(labels) if folded(label) in missing}
        rows = np.isin(positions, list(blank)).sum()
        self.note("declared missing", variable.name, rows, listing(blank.values()))
        return positions, ["" if at in blank else label for at, label in enumerate(labels)]


def _counts(
    positions: np.ndarray, labels: list[str], wanted: np.ndarray | bool = True
) -> pd.Series:
    """How many rows have each of the wanted labels."""
    rows = np.bincount(positions + 1, minlength=len(labels) + 1)[1:]
    return merged_spellings(pd.Series(rows * wanted, index=labels))


def _settled_levels(
    variable: Variable, column: pd.Series, counts: pd.Series, targets: Collection[str]
) -> tuple[str, ...]:
    seen = {folded(label): label for label in counts.index}
    _check_level_count(variable.name, len(seen))
    listed = {folded(level): level for level in variable.levels}
    new = [seen[key] for key in sorted(seen) if key not in listed]
    if variable.role == "nominal":
        named = {*map(folded, [*targets, *variable.aliases.values(), variable.blank or ""])}
        private = is_private(counts, len(column))
        shown = [label for label in new if not private[label] or folded(label) in named]
        kept = [level for key, level in listed.items() if key in seen]
        return (*kept, *shown, *[RARE] * (len(shown) < len(new) and RARE not in seen))
    if not listed:
        return tuple(_evident_order(variable, column, new))
    if new:
        unused = [level for key, level in listed.items() if key not in seen]
        raise InputError(
            f"variables.{variable.name}.levels lacks {listing(new)}, which the survey holds"
            + (f", and nobody answers {listing(unused)}" if unused else "")
            + "; add each to levels, aliases or missing"
        )
    # An unused level keeps its step in the scale, unless the spec has renamed or blanked it.
    retired = {folded(label) for label in (*variable.aliases, *variable.missing)} - seen.keys()
    return tuple(level for key, level in listed.items() if key not in retired)


def _evident_order(variable: Variable, column: pd.Series, labels: list[str]) -> list[str]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        places = {folded(level): place for place, level in enumerate(column.cat.categories)}
        known = all(folded(label) in places for label in labels)
        if known and (column.cat.ordered or not in_order(labels)):
            return sorted(labels, key=lambda label: places[folded(label)])
    if order := in_order(labels):
        return order
    if len(labels) > 2:
        raise InputError(
            f"variables.{variable.name} is ordinal, but {listing(labels)} have no evident order; "
            "list them in levels"
        )
    return labels


def _check_level_count(name: str, count: int) -> None:
    if count > MAX_LEVELS:
        raise InputError(
            f"{name} has {count:,} different labels, and the limit is {MAX_LEVELS}; merge them "
            'with aliases, or give it role = "numeric" or "ignore"'
        )
