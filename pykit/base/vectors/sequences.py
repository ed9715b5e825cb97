"""Sequences and repetitions."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import (
    NUMBER_TYPES,
    elements,
    flat,
    floats,
    is_one,
    names_of,
    numbers,
    recycled,
    vector_of,
)

# A sequence takes in an end that rounding has put this many steps beyond it.
_FUZZ = 1e-10


def length(x: Any) -> int:
    """The number of elements; of a data frame, the number of columns."""
    if type(x) in NUMBER_TYPES:
        return 1
    if isinstance(x, pd.DataFrame):
        return x.size if x.columns.dtype.kind == "i" else x.shape[1]  # only a matrix has no names
    if isinstance(x, np.ndarray):
        return x.size
    return 0 if x is None else 1 if is_one(x) or callable(x) else len(x)


def first(x: Any) -> Any:
    """The first element, where R takes a vector for a single value."""
    return x if is_one(x) else flat(x)[0]


def span(start: Any, end: Any) -> range:
    """R's ``start:end`` for a loop. It holds both ends, and counts down if `end` is the smaller."""
    if type(start) is type(end) is int and start <= end:
        return range(start, end + 1)
    start, end = first(start), first(end)
    if start != int(start):
        raise ValueError(f"a loop must count from a whole number, not from {start}")
    step = 1 if end >= start else -1
    return range(int(start), int(start) + step * (int(abs(end - start) + _FUZZ) + 1), step)


def seq(from_: Any = None, to: Any = None, by: Any = None, length_out: Any = None) -> np.ndarray:
    """The numbers from `from_` to `to`, both included, in steps of `by` or `length_out` of them."""
    if type(from_) is type(to) is int and by is None and length_out is None and from_ <= to:
        return np.arange(from_, to + 1)
    from_, to, by = (None if v is None else numbers(v)[0] for v in (from_, to, by))
    if length_out is not None:
        count = int(np.ceil(first(length_out)))
        if from_ is not None and to is not None:
            return np.linspace(from_, to, count)
        steps = np.arange(count) * (1 if by is None else by)
        return to - steps[::-1] if to is not None else steps + (1 if from_ is None else from_)
    from_, to = (1 if end is None else end for end in (from_, to))
    if not np.isfinite([from_, to]).all():
        raise ValueError("a sequence needs ends that are finite numbers")
    step = (1 if to >= from_ else -1) if by is None else by
    if from_ == to:
        return np.array([from_])
    if step == 0 or (to - from_) / step < 0:
        raise ValueError(f"steps of {step} do not lead from {from_} to {to}")
    values = from_ + np.arange(int((to - from_) / step + _FUZZ) + 1) * step
    if by is None or values.dtype.kind == "i":
        return values
    return np.minimum(values, to) if step > 0 else np.maximum(values, to)


def seq_of(x: Any) -> np.ndarray:
    """R's ``seq(x)``: the positions of these numbers, but ``1:x`` if there is just one."""
    return seq(1, x) if length(x) == 1 else np.arange(1, length(x) + 1)


def draw_count(x: Any) -> int:
    """How many values ``rnorm(x)`` and its kin draw: one for each number, or `x` for just one."""
    return int(first(x)) if length(x) == 1 else length(x)


def rep(x: Any, times: Any = 1, length_out: Any = None, each: Any = 1) -> Any:
    """`x` with each element repeated, then the whole; `times` may give a count for each element."""
    values = x if isinstance(x, list) else flat(x)
    at, counts = np.repeat(np.arange(len(values)), int(first(each))), floats(times)
    if length_out is not None:
        at = recycled(at, int(first(length_out)))
    elif np.isnan(counts).any():
        raise ValueError("the number of times to repeat is missing")
    else:
        at = np.tile(at, int(counts[0])) if len(counts) == 1 else np.repeat(at, counts.astype(int))
    if isinstance(x, list):
        return [x[place] for place in at]
    names = names_of(x)
    return vector_of(values[at], None if names is None else names[at])


def rev(x: Any) -> Any:
    """`x` from its end to its start."""
    if isinstance(x, dict):
        return dict(reversed(x.items()))
    if isinstance(x, pd.Series | pd.DataFrame):
        return x.iloc[::-1] if x.ndim == 1 else x.iloc[:, ::-1]
    if x is None or is_one(x):
        return x
    return x[::-1] if isinstance(x, list) else vector_of(flat(x)[::-1].copy())


def lengths(x: Any) -> Any:
    """The length of each part of a list."""
    names = x.columns if isinstance(x, pd.DataFrame) else names_of(x)
    return vector_of(np.array([length(part) for part in elements(x)], int), names)
