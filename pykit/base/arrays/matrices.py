"""Making matrices, and summing along their sides. One with names is a DataFrame."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.joining import bind_rows
from pykit.base.frames.making import as_matrix, bind_columns
from pykit.base.parts.naming import with_dimnames
from pykit.base.values import (
    flat,
    floats,
    is_one,
    like,
    matrix_of,
    names_of,
    numbers,
    recycled,
    sides_of,
    text_index,
    vector_of,
)
from pykit.base.vectors.conversions import as_vector
from pykit.base.vectors.joining import joined, without_levels


def matrix(
    data: Any = np.nan,
    nrow: Any = None,
    ncol: Any = None,
    byrow: bool = False,
    dimnames: Any = None,
) -> Any:
    """A matrix filled by column, or by row, with `data` recycled."""
    values = flat(as_vector(flat(data)))
    if nrow is None:
        nrow = len(values) if ncol is None else math.ceil(len(values) / int(ncol))
    shape = int(nrow), math.ceil(len(values) / max(int(nrow), 1)) if ncol is None else int(ncol)
    values = recycled(values, shape[0] * shape[1])
    found = matrix_of(values, shape[::-1]).T if byrow else matrix_of(values, shape)
    return found if dimnames is None else with_dimnames(found, dimnames)


def array(data: Any = np.nan, dim: Any = None) -> Any:
    """An array of the shape `dim`, filled with its first index changing fastest."""
    shape = [len(flat(data))] if dim is None else floats(dim).astype(int).tolist()
    return matrix_of(recycled(flat(as_vector(flat(data))), math.prod(shape)), shape)


def t(x: Any) -> Any:
    """The transpose. A vector becomes a matrix of one row."""
    if isinstance(x, pd.DataFrame):
        return as_matrix(x).T
    if getattr(x, "ndim", 0) == 2:
        return x.T.copy()
    values = flat(as_vector(x))
    return matrix_of(values, (1, len(values)), None, names_of(x))


def _bound(values: Sequence[Any], names: Sequence[str], axis: int) -> Any:
    """Matrices and vectors side by side along `axis`."""
    given = [(name, x) for name, x in zip(names, values, strict=True) if x is not None]
    tables = [x for _, x in given if getattr(x, "ndim", 0) == 2]
    if len(sizes := {x.shape[1 - axis] for x in tables}) > 1:
        raise ValueError(f"the matrices differ in size: {' and '.join(map(str, sorted(sizes)))}")
    if not given:
        return None
    size = sizes.pop() if tables else max(len(flat(x)) for _, x in given)
    parts, along, across = [], [], [sides_of(x)[1 - axis] for x in tables]
    for name, x in given:
        if getattr(x, "ndim", 0) == 2:
            own = sides_of(x)[axis]
            along += [""] * x.shape[axis] if own is None else list(own)
            parts.append(flat(x if axis else np.asarray(x).T))
        elif len(flat(x)) or not size:
            along.append(name)
            parts.append(recycled(without_levels(flat(x)), size))
            across.append(names_of(x) if len(flat(x)) == size else None)
    side = next((own for own in across if own is not None), None)
    labels = text_index(along) if any(along) else None
    side = None if side is None else side.rename(None)
    found = matrix_of(joined(parts), (size, len(along)), side, labels)
    return found if axis else found.T


def _has_frame(values: Sequence[Any]) -> bool:
    """Only a data frame has columns of several types, or of pandas' own."""
    types = (set(x.dtypes) for x in values if isinstance(x, pd.DataFrame))
    return any(
        len(own) > 1 or any(isinstance(t, pd.CategoricalDtype) for t in own) for own in types
    )


def cbind(*values: Any, names: Sequence[str] = (), **named: Any) -> Any:
    """A matrix with these vectors and matrices as its columns. `names` are those of the vectors."""
    values, names = (*values, *named.values()), names or [*[""] * len(values), *named]
    if _has_frame(values):
        return bind_columns(
            *({n: x} if n and np.ndim(x) < 2 else x for n, x in zip(names, values, strict=True))
        )
    return _bound(values, names, 1)


def rbind(*values: Any, names: Sequence[str] = (), **named: Any) -> Any:
    """A matrix with these vectors and matrices as its rows. `names` are those of the vectors."""
    if _has_frame([*values, *named.values()]):
        return bind_rows(*values, **named)
    return _bound((*values, *named.values()), names or [*[""] * len(values), *named], 0)


def diag(x: Any = 1, nrow: Any = None, ncol: Any = None) -> Any:
    """A matrix's diagonal; or a matrix with this diagonal; or, of one number, that identity."""
    if getattr(x, "ndim", 0) == 2:
        (rows, columns), size = sides_of(x), min(x.shape)
        named = rows is not None and columns is not None and rows[:size].equals(columns[:size])
        return vector_of(np.diag(x).copy(), rows[:size].rename(None) if named else None)  # type: ignore[index]
    values, names = floats(x), names_of(x) if nrow is None else None
    if len(values) == 1 and nrow is None:
        return np.eye(int(values[0]))
    nrow = len(values) if nrow is None else int(nrow)
    found = np.zeros((nrow, nrow if ncol is None else int(ncol)))
    np.fill_diagonal(found, values)
    return found if names is None else pd.DataFrame(found, names, names)


def with_diag(x: Any, value: Any) -> Any:
    """A matrix with this diagonal."""
    found = floats(x).reshape(x.shape, order="F").copy()
    np.fill_diagonal(found, floats(value))
    return like(flat(found), x)


def drop(x: Any) -> Any:
    """A matrix of one row or one column as a vector."""
    if getattr(x, "ndim", 0) != 2 or 1 not in x.shape:
        return x if is_one(x) else x.copy()
    return flat(x)[0] if x.size == 1 else vector_of(flat(x).copy(), sides_of(x)[x.shape[0] == 1])


def _along(x: Any, axis: int, na_rm: bool, mean: bool) -> Any:
    if isinstance(x, pd.DataFrame) and len(set(x.dtypes)) > 1:
        values = np.column_stack([floats(column) for _, column in x.items()])
    else:
        values = numbers(x).reshape(x.shape, order="F")
    exact = np.longdouble if values.dtype.kind == "f" else None
    found = (np.nansum if na_rm else np.sum)(values, axis, exact)
    if mean:
        with np.errstate(invalid="ignore"):
            found = found / ((~np.isnan(values)).sum(axis) if na_rm else values.shape[axis])
    found = found.astype(float) if exact else found
    return vector_of(found, x.axes[1 - axis].rename(None) if isinstance(x, pd.DataFrame) else None)


def row_sums(x: Any, na_rm: bool = False) -> Any:
    """The sum of each row."""
    return _along(x, 1, na_rm, mean=False)


def col_sums(x: Any, na_rm: bool = False) -> Any:
    """The sum of each column."""
    return _along(x, 0, na_rm, mean=False)


def row_means(x: Any, na_rm: bool = False) -> Any:
    """The mean of each row."""
    return _along(x, 1, na_rm, mean=True)


def col_means(x: Any, na_rm: bool = False) -> Any:
    """The mean of each column."""
    return _along(x, 0, na_rm, mean=True)


def spread_along(stats: Any, x: Any, margin: int) -> np.ndarray:
    """A matrix shaped as `x` that holds one of `stats` for each row (1) or each column (2)."""
    return matrix(stats, len(x), x.shape[1], byrow=margin == 2)


def outer(x: Any, y: Any, function: Callable[[Any, Any], Any] = np.multiply) -> Any:
    """The matrix of `function` for each pair. It is called once, with two long vectors."""
    a, b = flat(x), flat(y)
    found = function(a[np.tile(np.arange(len(a)), len(b))], b[np.repeat(np.arange(len(b)), len(a))])
    if getattr(x, "ndim", 0) > 1 or getattr(y, "ndim", 0) > 1:
        return matrix_of(flat(found), (*np.shape(x), *np.shape(y)))
    return matrix_of(flat(found), (len(a), len(b)), names_of(x), names_of(y))


def combinations(x: Any, m: Any) -> list[np.ndarray]:
    """Each way to choose `m` of the elements, or of the numbers 1 to `x`."""
    values = np.arange(1, int(x) + 1) if is_one(x) else flat(as_vector(x))
    return [values[list(at)] for at in itertools.combinations(range(len(values)), int(m))]
