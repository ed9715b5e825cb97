"""Joining values into one vector or list, in the type that holds them all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from pykit import base
from pykit.base.values import (
    NUMBER_TYPES,
    TRUTH_TYPES,
    elements,
    flat,
    floats,
    has_any,
    in_step,
    is_bare,
    is_one,
    like,
    names_of,
    picked,
    recycled,
    sort_of,
    text_index,
    vector_of,
)

Pairs = Sequence[tuple[str, Any]]


def without_levels(values: Any) -> Any:
    """Flat values, with a factor as its codes from 1."""
    if not isinstance(values, pd.Categorical):
        return values
    codes = values.codes.astype(int) + 1
    return codes if codes.all() else np.where(codes, codes, np.nan)


def joined(parts: Sequence[Any]) -> Any:
    """Flat values end to end. Logicals give way to numbers, and numbers to text."""
    if all(type(part) is np.ndarray and part.dtype.kind in "iuf" for part in parts):
        return np.concatenate(parts) if parts else flat(None)
    # A bare NA is a NaN here, and takes the type of whatever stands beside it.
    telling = [part for part in parts if not _is_all_na(part)] or parts
    sorts = {sort_of(part) for part in telling}
    if sorts in ({"factor"}, {"time"}):
        blank = telling[0][:0]
        parts = [picked(blank, np.full(len(p), -1)) if _is_all_na(p) else p for p in parts]
        if sorts == {"time"}:
            return pd.concat([pd.Series(part) for part in parts]).array
        return union_categoricals(parts, ignore_order=len({p.dtype for p in parts}) > 1)
    parts = [without_levels(part) for part in parts]
    if "text" in sorts:
        return np.concatenate([_as_objects(part) for part in parts])
    if all(isinstance(part, np.ndarray) and part.dtype.kind in "biu" for part in parts):
        return np.concatenate(parts)
    together = np.concatenate([floats(part) for part in parts])
    return flat(pd.array(together, "boolean")) if sorts == {"logical"} else together


def _is_all_na(part: Any) -> bool:
    if part.dtype == bool:
        return not len(part)
    return part.dtype == float and bool(len(part)) and bool(np.isnan(part).all())


def _as_objects(part: Any) -> np.ndarray:
    return part if part.dtype == object else np.asarray(flat(base.as_text(part)), object)


def list_of(items: Sequence[Any], names: Any = None) -> Any:
    """A list, or a dict if its parts have names."""
    if names is None or not any(name != "" for name in names):
        return list(items)
    found = dict(zip(names, items, strict=True))
    if len(found) < len(items) or "" in found:
        raise ValueError("either no part of a list has a name, or each has one of its own")
    return found


def _tagged(tag: str, names: Any, count: int) -> list[str]:
    own = [""] * count if names is None else list(names)
    if not tag:
        return own
    numbered = [tag] if count == 1 else [f"{tag}{at + 1}" for at in range(count)]
    return [f"{tag}.{name}" if name else spare for name, spare in zip(own, numbered, strict=True)]


def combined(pairs: Pairs) -> Any:
    """R's ``c`` of values that each come with a name, or with ""."""
    types = {type(value) if tag == "" else None for tag, value in pairs}
    if pairs and (types <= NUMBER_TYPES or types <= TRUTH_TYPES):
        return np.array([value for _, value in pairs])
    pairs = [(tag, value) for tag, value in pairs if value is not None]
    if not pairs:
        return None
    is_list = any(isinstance(value, list | dict) for _, value in pairs)
    parts = [elements(value) if is_list else flat(value) for _, value in pairs]
    own, names = [names_of(value) for _, value in pairs], None
    if any(tag for tag, _ in pairs) or any(found is not None for found in own):
        tagged = zip(pairs, own, parts, strict=True)
        names = [n for (tag, _), found, part in tagged for n in _tagged(tag, found, len(part))]
    if is_list:
        return list_of([item for part in parts for item in part], names)
    return vector_of(joined(parts), None if names is None else text_index(names))


def c(*values: Any, **named: Any) -> Any:
    """R's ``c``: one vector of all these values, or one list if any of them is a list."""
    if values and not named and all(type(x) in NUMBER_TYPES or is_bare(x, "if") for x in values):
        return np.concatenate([x if type(x) is np.ndarray else [x] for x in values])
    return combined([*(("", value) for value in values), *named.items()])


def unlist(x: Any, recursive: bool = True, use_names: bool = True) -> Any:
    """One vector of all that a list or a frame holds."""
    if not isinstance(x, list | dict | pd.DataFrame):
        return unname(x) if not use_names else x.copy() if hasattr(x, "copy") else x
    found = combined(list(_parts(x, recursive)))
    return found if use_names else unname(found)


def _parts(x: Any, recursive: bool) -> Iterator[tuple[str, Any]]:
    if isinstance(x, pd.DataFrame):
        yield from ((str(name), column.array) for name, column in x.items())
        return
    for tag, item in x.items() if isinstance(x, dict) else (("", item) for item in x):
        yield tag, unlist(item) if recursive and isinstance(item, list | dict) else item


def unname(x: Any) -> Any:
    """`x` without its names."""
    if isinstance(x, dict | list):
        return elements(x)
    if isinstance(x, pd.DataFrame):
        return x.to_numpy(copy=True)
    return (
        vector_of(flat(x).copy())
        if isinstance(x, pd.Series)
        else x
        if x is None or is_one(x)
        else x.copy()
    )


def append(x: Any, values: Any, after: Any = None) -> Any:
    """`x` with `values` put in after that many elements, or at its end."""
    if after is None:
        return c(x, values)
    kept = np.arange(base.length(x)) < after
    return c(base.take(x, kept), values, base.take(x, ~kept))


def ifelse(test: Any, yes: Any, no: Any) -> Any:
    """`yes` where `test` is TRUE and `no` where it is FALSE; NA where it is NA."""
    if type(test) in TRUTH_TYPES and type(chosen := yes if test else no) in NUMBER_TYPES:
        return flat(chosen)[0]
    truth = floats(test)
    size, true, false = len(truth), np.abs(truth) > 0, truth == 0
    # R's result has the type of only those sides that it uses.
    sides = [
        without_levels(recycled(flat(side), size))
        for side, used in ((yes, true), (no, false))
        if has_any(used)
    ]
    if len(sides) == 2 and all(is_bare(side, "if") for side in sides) and (true | false).all():
        return like(np.where(true, *sides), test)
    sides = [side[used] for side, used in zip(sides, filter(has_any, (true, false)), strict=True)]
    at = np.full(size, -1)
    at[true], at[false] = np.arange(true.sum()), true.sum() + np.arange(false.sum())
    return like(picked(joined(sides or [flat(yes)[:0]]), at), test)


def recycle(a: Any, b: Any) -> Any:
    """`a`, repeated by position to go with `b` in arithmetic."""
    (values, _), shape = in_step(a, b)
    return like(values.copy(), shape)
