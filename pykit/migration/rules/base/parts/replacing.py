"""Replacing parts: ``$<-``, ``[[<-`` and ``[<-``."""

from __future__ import annotations

import ast
from typing import Any

from pykit.migration.record.syntax import Syntax, word
from pykit.migration.rules.base.operators import where_true
from pykit.migration.rules.base.parts.taking import as_index, is_one, matrix_keys, position
from pykit.migration.rules.shared.operands import (
    bare,
    is_cautious,
    is_numeric,
    is_plain,
    is_two_way,
    rows_of,
)
from pykit.migration.translate import kinds, scope
from pykit.migration.translate.code import (
    Code,
    as_list,
    code,
    is_variable,
    node_of,
    plus,
    same,
    store,
)
from pykit.migration.translate.kinds import holds, is_complete, is_scalar
from pykit.migration.translate.names import base, py
from pykit.migration.translate.rule import Effect, rule


def column_for(x: Code, value: Code) -> Code:
    """`value` as pandas can put it in a column of the frame `x`, by position."""
    if (is_scalar(value) and is_complete(value)) or (is_scalar(value) and not holds(value, "Tb")):
        return value
    if kinds.is_series(value) and rows_of(value) == rows_of(x):
        return value
    fits = kinds.is_vector(value) and len(scope.value(value)) == len(scope.value(x))
    return bare(value) if fits and not is_cautious() else base.as_column(value, x)


def _set_column(x: Code, name: Any, value: Code) -> Code | Effect | None:
    if kinds.is_null(value):
        return x.drop(
            columns=name, errors=None if scope.value(name) in scope.value(x) else "ignore"
        )
    if not is_plain(value) or kinds.is_dict(value) or kinds.is_list(value):
        return None
    if not is_variable(x):
        return base.with_element(x, name, value)
    return Effect(store(x[name], column_for(x, value)))


@rule("base::$<-")
def set_part(x: Code, name: Syntax, value: Code) -> Code | Effect | None:
    return set_element(x, code(word(name)), value=value)


@rule("base::[[<-", opaque=True)
def set_element(x: Code, i: Code, j: Code | None = None, *, value: Code) -> Code | Effect | None:
    if j is not None:
        return set_subset(x, i, j, value=value)
    if not (is_plain(x) and is_plain(i)):
        return None
    if kinds.is_data_frame(x) and kinds.is_string(i):
        return _set_column(x, i, value)
    if kinds.is_vector(x) or is_two_way(x):
        return set_subset(x, i, value=value)
    if is_variable(x) and kinds.is_known(value) and not kinds.is_null(value) and not is_cautious():
        if kinds.is_dict(x) and kinds.is_string(i):
            return Effect(store(x[i], value))
        if kinds.is_list(x) and same(i, plus(py.len(x), 1)):
            return Effect(x.append(value))
        if kinds.is_list(x) and is_one(at := position(i)) and scope.value(i) <= len(scope.value(x)):
            return Effect(store(x[at], value))
    return base.with_element(x, i, value)


def _fits(x: Code, value: Code) -> bool:
    """Whether NumPy can store `value` in `x` with no change to either's type."""
    if holds(x, "f"):
        return is_numeric(x) and is_numeric(value)
    if holds(x, "T"):
        return scope.value(x).dtype == object and holds(value, "T")
    return (
        any(holds(x, s) and holds(value, s) for s in ("iu", "b"))
        and is_complete(value)
        and is_complete(x)
    )


def _in_place(x: Code, key: Any, value: Code) -> Effect | None:
    """``x[key] = value``, if NumPy then does what R does, or else raises an error."""
    if key is None or not is_variable(x):
        return None
    if not kinds.is_known(value) and holds(x, "f") and kinds.is_array(x) and is_one(key):
        return Effect(store(x[key], value))
    if not _fits(x, value):
        return None
    place = x.iloc[key] if kinds.is_frame(x) else x[key]
    shape = getattr(scope.value(place), "shape", ())
    fills = is_scalar(value) or getattr(scope.value(value), "shape", None) == shape
    return Effect(store(place, bare(value))) if fills and kinds.is_known(place) else None


def _mask(index: Code, x: Code, value: Code) -> Code | None:
    """The mask of a logical index that is as long as `x` on any data. An NA assigns nothing."""
    if is_cautious() or not holds(index, "b") or is_scalar(index):
        return None
    if scope.value(index).shape != scope.value(x).shape or (is_two_way(x) and not is_scalar(value)):
        return None
    tests_itself = repr(x) in {ast.unparse(node) for node in ast.walk(node_of(index))}
    if not (
        tests_itself or rows_of(index) == rows_of(x) or (is_complete(index) and is_complete(x))
    ):
        return None
    test = where_true(index)
    indexed = kinds.is_series(test) or kinds.is_frame(test)
    return test.to_numpy() if indexed and rows_of(test) != rows_of(x) else test


def _of_vector(x: Code, index: Code | None, value: Code) -> Code | Effect:
    if index is not None and (kinds.is_array(x) or kinds.is_matrix(x)):
        key = _mask(index, x, value)
        if key is None and kinds.is_array(x):
            key = position(index, py.len(x), trusting=True)
        if (done := _in_place(x, key, value)) is not None:
            return done
    if index is not None and kinds.is_series(x) and is_scalar(value):
        alike = is_numeric(x) and is_numeric(value)
        alike |= holds(x, "T") and kinds.is_string(value) and is_complete(value)
        if alike and (test := _mask(index, x, value)) is not None:
            return x.mask(test, value)
    return base.replaced(x, as_index(index), value)


@rule("base::[<-")
def set_subset(x: Code, *indices: Code | None, value: Code) -> Code | Effect | None:
    if not all(map(is_plain, (x, value, *indices))):
        return None
    indices = indices or (None,)
    if kinds.is_data_frame(x) and len(indices) < 3:
        return _of_frame(x, None if len(indices) == 1 else indices[0], indices[-1], value)
    if len(indices) == 1 and kinds.is_known(x):
        return _of_vector(x, indices[0], value)
    if len(indices) == 2 and kinds.is_matrix(x):
        done = _in_place(x, matrix_keys(x, *indices), value)
        if done is not None:
            return done
    if len(indices) == 2 and kinds.is_frame(x) and holds(x, "f"):
        done = _in_place(x, _cell_keys(x, *indices), value)
        if done is not None:
            return done
    if kinds.is_series(x):
        return None
    general = base.replaced_cells if is_two_way(x) else base.with_part
    return general(x, *map(as_index, indices), value=value)


def _cell_keys(x: Code, i: Code | None, j: Code | None) -> Any:
    """The positions of one cell, one row or one column of a matrix with names."""
    keys = [
        axis.get_loc(index) if kinds.is_string(index) and not is_cautious() else position(index)
        for axis, index in ((x.index, i), (x.columns, j))
    ]
    return tuple(keys) if all(isinstance(key, slice) or is_one(key) for key in keys) else None


def _of_frame(x: Code, i: Code | None, j: Code | None, value: Code) -> Code | Effect | None:
    if j is not None and is_two_way(j):
        return base.replaced(x, j, value)
    if i is None and kinds.is_number(j) and is_one(at := position(j)) and kinds.is_vector(value):
        name = x.columns[at]
        if kinds.is_string(name) and scope.value(x).columns.is_unique:
            return _set_column(x, name, value)
    if kinds.is_string(j) and not kinds.is_frame(value) and not kinds.is_dict(value):
        if i is None:
            return _set_column(x, j, value)
        same_rows = holds(i, "b") and kinds.is_vector(i) and not is_cautious()
        if same_rows and kinds.is_series(x[j]) and is_variable(x):
            changed = _of_vector(x[j], i, value)
            return Effect(store(x[j], changed))
    return base.with_cells(x, as_index(i), as_index(j), value)


@rule("base::replace")
def replace(x: Code, list_: Code, values: Code) -> Code | None:
    if not is_plain(x):
        return None
    general = base.with_part(x, list_, value=values)
    return general if kinds.is_frame(x) else base.replaced(x, as_list(list_), values)


@rule("base::is.na<-")
def set_missing(x: Code, value: Code) -> Code | None:
    return base.replaced(x, as_list(value), float("nan")) if is_plain(x) else None
