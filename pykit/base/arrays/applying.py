"""R's apply family: a function over groups, rows or columns, with its results put together."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.making import as_matrix
from pykit.base.logic import is_true
from pykit.base.parts.naming import as_names
from pykit.base.parts.taking import part
from pykit.base.values import (
    elements,
    flat,
    is_factor,
    is_one,
    matrix_of,
    names_of,
    picked,
    sides_of,
    sort_of,
    vector_of,
)
from pykit.base.vectors.factors import as_factor, interaction
from pykit.base.vectors.joining import combined, joined, list_of
from pykit.base.vectors.sequences import length


def names_for(x: Any) -> Any:
    """The names that ``sapply`` gives its results: those of `x`, or else its own text."""
    if isinstance(x, pd.DataFrame):
        return x.columns
    is_text = not isinstance(x, list | dict) and sort_of(flat(x)) == "text"
    return flat(x) if is_text and names_of(x) is None else names_of(x)


def simplify(results: Sequence[Any] | dict[str, Any], names: Any = None) -> Any:
    """A vector of results that are single values, a matrix of ones of one length, else a list."""
    items = elements(results)
    labels = names_of(results) if names is None else as_names(names, len(items))
    sizes = set(map(length, items))
    if len(sizes) != 1 or sizes == {0}:
        return list_of(items, labels)
    if sizes == {1}:
        return combined(
            list(zip([""] * len(items) if labels is None else labels, items, strict=True))
        )
    if any(
        isinstance(item, list | dict)
        or (isinstance(item, pd.DataFrame) and len(set(item.dtypes)) > 1)
        for item in items
    ):
        raise TypeError("results that are lists cannot make a matrix")
    return matrix_of(
        joined(list(map(flat, items))), (sizes.pop(), len(items)), names_of(items[0]), labels
    )


def slices(x: Any, margin: int) -> list[Any]:
    """The rows (1) or the columns (2) of a matrix, or of a frame made into one."""
    values = np.asarray(as_matrix(x) if isinstance(x, pd.DataFrame) else x)
    names = sides_of(x)[2 - margin] if values.ndim == 2 else None
    parts = np.moveaxis(values, margin - 1, 0)
    return [vector_of(flat(piece), names) if piece.ndim == 1 else piece for piece in parts]


def apply(x: Any, margin: Any, function: Callable[[Any], Any]) -> Any:
    """`function` of each row (1), each column (2) or each cell ([1, 2]). Results make columns."""
    if not is_one(margin):
        kept = [int(side) - 1 for side in margin]
        values = np.moveaxis(np.asarray(x), kept, range(len(kept)))
        shape = values.shape[: len(kept)]
        found = [flat(function(values[at[::-1]])) for at in np.ndindex(shape[::-1])]
        return matrix_of(
            joined(found), shape, *(sides_of(x)[side] for side in kept[:2] if x.ndim == 2)
        )
    results, names = (
        [function(piece) for piece in slices(x, int(margin))],
        sides_of(x)[int(margin) - 1] if x.ndim == 2 else None,
    )
    if any(isinstance(result, list | dict) for result in results):
        return list_of(results, names)
    if all(length(result) == 1 for result in results):
        return vector_of(
            joined(list(map(flat, results))), None if names is None else names.rename(None)
        )
    return simplify(results, names)


def _groups(by: Any, drop: bool = False, sep: str = ".") -> tuple[pd.Index, list[np.ndarray]]:
    """The levels, and the positions from 0 that each has."""
    factors = elements(by) if isinstance(by, list | dict | pd.DataFrame) else [by]
    is_ready = len(factors) == 1 and not drop and is_factor(factors[0])
    groups = flat(factors[0]) if is_ready else interaction(*factors, drop=drop, sep=sep)
    order = np.argsort(groups.codes, kind="stable")
    ends = np.searchsorted(groups.codes[order], np.arange(len(groups.categories) + 1))
    return groups.categories, [order[a:b] for a, b in itertools.pairwise(ends)]


def split(x: Any, f: Any, drop: bool = False, sep: str = ".") -> dict[str, Any]:
    """The elements, or a frame's rows, for each level of `f`. Where `f` is NA they are in none."""
    size = len(x) if isinstance(x, pd.DataFrame) else length(x)
    if not isinstance(f, list | dict | pd.DataFrame) and len(f := flat(f)) < size:
        f = f[np.arange(size) % len(f)]
    levels, places = _groups(f, drop, sep)
    if isinstance(x, pd.Series | pd.DataFrame):
        parts = [x.take(at) for at in places]
    else:
        parts = [
            [x[i] for i in at] if isinstance(x, list) else vector_of(flat(x)[at]) for at in places
        ]
    return dict(zip(levels.tolist(), parts, strict=True))


def tapply(x: Any, index: Any, function: Callable[[Any], Any]) -> Any:
    """`function` of each group: by one factor a Series, by two a DataFrame. An empty one is NA."""
    factors = [
        flat(as_factor(f))
        for f in (elements(index) if isinstance(index, list | dict | pd.DataFrame) else [index])
    ]
    if any(len(factor) != len(flat(x)) for factor in factors):
        raise ValueError("the groups and the values differ in length")
    groups = split(x if isinstance(x, pd.Series) else flat(x), factors, sep="\x1f")
    results = {level: function(piece) if len(piece) else None for level, piece in groups.items()}
    found = [flat(result) for result in results.values() if result is not None]
    if any(len(result) != 1 for result in found):
        if len(factors) > 1:
            raise TypeError("results of several values cannot fill a table")
        return results
    filled = np.array([result is not None for result in results.values()], bool)
    values = picked(
        joined(found) if found else np.zeros(0), np.where(filled, filled.cumsum() - 1, -1)
    )
    titles = list(index) if isinstance(index, dict | pd.DataFrame) else [None] * len(factors)
    sides = [f.categories.rename(title) for f, title in zip(factors, titles, strict=True)]
    if len(sides) > 2:
        order = np.arange(len(values)).reshape(list(map(len, sides)), order="F").ravel()
        return pd.Series(values[order], pd.MultiIndex.from_product(sides))
    return (
        pd.Series(values, sides[0])
        if len(sides) == 1
        else matrix_of(values, list(map(len, sides)), *sides)
    )


def zipped(*values: Any) -> Iterable[tuple[Any, ...]]:
    """The elements of these side by side, with the shorter ones recycled."""
    parts = list(map(elements, values))
    size = max(map(len, parts)) if all(parts) else 0
    return itertools.islice(zip(*map(itertools.cycle, parts), strict=False), size)


def reduce(
    function: Callable[[Any, Any], Any], x: Any, init: Any = None, accumulate: bool = False
) -> Any:
    """The elements combined from the left; with `accumulate`, each step on the way."""
    items = elements(x) if init is None else [init, *elements(x)]
    if not accumulate:
        return functools.reduce(function, items) if items else None
    steps = list(itertools.accumulate(items, function))
    return simplify(steps) if all(length(step) == 1 for step in steps) else steps


def rle(x: Any) -> dict[str, Any]:
    """The `lengths` and the `values` of the runs of equal elements. Each NA is a run of its own."""
    values = flat(x)
    differs = pd.Series(values[1:] != values[:-1], dtype="boolean").to_numpy(bool, na_value=True)
    ends = np.flatnonzero(np.append(differs | pd.isna(values[1:]), True)[: len(values)])
    return {"lengths": np.diff(ends, prepend=-1), "values": values[ends]}


def keep(x: Any, test: Callable[[Any], Any]) -> Any:
    """R's ``Filter``: the elements, parts or columns for which `test` is TRUE."""
    return part(x, np.array([is_true(test(item)) for item in elements(x)], bool))


def vectorized(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that calls `function` for each element of its arguments."""

    def each(*values: Any, **named: Any) -> Any:
        count, given = len(values), [*values, *named.values()]
        results = [
            function(*row[:count], **dict(zip(named, row[count:], strict=True)))
            for row in zipped(*given)
        ]
        return simplify(results, names_for(given[0]))

    return each
