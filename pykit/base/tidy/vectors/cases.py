"""Choosing each element's value by conditions, or by what it was."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.elements import texts_of
from pykit.base.values import (
    elements,
    flat,
    floats,
    in_step,
    like,
    names_of,
    picked,
    sort_of,
    vector_of,
)
from pykit.base.vectors.factors import factor, with_levels
from pykit.base.vectors.joining import joined
from pykit.base.vectors.ordering import is_in
from pykit.core.errors import InputError


def together(parts: Sequence[Any]) -> Any:
    """Flat values end to end. A factor among other kinds of value is its text."""
    filled = [part for part in parts if len(part)] or parts[:1]
    if len({part.dtype for part in filled}) < 2:
        return joined(filled)
    gaps = [sort_of(part) != "factor" and pd.isna(part).all() for part in filled]
    telling = [part for part, gap in zip(filled, gaps, strict=True) if not gap]
    if len({sort_of(part) for part in telling}) > 1:
        filled = [np.asarray(p, object) if sort_of(p) == "factor" else p for p in filled]
    elif telling:
        filled = [
            picked(telling[0][:0], np.full(len(part), -1)) if gap else part
            for part, gap in zip(filled, gaps, strict=True)
        ]
    return joined(filled)


def case_when(*cases: tuple[Any, Any], default: Any = np.nan) -> Any:
    """The value of the first ``(test, value)`` whose test is true; `default` if none is."""
    tests, values = [test for test, _ in cases], [*(value for _, value in cases), default]
    stepped, shape = in_step(*tests, *(0 if np.ndim(v) == 0 else np.zeros(len(v)) for v in values))
    parts, size = [flat(value) for value in values], len(stepped[0])
    starts = np.cumsum([0, *map(len, parts)])
    places = [
        start + np.arange(size) * (len(p) > 1) for start, p in zip(starts, parts, strict=False)
    ]
    at = np.select([floats(test) > 0 for test in stepped[: len(tests)]], places[:-1], places[-1])
    return like(together(parts)[at], shape)


def if_else(test: Any, true: Any, false: Any, missing: Any = np.nan) -> Any:
    """`true` or `false` by the test, and `missing` where it is NA. Factors and dates stay so."""
    truth = floats(test)
    return like(flat(case_when((truth == 1, true), (truth == 0, false), default=missing)), test)


def coalesce(*values: Any) -> Any:
    """For each place, the first of these values that is not missing."""
    return case_when(*((pd.notna(value), value) for value in values))


def na_if(x: Any, value: Any) -> Any:
    """`x`, with NA where it equals `value`."""
    (values, unwanted), _ = in_step(x, value)
    equal = pd.Series(np.asarray(values, object)).eq(np.asarray(unwanted, object))
    return like(picked(values, np.where(equal, -1, np.arange(len(values)))), x)


def replace_na(x: Any, value: Any) -> Any:
    """`x`, with `value` where it is missing."""
    values = flat(x)
    if sort_of(values) == "factor":
        return like(values.fillna(value), x)
    return like(flat(coalesce(values, value)), x)


def case_match(x: Any, *cases: tuple[Any, Any], default: Any = np.nan) -> Any:
    """The value of the first ``(old values, value)`` that has each element of `x`."""
    tests = ((is_in(flat(x), old), value) for old, value in cases)
    return like(flat(case_when(*tests, default=default)), x)


def recode(x: Any, new: Mapping[Any, Any], default: Any = None, missing: Any = np.nan) -> Any:
    """`x` with values replaced. The others stay if they are of the same type, and are else NA."""
    values, sort = flat(x), sort_of(together([flat(value) for value in new.values()]))
    if sort_of(values) == "factor" and sort == "text":
        levels = [new.get(old, old if default is None else default) for old in values.categories]
        return with_levels(x, np.array(levels, object))
    if default is None:
        default = values if sort == sort_of(values) else np.nan
    return case_match(x, *new.items(), (np.nan, missing), default=default)


def recode_factor(
    x: Any, new: Mapping[Any, Any], default: Any = None, ordered: bool = False
) -> Any:
    """`recode` as a factor, whose levels start with the new values in their order."""
    recoded = recode(x, new, default)
    rest = recoded.dtype.categories if sort_of(flat(recoded)) == "factor" else flat(recoded)
    given = [*new.values(), *([] if default is None else [default])]
    used = texts_of(flat(rest))
    levels = [level for level in dict.fromkeys([*texts_of(given), *used]) if level in used]
    return factor(recoded, levels, ordered=ordered)


def map_values(x: Any, old: Any, new: Any = None) -> Any:
    """`x` with each of `old` replaced by its partner in `new`, or as a dict says."""
    if new is None:
        old, new = list(old.keys()), flat(old)
    if len(old := flat(old)) != len(new := flat(new)):
        raise InputError(f"there are {len(old)} old values and {len(new)} new ones")
    if sort_of(values := flat(x)) == "factor":
        return with_levels(x, map_values(np.array(values.categories, object), old, new))
    return case_match(x, *zip(old, new, strict=True), default=values)


def vector_from(results: Any) -> Any:
    """A vector of a list's single values, with a dict's keys as its names."""
    parts = [flat(one) for one in elements(results)]
    if any(len(part) != 1 for part in parts):
        raise InputError("each result must be one value")
    return vector_of(together(parts), names_of(results))
