"""A formula's design matrix, with R's contrasts, order and names."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.formulas.bases import polynomials
from pykit.base.models.formulas.terms import Term, terms_of
from pykit.base.models.formulas.variables import Variables, as_variable, is_labels, numbers
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError

INTERCEPT, NAMED_BY_ROW = "(Intercept)", "named by row"
Columns = tuple[np.ndarray, list[str]]


class Design:
    """The rows of `data` that have every variable of `formula`, and their design matrix.

    Attributes
    ----------
    frame : dict
        Each variable's values on those rows, by its label.
    index : Index
        Those rows' labels.
    matrix, names, assign
        The design, its columns' names, and each column's term counted from 1; the intercept's is 0.
    dropped : int
        How many rows had a missing value.
    """

    def __init__(
        self,
        formula: str,
        data: Any = None,
        *,
        variables: Mapping[str, Any] | None = None,
        subset: Any = None,
        weights: Any = None,
        offset: Any = None,
        unused_levels: bool = False,
    ) -> None:
        data = {} if data is None else data
        if isinstance(data, pd.DataFrame):
            data = data.copy(deep=False)
        self.given: dict[str, Any] = {"data": data, "variables": variables, "subset": subset}
        self.given |= {"weights": weights, "offset": offset}
        self.terms = terms_of(formula, tuple(map(str, data)) if "." in formula else ())
        self._learnt: dict[str, Any] = {}
        frame = self._evaluated(data, list(self.terms.variables))
        for name, extra in (("(weights)", weights), ("(offset)", offset)):
            if extra is not None:
                frame[name] = numbers(as_variable(extra))
        index = _index_of(data, frame)
        rows = np.arange(len(index)) if subset is None else _chosen(subset, len(index))
        missing = np.zeros(len(index) + 1, bool)
        for values in frame.values():
            absent = np.asarray(pd.isna(values))
            missing[:-1] |= absent if absent.ndim == 1 else absent.any(axis=1)
        missing[-1] = True
        self.rows = rows[~missing[rows]]
        self.index, self.dropped = index[self.rows], len(rows) - len(self.rows)
        self.frame = {
            label: _coded(_taken(values, self.rows), unused_levels)
            for label, values in frame.items()
        }
        self.matrix, self.names, self.assign = self._columns(self.frame, len(self.index))

    @property
    def model_frame(self) -> pd.DataFrame:
        """The variables on the rows in use. Those that are columns of the data keep their types."""
        data, columns = self.given["data"], {}
        for label, node in self.terms.variables.items():
            name, values = getattr(node, "name", label), self.frame[label]
            if name in data and getattr(data[name], "dtype", None) != "category":
                values = pd.Series(data[name]).array[self.rows]
            columns[name] = values
        return pd.DataFrame(columns, self.index)

    @property
    def response(self) -> Any:
        if self.terms.response is None:
            raise InputError(f"the formula {self.terms} has no response")
        values = self.frame[self.terms.response]
        return numbers(values)[:, 0] if values.shape[1:] == (1,) else values

    @property
    def weights(self) -> np.ndarray:
        return self.frame.get("(weights)", np.ones(len(self.index)))

    @property
    def offset(self) -> np.ndarray:
        labels = [*self.terms.offsets, "(offset)"]
        return sum((self.frame.get(label, 0.0) for label in labels), np.zeros(len(self.index)))

    def on(self, data: Any) -> tuple[np.ndarray, Any, pd.Index]:
        """The design, the offset and the rows' labels for new data. A missing value gives NaN."""
        if self.given["offset"] is not None:
            raise InputError("to predict on new data, write the offset in the formula")
        labels = [label for label in self.terms.variables if label != self.terms.response]
        frame = self._evaluated(data, labels)
        for label, values in frame.items():
            if isinstance(old := self.frame[label], pd.Categorical):
                frame[label] = _recoded(label, _coded(values, False), old.dtype)
            elif is_labels(values):
                raise InputError(f"{label} was fitted as numbers, and is now text or a factor")
        index = _index_of(data, frame)
        offset = sum(frame[label] for label in self.terms.offsets)
        return self._columns(frame, len(index))[0], offset, index

    def _evaluated(self, data: Any, labels: list[str]) -> dict[str, Any]:
        sources = [data, self.given["variables"] or {}]
        # Loose variables, such as a polynomial's degree, still hold for new data.
        if isinstance(self.given["data"], Mapping):
            sources.append(self.given["data"])
        evaluate = Variables(sources, self._learnt)
        return {label: evaluate(self.terms.variables[label]) for label in labels}

    def _columns(self, frame: dict[str, Any], n: int) -> tuple[np.ndarray, list[str], np.ndarray]:
        blocks = [(np.ones((n, 1)), [INTERCEPT]) if self.terms.intercept else (np.ones((n, 0)), [])]
        earlier: list[Term] = [()]
        spans_constant = self.terms.intercept
        for term in self.terms.terms:
            parts = []
            for label in term:
                # A factor gives up a column where the term without it is in the model already.
                reduced = any(set(term) - {label} <= set(other) for other in earlier)
                if isinstance(frame[label], pd.Categorical) and not spans_constant:
                    reduced, spans_constant = False, True
                parts.append(_variable_columns(label, frame[label], reduced))
            blocks.append(functools.reduce(_crossed, parts))
            earlier.append(term)
        assign = np.repeat(np.arange(len(blocks)), [len(names) for _, names in blocks])
        return np.hstack([b for b, _ in blocks]), [n for _, names in blocks for n in names], assign


def model_matrix(formula: str, data: Any = None, *, variables: Any = None) -> pd.DataFrame:
    """R's ``model.matrix``: a row for each complete row of the data."""
    design = Design(formula, data, variables=variables, unused_levels=True)
    return pd.DataFrame(design.matrix, design.index, design.names)


def poly(x: Any, degree: int = 1, *, raw: bool = False) -> pd.DataFrame:
    """R's ``poly``: orthonormal polynomials of `x`, or its `raw` powers."""
    values = np.asarray(x, float)
    return pd.DataFrame(polynomials(values, [degree], [raw])(values)).rename(
        columns=lambda at: str(at + 1)
    )


def contrasts(x: Any) -> pd.DataFrame:
    """R's ``contrasts``: the columns that stand for a factor's levels in a model."""
    dtype = _coded(as_variable(x), True).dtype
    coding, names = _variable_columns("", pd.Categorical(dtype.categories, dtype=dtype), True)
    return pd.DataFrame(coding, None if dtype.ordered else dtype.categories, names)


def _index_of(data: Any, frame: dict[str, Any]) -> pd.Index:
    lengths = {label: len(values) for label, values in frame.items()}
    if len(set(lengths.values())) > 1:
        raise InputError(f"the formula's variables differ in length: {lengths}")
    n = next(iter(lengths.values()), len(data))
    if isinstance(data, pd.DataFrame):
        return data.index if len(data) == n else pd.RangeIndex(n)
    first = next(iter(data.values()), None)
    named = isinstance(first, pd.Series) and len(first) == n and first.index.dtype.kind != "i"
    return first.index if named else pd.RangeIndex(n)  # type: ignore[union-attr]


def _chosen(subset: Any, n: int) -> np.ndarray:
    """The rows that a mask picks, or positions from 1, or negated ones. A missing row is n."""
    values = numbers(given := as_variable(subset))
    if isinstance(given, pd.arrays.BooleanArray):
        values = np.resize(values, n)
        return np.where(np.isnan(values), n, np.arange(n))[values != 0]
    if (values < 0).any():
        return np.setdiff1d(np.arange(n), -values.astype(int) - 1)
    return np.fmin(values[values != 0] - 1, n).astype(int)


def _taken(values: Any, rows: np.ndarray) -> Any:
    return values.iloc[rows] if isinstance(values, pd.DataFrame) else values[rows]


def _coded(values: Any, unused_levels: bool) -> Any:
    if isinstance(values, pd.arrays.BooleanArray):
        return pd.Categorical.from_codes(values.to_numpy(int, na_value=-1), ["FALSE", "TRUE"])
    if isinstance(values, pd.Categorical):
        counts = np.bincount(values.codes[values.codes >= 0], minlength=len(values.categories))
        return values if unused_levels or counts.all() else values.remove_unused_categories()
    return factor(values) if is_labels(values) else values


def _recoded(label: str, values: Any, dtype: pd.CategoricalDtype) -> pd.Categorical:
    if not isinstance(values, pd.Categorical):
        raise InputError(f"{label} was fitted as a factor, and is now numbers")
    if len(new := values.categories.difference(dtype.categories)):
        raise InputError(f"{label} has levels that the fit has not seen: {list(new)}")
    return values.set_categories(dtype.categories, ordered=dtype.ordered)


def _variable_columns(label: str, values: Any, reduced: bool) -> Columns:
    if isinstance(values, pd.Categorical):
        count, endings = len(values.categories), list(values.categories)
        if count < 2:
            raise InputError(f"{label} needs two or more levels to be in a model, and has {count}")
        coding = np.eye(count)
        if reduced and values.ordered:
            scores = np.arange(1.0, count + 1)
            coding = polynomials(scores, [count - 1])(scores)
            endings = [".L", ".Q", ".C", *(f"^{power}" for power in range(4, count))][: count - 1]
        elif reduced:
            coding, endings = coding[:, 1:], endings[1:]
        coding = np.vstack([coding, np.full(len(endings), np.nan)])
        return coding[values.codes], [f"{label}{ending}" for ending in endings]
    if values.ndim == 1 or values.shape[1] == 1:
        return numbers(values).reshape(-1, 1), [label]
    return numbers(values), [f"{label}{c if isinstance(c, str) else c + 1}" for c in values]


def _crossed(left: Columns, right: Columns) -> Columns:
    names = [f"{a}:{b}" for b in right[1] for a in left[1]]
    return (left[0][:, None, :] * right[0][:, :, None]).reshape(-1, len(names)), names
