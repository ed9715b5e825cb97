"""R's arguments as Python values, or as the earlier results that they came from."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.migration.rvalue import RValue, Unsupported
from pykit.migration.terms import Constant, Term, term
from pykit.migration.twin import Supplied

_MOST_INLINE_NUMBERS = 16


def plain(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)


def scalar(value: RValue) -> int | float:
    values = value.numbers().ravel()
    if len(values) != 1:
        raise Unsupported(f"has {len(values)} values, and pykit takes one")
    return plain(values[0])


def number(argument: Supplied) -> Constant:
    return argument.constant(scalar(argument.value))


def flag(argument: Supplied) -> bool:
    return bool(scalar(argument.value))


def numbers(argument: Supplied) -> Any:
    """A vector or a matrix: in the code if it is short, otherwise in a file."""
    values = argument.value.numbers()
    if values.size > _MOST_INLINE_NUMBERS:
        return argument.saved(values if values.ndim == 1 else argument.value.frame())
    return argument.constant(np.vectorize(plain, [object])(values).tolist())


def number_or_pair(argument: Supplied) -> Constant:
    values = tuple(map(plain, argument.value.numbers().ravel()))
    return argument.constant(values[0] if len(values) == 1 else values)


def rows(argument: Supplied) -> Constant:
    """R's row numbers, counted from 0."""
    return argument.constant((argument.value.integers().ravel() - 1).tolist())


def choice(*same: str, **renamed: str) -> Callable[[Supplied], str]:
    """One of R's options, which R lets a script abbreviate."""
    names = {name: name for name in same} | renamed

    def convert(argument: Supplied) -> str:
        given = argument.value.strings()[0]
        matches = [given] if given in names else [n for n in names if n.startswith(given)]
        if len(matches) != 1:
            raise Unsupported(f'is "{given}", and pykit has {", ".join(names)}')
        return names[matches[0]]

    return convert


def table(argument: Supplied) -> Any:
    """A matrix or data frame, with the types of its columns."""
    frame = argument.value.frame()
    return argument.earlier("table", frame) or argument.saved(frame)


def data_matrix(argument: Supplied) -> Any:
    """A table in which factors count by their codes, as after R's `data.matrix`."""
    frame = argument.value.frame()
    for name, column in frame.select_dtypes("category").items():
        frame[name] = (column.cat.codes + 1.0).where(column.notna())
    return argument.earlier("table", frame) or argument.saved(frame)


def dissimilarity(argument: Supplied) -> tuple[Any, str | None]:
    """Distances, and the metric to name beside them: a `Distance` needs none."""
    value = argument.value
    values = value.frame().to_numpy(float) if value.type == "list" else value.numbers()
    if values.ndim == 2:
        values = values.T[np.triu_indices(len(values), 1)]
    if earlier := argument.earlier("distances", values):
        return earlier, None
    return argument.saved(values), "precomputed"


def labels(argument: Supplied) -> Term:
    """Cluster numbers less `label_offset`."""
    values = argument.value.numbers()
    if not values.min() >= 0:
        raise Unsupported("has a negative or missing label")
    offset = label_offset(argument.value)
    if earlier := argument.earlier("labels", values):
        return earlier if offset else term("{} + 1", earlier)
    return term("{}", argument.saved(values - offset))


def label_offset(value: RValue) -> int:
    """R counts from 1, but takes dbscan's noise, 0, for one more cluster; pykit's is -1."""
    return int(value.numbers().min() >= 1)


def as_labels(value: RValue) -> pd.Categorical:
    """A vector by the labels that R's tables give its values."""
    column = value.column()
    if isinstance(column, pd.Categorical):
        return column
    spell = (lambda v: str(bool(v)).upper()) if value.type == "logical" else "{:.15g}".format
    return pd.Categorical([None if pd.isna(v) else spell(v) for v in column])


def sorted_finite(values: np.ndarray) -> np.ndarray:
    """What identifies a set of values, however a script reshaped it or dropped its NAs."""
    return np.sort(values[np.isfinite(values)])
