"""Taking parts: ``$``, ``[[`` and ``[``."""

from __future__ import annotations

import ast
from typing import Any

from pykit.migration.record.syntax import Syntax, word
from pykit.migration.rules.base.operators import without_pandas
from pykit.migration.rules.shared.operands import (
    bare,
    is_cautious,
    is_plain,
    quick_column,
    rows_of,
    whole,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import bounds
from pykit.migration.translate.code import (
    Code,
    as_list,
    code,
    is_literal,
    items,
    literal,
    node_of,
    plus,
    same,
)
from pykit.migration.translate.kinds import holds, is_complete, is_scalar
from pykit.migration.translate.names import base, py
from pykit.migration.translate.repetition import runs_often
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, value

ALL = slice(None)
WHOLE_AXIS = Code(ast.Constant(...))


def position(index: Code | None, size: Code | None = None, *, trusting: bool = False) -> Any:
    """A number, a slice or a list with which Python takes what R's numbers `index` do, or None.

    Where R would give NA for a position beyond the end, these raise an error. A number must be
    1 or more on any data, unless it is no data at all and the caller, `trusting`, indexes an array.
    """
    if index is None:
        return ALL
    if is_cautious() or not holds(index, "iuf"):
        return None
    if is_scalar(index):
        if is_literal(index) and literal(index) == -1:
            return slice(1, None)
        if size is not None and same(index, -size):
            return slice(None, -1)
        if size is not None and same(index, size):
            return code(-1)
        low, _, floor = bounds(index)
        is_counter = trusting and is_complete(index) and not repr(index).startswith("-")
        is_counter = is_counter and value(index) >= 1
        if floor >= 1 and (low >= 1 or is_counter):
            return plus(whole(index), -1)
        return base.position(index) if is_counter else None
    if is_literal(index) and all(number >= 1 for number in literal(index)):
        return code([int(number) - 1 for number in literal(index)])
    if (
        kinds.is_array(index)
        and holds(index, "iu")
        and is_complete(index)
        and min(bounds(index)) >= 1
    ):
        return None if repr(index).startswith("np.arange(") else plus(index, -1)
    return None


def _row_position(index: Code | None, x: Code) -> Any:
    """As `position`. A row whose number is written out may be gone from other data, and so NA."""
    if kinds.is_data_frame(x) and repr(index).startswith(("base.which_max(", "base.which_min(")):
        return None  # there is none among values that are all NA
    is_data = kinds.is_data_frame(x) or (kinds.is_vector(x) and not kinds.is_named(x))
    if (
        is_data
        and not is_complete(x)
        and index is not None
        and 1 < bounds(index)[0] == bounds(index)[1]
    ):
        return None
    return position(index, py.len(x))


def stretch(index: Code | None) -> slice | None:
    """``a:b`` as a slice, for an axis whose length the data do not change."""
    match index is not None and node_of(index):
        case ast.Call(ast.Attribute(ast.Name("np"), "arange"), [first, end]):
            if is_literal(Code(first)) and is_literal(Code(end)) and not is_cautious():
                start, stop = literal(Code(first)) - 1, literal(Code(end)) - 1
                return slice(start or None, stop) if 0 <= start < stop else None
    return None


def mask(index: Code | None, x: Code, axis: int = 0) -> Code | None:
    """`index`, if it is a logical with no NA for each element along that axis of `x`."""
    if index is None or is_cautious() or not (holds(index, "b") and is_complete(index)):
        return None
    if not kinds.is_vector(index) or len(value(index)) != value(x).shape[axis]:
        return None
    if kinds.is_series(index) and not (axis == 0 and rows_of(index) == rows_of(x)):
        return index.to_numpy()
    return index


def is_one(key: Any) -> bool:
    return isinstance(key, Code) and is_scalar(key)


def as_index(index: Code | None) -> Any:
    """An index as the functions of `base` take it."""
    match index is not None and node_of(index):
        case ast.Call(ast.Attribute(ast.Name("np"), "arange"), ends, []):
            return py.range(*map(Code, ends))
        case ast.Compare() if runs_often(current()):
            return without_pandas(code(index))
    return WHOLE_AXIS if index is None else as_list(index)


@rule("base::$")
def part(x: Code, name: Syntax) -> Code | None:
    label = word(name) or ""
    if not kinds.is_known(x):
        return base.element(x, label) if is_cautious() else x[label]
    if kinds.is_null(x) or kinds.is_list(x):
        return base.element(x, label)
    if not (kinds.is_frame(x) or kinds.is_bare_dict(x)):
        return None
    if label in value(x):
        return x[label]
    longer = [known for known in value(x) if str(known).startswith(label)]
    return x[longer[0]] if len(longer) == 1 and not kinds.is_tibble(x) else x.get(label)


@rule("base::[[", "base::getElement")
def element(x: Code, i: Code, j: Code | None = None) -> Code | None:
    if j is not None:
        return subset(x, i, j)
    if not is_plain(x):
        return None
    if kinds.is_string(i) and (kinds.is_data_frame(x) or kinds.is_dict(x)):
        return x[i] if value(i) in value(x) and not is_cautious() else x.get(i)
    if _is_itself(x, i):
        return x
    if kinds.is_string(i) and kinds.is_named(x):
        return x[i]
    if is_one(at := position(i, py.len(x))):
        if kinds.is_data_frame(x):
            return x.iloc[:, at]
        if kinds.is_series(x) and not kinds.is_factor(x):
            return x.iloc[at]
        if kinds.is_list(x) or kinds.is_array(x):
            return x[at]
    return base.take(x, i) if kinds.is_named_matrix(x) or kinds.is_factor(x) else base.element(x, i)


@rule("base::[")
def subset(x: Code, *indices: Code | None, drop: Code | None = None) -> Code | None:
    if not all(map(is_plain, (x, *indices))):
        return None
    if not indices or (len(indices) == 1 and indices[0] is None):
        return x
    if len(indices) == 1 and kinds.is_data_frame(x):
        return (
            base.take(x, indices[0])
            if kinds.is_frame(indices[0])
            else _columns(x, indices[0], False)
        )
    if len(indices) == 1 and kinds.is_known(x):
        return None if drop is not None and drop else of_vector(x, indices[0])
    if len(indices) == 2 and kinds.is_data_frame(x):
        return _of_frame(x, *indices, not kinds.is_tibble(x) if drop is None else bool(drop))
    if len(indices) == 2 and (kinds.is_matrix(x) or kinds.is_frame(x)):
        found = _of_matrix(x, *indices) if drop is None or drop else None
        return base.cells(x, *map(as_index, indices), drop=drop) if found is None else found
    if kinds.is_series(x):
        return None
    return base.part(x, *map(as_index, indices), drop=drop)


def _is_itself(x: Code, index: Code) -> bool:
    """A test's statistic and the like have a name in R, and are bare numbers in a port."""
    is_part = isinstance(node_of(x), ast.Attribute) and kinds.is_number(x)
    return is_part and is_literal(index) and (kinds.is_string(index) or literal(index) == 1)


def of_vector(x: Code, index: Any) -> Code:
    if _is_itself(x, index):
        return x
    if kinds.is_named(x) and kinds.is_string(index) and not (kinds.is_table(x) or is_cautious()):
        return x[index] if kinds.is_scalar(x[index]) else base.take(x, index)
    if kinds.is_vector(x):
        x = x if is_scalar(index) else quick_column(x)
        if (kept := mask(index, x)) is not None:
            return x[kept]
        at = _row_position(index, x)
        if (
            at is not None
            and not (is_one(at) and kinds.is_factor(x))
            and items(at if isinstance(at, Code) else 0) is None
        ):
            return x.iloc[at] if kinds.is_series(x) else x[at]
    return base.take(x, as_index(index))


def _columns(x: Code, index: Code | None, drop: bool) -> Code:
    if index is None:
        return base.columns(x, WHOLE_AXIS, drop=True) if drop and value(x).shape[1] == 1 else x
    is_single = is_scalar(index)
    if is_single and kinds.is_string(index):
        return x[index] if drop else x[[index]]
    is_several = kinds.is_array(index) and len(value(index)) > 1
    by_name = holds(index, "T") and (is_several or not drop) and not is_cautious()
    if by_name and kinds.is_frame(x[as_list(index)]) and value(x[as_list(index)]).columns.is_unique:
        return x[as_list(index)]
    at = stretch(index) or position(index, x.shape[1])
    if at is not None and is_one(at):
        return x.iloc[:, at if drop else [at]]
    if at is not None and not (drop and getattr(value(x.iloc[:, at]), "shape", (0, 1))[1] == 1):
        return x.iloc[:, at]
    return base.columns(x, as_index(index), drop=drop or None)


def _of_frame(x: Code, i: Code | None, j: Code | None, drop: bool) -> Code:
    if i is None:
        return _columns(x, j, drop)
    at = _row_position(i, x)
    chosen = _columns(x, j, drop)
    if kinds.is_series(chosen):
        if holds(i, "T"):
            return base.rows(_columns(x, j, False), as_index(i)).iloc[:, 0]
        if is_one(at) and is_one(place := position(j, x.shape[1])) and not kinds.is_factor(chosen):
            return x.iloc[at, place]
        return of_vector(chosen, i)
    if not kinds.is_frame(chosen):
        return base.part(x, as_index(i), as_index(j), drop=None if drop else False)
    if (kept := mask(i, x)) is not None:
        if holds(j, "T") and drop and not is_scalar(j):
            return x.loc[kept, as_list(j)]
        return (x if j is None else chosen)[kept]
    repeats = value(x).index.dtype.kind != "i" and not is_one(at)
    if at is None or (
        isinstance(at, Code) and not is_one(at) and (repeats or items(at) is not None)
    ):
        return base.rows(chosen, as_index(i))
    return chosen.iloc[[at] if is_one(at) else at]


def matrix_keys(x: Code, i: Code | None, j: Code | None) -> tuple[Any, Any] | None:
    """The positions with which NumPy takes ``x[i, j]``, if it does so as R does."""
    keys = []
    for axis, index in enumerate((i, j)):
        size = x.shape[1] if axis else py.len(x)
        key = (stretch(index) if axis else None) or position(index, size, trusting=True)
        key = mask(index, x, axis) if key is None else key
        if key is None:
            return None
        keys.append(
            bare(key)
            if isinstance(key, Code) and kinds.is_series(key) and not kinds.is_frame(x)
            else key
        )
    several = [isinstance(key, Code) and not is_one(key) for key in keys]
    return None if all(several) else (keys[0], keys[1])


def _of_matrix(x: Code, i: Code | None, j: Code | None) -> Code | None:
    if kinds.is_frame(x) and all(index is None or kinds.is_string(index) for index in (i, j)):
        if i is None:
            return x if j is None else x[j]
        return x.loc[i if j is None else (i, j)]
    keys = matrix_keys(x, i, j)
    if keys is None or any(kinds.is_series(key) for key in keys):
        return None
    found = x.iloc[keys] if kinds.is_frame(x) else x[keys]
    # R drops a side of length one, however it came about.
    return None if 1 in getattr(value(found), "shape", ()) else found
