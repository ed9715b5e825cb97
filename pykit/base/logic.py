"""Logic in three values: TRUE, FALSE and NA."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from pykit import base
from pykit.base.values import (
    NUMBER_TYPES,
    TRUTH_TYPES,
    flat,
    floats,
    has_any,
    in_step,
    is_bare,
    is_one,
    like,
    sort_of,
)

_TEXT = pd.StringDtype("python")
_SINGLE = (*NUMBER_TYPES, *TRUTH_TYPES)
_SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def nullable(x: Any) -> Any:
    """`x` in a pandas type whose comparisons give NA for a missing value, as R's do."""
    if type(x) in NUMBER_TYPES or is_one(x):
        return pd.NA if x is pd.NA or x != x else x
    if x.dtype.kind not in "biuf":
        return x.astype(_TEXT) if isinstance(x, pd.Series) else pd.array(x, _TEXT)
    values = floats(x).copy()
    masked = pd.arrays.FloatingArray(values, np.isnan(values))
    return (
        pd.Series(masked, x.index, name=x.name, copy=False) if isinstance(x, pd.Series) else masked
    )


def three_valued(truth: np.ndarray, missing: np.ndarray) -> Any:
    """Flat logicals, with NA where `missing`."""
    return pd.arrays.BooleanArray(truth & ~missing, missing) if has_any(missing) else truth


def is_true(test: Any) -> Any:
    """Plain booleans, with False for NA."""
    if is_one(test):
        return not pd.isna(test) and bool(test)
    if isinstance(test, pd.arrays.BooleanArray):
        return test.to_numpy(bool, copy=True, na_value=False)
    return like(np.abs(floats(test)) > 0, test)


def holds(test: Any) -> bool:
    """The condition of an ``if`` or a ``while``, which must be one value and not NA."""
    if isinstance(test, bool | np.bool_):
        return bool(test)
    values = floats(test)
    if len(values) != 1:
        raise ValueError(f"a condition must be one value, and this has {len(values)}")
    if np.isnan(values[0]):
        raise ValueError("missing value where TRUE/FALSE needed")
    return bool(values[0])


def compare(a: Any, sign: str, b: Any) -> Any:
    """``a < b`` and its kin for any two values: by position, recycled, and NA where either is."""
    if isinstance(a, _SINGLE) and isinstance(b, _SINGLE):
        return _SIGNS[sign](nullable(a), nullable(b))
    if isinstance(a, pd.DataFrame) and is_one(b):
        columns = {at: compare(column, sign, b).array for at, (_, column) in enumerate(a.items())}
        return pd.DataFrame(columns, a.index).set_axis(a.columns, axis=1)
    if isinstance(b, str) and sign in ("==", "!=") and (found := _is_word(a, sign, b)) is not None:
        return like(found, a)
    (left, right), shape = in_step(a, b)
    if is_bare(left) and is_bare(right):
        missing = np.isnan(left) | np.isnan(right)
        return like(three_valued(_SIGNS[sign](left, right), missing), shape)
    missing = _is_missing(left, right, sign) | _is_missing(right, left, sign)
    left, right = _comparable(left[~missing], right[~missing], sign not in ("==", "!="))
    truth = np.zeros(len(missing), bool)
    truth[~missing] = _SIGNS[sign](left, right)
    return like(three_valued(truth, missing), shape)


def _is_word(x: Any, sign: str, word: str) -> Any:
    """``x == word`` or ``x != word`` as flat logicals; None unless `x` is text or a factor."""
    if is_bare(x, "O") and infer_dtype(x, skipna=False) == "string":
        return _SIGNS[sign](x, str(word))
    values = flat(x)
    if sort_of(values) == "factor" and values.categories.dtype == "str":
        code = values.categories.get_loc(word) if word in values.categories else -1
        return three_valued(_SIGNS[sign](values.codes, code), values.codes < 0)
    if is_bare(values, "O") and infer_dtype(values) == "string":
        return three_valued(_SIGNS[sign](values, str(word)), pd.isna(values))
    return None


def _is_missing(values: Any, other: Any, sign: str) -> np.ndarray:
    """Text that is none of a factor's levels has no place in their order."""
    if sort_of(other) == "factor" and sign not in ("==", "!="):
        return ~pd.Index(flat(base.as_text(values))).isin(other.categories)
    return pd.isna(values)


def _comparable(left: Any, right: Any, ordering: bool) -> tuple[Any, Any]:
    sorts = {sort_of(left), sort_of(right)}
    if sorts <= {"number", "logical"} or not len(left):
        return (floats(left), floats(right)) if len(left) else (np.zeros(0), np.zeros(0))
    if "time" in sorts:
        return _as_time(left, right), _as_time(right, left)
    texts = [flat(base.as_text(side)) for side in (left, right)]
    if not ordering:
        return texts[0], texts[1]
    factor = next((side for side in (left, right) if isinstance(side, pd.Categorical)), None)
    if factor is not None and not factor.ordered:
        raise TypeError("only an ordered factor has greater and smaller values")
    order = base.collated({*texts[0], *texts[1]}) if factor is None else factor.categories
    return pd.Index(order).get_indexer(texts[0]), pd.Index(order).get_indexer(texts[1])


def _as_time(values: Any, other: Any) -> Any:
    if sort_of(values) == "time":
        return values
    if sort_of(values) != "number":
        return pd.to_datetime(np.asarray(values)).tz_localize(other.tz).array
    if other.dtype.kind == "m":
        return pd.to_timedelta(values, unit="D").array
    raise TypeError("a date cannot be compared with a number")


def not_(x: Any) -> Any:
    """R's ``!``, which also takes numbers and keeps NA."""
    if isinstance(x, bool | np.bool_):
        return not x
    values = floats(x)
    return like(three_valued(values == 0, np.isnan(values)), x)


def both(a: Any, b: Any) -> Any:
    """R's ``&``: by position, recycled, and FALSE wherever either is."""
    if type(a) in TRUTH_TYPES and type(b) in TRUTH_TYPES:
        return np.bool_(a and b)
    (left, right), shape = _as_numbers(a, b)
    false = (left == 0) | (right == 0)
    return like(three_valued(~false, ~false & (np.isnan(left) | np.isnan(right))), shape)


def either(a: Any, b: Any) -> Any:
    """R's ``|``: by position, recycled, and TRUE wherever either is."""
    if type(a) in TRUTH_TYPES and type(b) in TRUTH_TYPES:
        return np.bool_(a or b)
    (left, right), shape = _as_numbers(a, b)
    true = (np.abs(left) > 0) | (np.abs(right) > 0)
    return like(three_valued(true, ~true & (np.isnan(left) | np.isnan(right))), shape)


def _as_numbers(*operands: Any) -> tuple[list[np.ndarray], Any]:
    parts, shape = in_step(*operands)
    return [floats(part) for part in parts], shape


def any_true(*tests: Any, na_rm: bool = False) -> Any:
    """R's ``any``: NA if none is TRUE and some are missing."""
    values = np.concatenate([floats(test) for test in tests])
    found = bool((np.abs(values) > 0).any())
    return found if found or na_rm or not np.isnan(values).any() else pd.NA


def all_true(*tests: Any, na_rm: bool = False) -> Any:
    """R's ``all``: NA if none is FALSE and some are missing."""
    values = np.concatenate([floats(test) for test in tests])
    held = not (values == 0).any()
    return held if not held or na_rm or not np.isnan(values).any() else pd.NA


def and_then(first: Any, second: Callable[[], Any]) -> Any:
    """R's ``&&``: `second` is not called if `first` is FALSE."""
    return False if is_true(not_(first)) else flat(both(first, second()))[0]


def or_else(first: Any, second: Callable[[], Any]) -> Any:
    """R's ``||``: `second` is not called if `first` is TRUE."""
    return True if is_true(first) else flat(either(first, second()))[0]
