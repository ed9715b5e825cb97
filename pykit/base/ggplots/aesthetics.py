"""The values that a mapping stands for, and R's order of those that are discrete."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from pykit import base
from pykit.base.graphics.series import texts
from pykit.base.text.collation import collated
from pykit.core.errors import InputError

# What an expression may use without the script's importing it.
MODULES = {"np": np, "pd": pd, "base": base}
_SLOW_TO_IMPORT = {"stats", "special"}
MISSING = "NA"


def evaluated(given: Any, data: pd.DataFrame, namespaces: Sequence[Mapping[str, Any]]) -> pd.Series:
    """A column, an expression in the columns, or values, which count by position and not by index.

    In an expression, ``Q("a b")`` is the column of that name.
    """
    if isinstance(given, str) and given in data:
        given = data[given]
    elif isinstance(given, str):
        tree = ast.parse(given, mode="eval")
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        found = MODULES | {"Q": data.__getitem__, "factor": base.factor, "reorder": base.reorder}
        found |= {name: getattr(scipy, name) for name in names & _SLOW_TO_IMPORT}
        for space in [*reversed(namespaces), data]:
            found |= {name: space[name] for name in names if name in space}
        given = eval(compile(tree, "<aes>", "eval"), found)
    if isinstance(given, pd.DataFrame | np.ndarray):
        given = np.ravel(given, order="F")
    values = pd.Series([given] if pd.api.types.is_scalar(given) else given).reset_index(drop=True)
    if values.dtype == object:
        values = values.infer_objects()
    if values.dtype.kind == "m":
        return values / pd.Timedelta(days=1)
    return values.astype(float) if values.dtype.kind in "iuf" else values


def is_discrete(values: pd.Series) -> bool:
    return values.dtype.kind not in "iufM"


def levels_of(columns: Sequence[pd.Series], *, drop: bool = True) -> list[str]:
    """The levels of one scale: in the order of the factors, and text in R's collation."""
    found: dict[str, None] = {}
    has_factor = False
    for values in columns:
        if isinstance(values.dtype, pd.CategoricalDtype):
            has_factor = True
            kept = values.cat.remove_unused_categories() if drop else values
            found |= dict.fromkeys(texts(kept.cat.categories))
        elif values.dtype.kind in "iufM":
            found |= dict.fromkeys(texts(values.dropna().drop_duplicates().sort_values()))
            has_factor = True
        else:
            found |= dict.fromkeys(collated(texts(values.dropna().drop_duplicates())))
    return list(found) if has_factor else collated(found)


def as_levels(values: pd.Series, levels: list[str], *, keep_missing: bool = False) -> pd.Series:
    """With `keep_missing`, what is missing is a level too, which comes last."""
    codes, distinct = pd.factorize(values)
    if keep_missing:
        levels = list(dict.fromkeys([*levels, MISSING]))
    places = pd.Index(levels).get_indexer([*texts(distinct), MISSING if keep_missing else None])
    ordered = getattr(values.dtype, "ordered", False)
    return pd.Series(pd.Categorical.from_codes(places[codes], levels, ordered), values.index)


def groups_of(columns: Sequence[pd.Series], size: int) -> np.ndarray:
    """A number for each combination, by the first column first; -1 where there is no column."""
    if not columns:
        return np.full(size, -1)
    codes = [as_levels(c, levels_of([c]), keep_missing=True).cat.codes for c in columns]
    return np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel() + 1


def recycled(columns: dict[str, pd.Series], rows: int) -> pd.DataFrame:
    sizes = {len(values) for values in columns.values()} - {1}
    if len(sizes | ({rows} if rows else set())) > 1:
        raise InputError(
            f"each aesthetic needs one value or {rows or max(sizes)}, one for each row"
        )
    at = np.arange(next(iter(sizes), rows or min(len(columns), 1)))
    return pd.DataFrame(
        {name: v.iloc[at % max(len(v), 1)].array for name, v in columns.items()}, index=at
    )


def caption(expression: str) -> str:
    """An expression as an axis shows it."""
    return re.sub(r"\b(?:np|base)\.|(?:Q|nullable)\('?([^'()]*)'?\)", r"\1", expression)
