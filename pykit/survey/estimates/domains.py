"""The columns to estimate, as numbers, and the groups of rows to estimate them in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.resources import require_memory
from pykit.survey.design.design import SurveyDesign
from pykit.survey.raking.margins import column_of


@dataclass(frozen=True)
class Domains:
    """`codes` gives each row's group, or -1 if it takes no part. `missing` rows lack a value."""

    codes: np.ndarray
    groups: pd.DataFrame
    missing: int


def table_of(design: SurveyDesign, columns: Any, argument: str = "columns") -> pd.DataFrame:
    """Columns of the design by name, or values with a row for each of its rows."""
    if not isinstance(design, SurveyDesign):
        raise InputError(f"design must be what survey_design gives, got a {type(design).__name__}")
    if isinstance(columns, str) or (
        isinstance(columns, list | tuple) and all(isinstance(c, str) for c in columns)
    ):
        names = [columns] if isinstance(columns, str) else columns
        return pd.DataFrame({name: column_of(design.frame, name, argument) for name in names})
    table = pd.DataFrame(columns)
    if len(table) != len(design.weights):
        raise InputError(f"{argument} must name columns, or have {len(design.weights)} rows")
    return table


def require_room(rows: int, columns: int, copies: int) -> None:
    """For so many copies of the rows' values and of their covariance."""
    require_memory(
        8 * copies * (rows + columns) * columns,
        f"{columns:,} columns or categories in {rows:,} rows",
        "use fewer, or merge some categories",
    )


def as_numbers(table: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """A column of 0 and 1 for each category of one that is not numbers; and what each column is."""
    blocks, labels = [], []
    for name, column in table.items():
        if column.dtype.kind in "iuf":
            blocks.append(column.to_numpy(float, na_value=np.nan)[:, None])
            labels.append((str(name), ""))
            continue
        levels = pd.Categorical(column, [False, True] if column.dtype.kind == "b" else None)
        require_room(len(table), len(labels) + len(levels.categories), copies=2)
        ones = levels.codes[:, None] == np.arange(len(levels.categories))
        blocks.append(np.where(levels.codes[:, None] < 0, np.nan, ones))
        labels += [(str(name), str(level)) for level in levels.categories]
    if not labels:
        raise InputError("there is no column with any value to estimate from")
    return np.hstack(blocks), pd.DataFrame(labels, columns=["variable", "level"])


def domains_of(design: SurveyDesign, values: np.ndarray, by: Any) -> Domains:
    """The groups that have rows, with the first column of `by` changing fastest."""
    inside, complete = design.weights != 0, ~np.isnan(values).any(axis=1)
    keys = table_of(design, by, "by") if by is not None else pd.DataFrame()
    codes = np.zeros(len(inside), np.int64)
    for _, column in reversed(list(keys.items())):
        more, levels = pd.factorize(column, sort=True)
        codes, complete = codes * len(levels) + more, complete & (more >= 0)
    used = np.flatnonzero(inside & complete)
    if not len(used):
        raise InputError("no row has a weight and all of these values")
    found, distinct = pd.factorize(codes[used], sort=True)
    example, codes = np.empty(len(distinct), np.int64), np.full(len(inside), -1)
    example[found], codes[used] = used, found
    groups = (
        keys.iloc[example].reset_index(drop=True) if by is not None else pd.DataFrame(index=[0])
    )
    return Domains(codes, groups, int(inside.sum()) - len(used))


def rows_by_group(codes: np.ndarray) -> Iterator[np.ndarray]:
    # NumPy sorts small integers by radix.
    order = np.argsort(codes.astype(np.min_scalar_type(-codes.max() - 1)), kind="stable")
    return iter(np.split(order, np.cumsum(np.bincount(codes + 1))[:-1])[1:])
