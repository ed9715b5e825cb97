"""From wide frames to long ones and back, as the package reshape2 does it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.cells import cells_and_axes
from pykit.base.frames.columns import (
    as_factor,
    column,
    frame_of,
    has_names,
    is_text,
    listed,
    positions,
    text_of,
)
from pykit.base.frames.conversions import converted
from pykit.base.frames.joining import stacked
from pykit.base.frames.making import expand_grid
from pykit.base.values import flat, is_factor, picked
from pykit.base.vectors.joining import joined
from pykit.core.notices import warn


def melt(
    data: pd.DataFrame,
    id_vars: Any = None,
    measure_vars: Any = None,
    *,
    variable_name: str = "variable",
    value_name: str = "value",
    na_rm: bool = False,
) -> pd.DataFrame:
    """The measured columns one under another. By default text and factors identify the rows."""
    columns, everything = [column(values) for _, values in data.items()], range(data.shape[1])
    ids, measured = positions(data, id_vars), positions(data, measure_vars)
    if id_vars is None and measure_vars is None:
        ids = [at for at in everything if is_text(columns[at]) or is_factor(columns[at])]
    elif id_vars is None:
        ids = [at for at in everything if at not in measured]
    if measure_vars is None:
        measured = positions(data, data.columns.difference(data.columns[ids], sort=False))
    if not measured:
        return data.iloc[:, ids].copy()
    rows, which = np.tile(np.arange(len(data)), len(measured)), np.arange(len(measured))
    variable = pd.Categorical.from_codes(which.repeat(len(data)), data.columns[measured])
    values = stacked([text_of(c) if is_factor(c) else c for c in (columns[at] for at in measured)])
    names = [*data.columns[ids], variable_name, value_name]
    long = frame_of(names, [*(column(columns[at].iloc[rows]) for at in ids), variable, values])
    return long[values.notna()] if na_rm else long


def melt_cells(
    data: Any, varnames: Any = None, *, value_name: str = "value", na_rm: bool = False
) -> pd.DataFrame:
    """A matrix or a table with a row for each cell. Names that read as numbers become numbers."""
    cells, axes = cells_and_axes(data)
    titles = listed(varnames) or [axis.name or f"Var{at + 1}" for at, axis in enumerate(axes)]
    labels = [
        converted(text_of(axis)) if has_names(axis) else np.arange(len(axis)) + 1 for axis in axes
    ]
    long = expand_grid(dict(zip(titles, labels, strict=True)))
    long[value_name] = column(cells)
    return long.dropna(subset=value_name) if na_rm else long


def dcast(
    data: pd.DataFrame,
    rows: Sequence[str],
    columns: Sequence[str],
    value: str,
    function: Callable[[Any], Any] | None = None,
    *,
    fill: Any = None,
    raw_order: bool = False,
) -> pd.DataFrame:
    """A row for each combination of `rows` that occurs, and a column for each of `columns`.

    A cell is `function` of its values. With no function, cells are counts if any has several.
    With `raw_order`, as in data.table, NA comes first and text goes by its code points.
    """
    (down, row_keys), (across, column_keys) = (
        _combinations(data, rows, raw_order),
        _combinations(data, columns, raw_order),
    )
    values, cells = column(data[value]), across * len(row_keys) + down
    values = text_of(values) if is_factor(values) else values
    if function is None and pd.Index(cells).has_duplicates:
        warn("some cells have several values and no function is given, so they are counted")
        function = len
    if function is not None:
        results = {cell: flat(function(part)) for cell, part in values.groupby(cells)}
        fill = function(values.iloc[:0]) if fill is None else fill
        cells, values = np.array(list(results), int), column(joined(list(results.values())))
    places = np.full(len(row_keys) * len(column_keys), -1 if fill is None else len(values))
    places[cells] = np.arange(len(values))
    filled = picked(
        joined([flat(values), flat(fill)]) if fill is not None else flat(values), places
    )
    labels = zip(*(text_of(keys).fillna("NA") for _, keys in column_keys.items()), strict=True)
    spread = [
        column(filled[at * len(row_keys) : (at + 1) * len(row_keys)])
        for at in range(len(column_keys))
    ]
    names = [*row_keys, *map("_".join, labels)]
    return frame_of(names, [*(column(keys) for _, keys in row_keys.items()), *spread])


def _combinations(
    data: pd.DataFrame, names: Sequence[str], raw_order: bool
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's combination by number, and the combinations, sorted with missing values last."""
    keys = data[list(names)] if names else pd.DataFrame({".": "."}, data.index)
    codes = np.column_stack(
        [
            pd.Categorical(values).codes if raw_order else as_factor(values).codes.astype(np.uint32)
            for _, values in keys.items()
        ]
    )
    _, firsts, numbers = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    # Where there could be more combinations than R's integers count, reshape2 does not sort them.
    if not raw_order and np.prod([len(np.unique(own)) for own in codes.T], dtype=float) > 2**31:
        return pd.factorize(numbers.ravel())[0], keys.iloc[np.sort(firsts)]
    return numbers.ravel(), keys.iloc[firsts]
