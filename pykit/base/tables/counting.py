"""Tables of counts: a Series for one factor, a frame for two, a Series by several keys for more."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.cells import Table, cells_and_axes, labelled
from pykit.base.frames.columns import as_factor, column, is_text, listed, make_names, text_of
from pykit.base.frames.making import expand_grid
from pykit.base.parts.positions import inside
from pykit.base.values import text_index
from pykit.core.arguments import one_of
from pykit.core.errors import InputError


def table(
    *factors: Any, names: Any = None, use_na: str = "no", exclude: Any = (), weights: Any = None
) -> Any:
    """The count of each combination of levels, or the sum of its `weights`.

    The factors may come as one frame or dict. `use_na` is "no", "ifany" or "always".
    """
    one_of("use_na", use_na, ("no", "ifany", "always"))
    titles = [""] * len(factors)
    if len(factors) == 1 and isinstance(factors[0], pd.DataFrame | Mapping):
        titles, factors = list(factors[0]), tuple(values for _, values in factors[0].items())
    titles = titles if names is None else listed(names)
    codes, axes = [], []
    for values, title in zip(factors, titles, strict=True):
        factor = as_factor(values)
        if listed(exclude):
            left_out = text_of(listed(exclude))
            kept = ~factor.isin(left_out.dropna())
            factor = factor.remove_categories(factor.categories.intersection(left_out))
        else:
            kept = np.True_
        levels, places = factor.categories.tolist(), factor.codes.astype(int)
        if use_na == "always" or (use_na == "ifany" and (kept & (places < 0)).any()):
            levels, places = [*levels, None], np.where(kept & (places < 0), len(levels), places)
        codes.append(places)
        axes.append(text_index(levels, title))
    if len(lengths := {len(places) for places in codes}) > 1:
        raise InputError(f"the factors of a table must be equally long, not {sorted(lengths)}")
    shape, counted = [len(axis) for axis in axes], np.all(np.array(codes) >= 0, axis=0)
    cells = np.ravel_multi_index([p[counted] for p in codes], [max(size, 1) for size in shape])
    amounts = None if weights is None else column(weights).to_numpy(float)[counted]
    return labelled(np.bincount(cells, amounts, math.prod(shape)).reshape(shape), axes)


def _sides(margin: Any, axes: list[pd.Index]) -> list[int]:
    titles = [axis.name for axis in axes]
    return [titles.index(at) if isinstance(at, str) else int(at) - 1 for at in listed(margin)]


def proportions(x: Any, margin: Any = None) -> Any:
    """Shares of the total; with `margin` 1, of each row's, and with 2, of each column's."""
    cells, axes = cells_and_axes(x)
    others = tuple(set(range(cells.ndim)) - set(_sides(margin, axes)))
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = cells.astype(float) / cells.sum(others, keepdims=True)
    return labelled(shares, axes) if isinstance(x, Table) else shares


def margin_sums(x: Any, margin: Any = None) -> Any:
    """The total; with `margin` 1, each row's, and with 2, each column's."""
    cells, axes = cells_and_axes(x)
    if not (kept := _sides(margin, axes)):
        return cells.sum()
    sums = np.einsum(cells, list(range(cells.ndim)), kept).copy()
    return labelled(sums, [axes[at] for at in kept]) if isinstance(x, Table) else sums


def add_margins(x: Any, margin: Any = None, label: str = "Sum") -> Table:
    """The table with a last row and column of totals, or only those along `margin`."""
    cells, axes = cells_and_axes(x)
    for at in _sides(margin, axes) or range(cells.ndim):
        cells = np.concatenate([cells, cells.sum(at, keepdims=True)], at)
        given = [""] * len(axes[at]) if axes[at].dtype.kind == "i" else axes[at]
        axes[at] = pd.Index([*given, label], dtype="str", name=axes[at].name)
    return labelled(cells, axes)


def as_table(x: Any) -> Table:
    """A vector or a matrix as a table. Sides that have no names are lettered."""
    cells, axes = cells_and_axes(x)
    letters = np.array(list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    for at, axis in enumerate(axes):
        if axis.dtype.kind == "i":
            rounds, places = np.divmod(np.arange(len(axis)), len(letters))
            axis = pd.Index([f"{a}{n or ''}" for a, n in zip(letters[places], rounds, strict=True)])
        axes[at] = axis.rename(axis.name or "")
    return labelled(cells.copy(), axes)


def table_rows(x: Table, name: str = "Freq", strings_as_factors: bool = True) -> pd.DataFrame:
    """A table as a frame with a row for each cell."""
    cells, axes = cells_and_axes(x)
    titles = make_names([axis.name or f"Var{at + 1}" for at, axis in enumerate(axes)], True)
    levels = {t: a if is_text(a) else text_of(a) for t, a in zip(titles, axes, strict=True)}
    return expand_grid(levels, strings_as_factors).assign(**{name: cells.ravel(order="F")})


def flat_table(x: Table) -> pd.DataFrame:
    """A table with its last factor across and all the others down."""
    cells, axes = cells_and_axes(x)
    if len(axes) < 3:
        return pd.DataFrame(x).T if len(axes) == 1 else x.copy()
    rows = pd.MultiIndex.from_product(axes[:-1])
    return pd.DataFrame(cells.reshape(len(rows), len(axes[-1])), rows, axes[-1])


def table_part(x: pd.Series, *places: Any) -> Any:
    """``x[i, j, k]`` of a table of three or more ways. None takes all of a side."""
    cells, axes = cells_and_axes(x)
    if len(places) != len(axes):
        raise InputError(f"the table has {len(axes)} sides, not {len(places)}")
    for side, (index, axis) in enumerate(zip(places, axes, strict=True)):
        if index is not None:
            at = inside(index, len(axis), axis, "level")
            cells, axes[side] = cells.take(at, side), axis[at]
    kept = [axis for axis in axes if len(axis) != 1]
    return labelled(cells.squeeze(), kept) if kept else cells.item()
