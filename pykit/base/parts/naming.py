"""The names of elements, rows and columns, and the sizes of tables."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit import base
from pykit.base.frames.columns import make_unique
from pykit.base.values import elements, flat, names_of, picked, sides_of, vector_of
from pykit.base.vectors.joining import list_of


def _texts(names: pd.Index | None) -> np.ndarray | None:
    return None if names is None else np.array(names, object)


def as_names(value: Any, size: int, *, padded: bool = False) -> pd.Index | None:
    """An index of `size` names. With `padded`, the last may be left out and are then NA."""
    if value is None:
        return None
    names = flat(base.as_text(flat(value)))
    if len(names) > size or (len(names) < size and not padded):
        raise ValueError(f"there are {len(names)} names, where {size} are needed")
    return pd.Index(picked(names.astype(object), np.arange(size)), dtype="str")


def names(x: Any) -> np.ndarray | None:
    """The names of a vector's elements, a list's parts or a frame's columns, or None."""
    return colnames(x) if isinstance(x, pd.DataFrame) else _texts(names_of(x))


def colnames(x: Any) -> np.ndarray | None:
    """The names of the columns; None if they have none."""
    return _texts(sides_of(x)[1])


def rownames(x: Any) -> np.ndarray | None:
    """A data frame's row names, which are its rows' numbers from 1 unless it was given others."""
    if not isinstance(x, pd.DataFrame) or sides_of(x)[0] is not None:
        return _texts(sides_of(x)[0])
    return make_unique(np.array(["NA" if row < 0 else str(row + 1) for row in x.index], object))


def dimnames(x: Any) -> Any:
    """A matrix's row names and column names, each None if it has none."""
    if isinstance(x, pd.Series):  # a table of one way, or of more than two
        axes = [x.index.unique(at) for at in range(x.index.nlevels)]
        return list_of(list(map(_texts, axes)), [axis.name or "" for axis in axes])
    if not isinstance(x, pd.DataFrame):
        return None
    return list_of(list(map(_texts, sides_of(x))), [axis.name or "" for axis in x.axes])


def with_names(x: Any, value: Any) -> Any:
    """`x` with these names, or with none."""
    if isinstance(x, pd.DataFrame):
        return _with_side(x, as_names(value, x.shape[1], padded=True), 1)
    if isinstance(x, list | dict):
        return list_of(elements(x), as_names(value, len(x)))
    return vector_of(flat(x).copy(), as_names(value, len(flat(x)), padded=True))


def _with_side(x: Any, names: pd.Index | None, axis: int) -> Any:
    frame = pd.DataFrame(x)
    side = (
        pd.RangeIndex(frame.shape[axis]) if names is None else names.rename(frame.axes[axis].name)
    )
    frame = frame.set_axis(side, axis=axis)
    return frame.to_numpy(copy=True) if all(s is None for s in sides_of(frame)) else frame


def with_colnames(x: Any, value: Any) -> Any:
    """A matrix or a frame with these column names, or with none."""
    return _with_side(x, as_names(value, x.shape[1]), 1)


def with_rownames(x: Any, value: Any) -> Any:
    """A matrix or a frame with these row names, or with none."""
    return _with_side(x, as_names(value, len(x)), 0)


def with_dimnames(x: Any, value: Any) -> Any:
    """A matrix with these two sets of names. A dict also gives each side a title."""
    if np.ndim(x) > 2:
        sides = [as_names(side, size) for side, size in zip(elements(value), x.shape, strict=True)]
        titles = list(value) if isinstance(value, dict) else None
        return pd.Series(x.ravel(), pd.MultiIndex.from_product(sides, names=titles))
    rows, columns = [*elements(value), None, None][:2]
    named = with_colnames(with_rownames(x, rows), columns)
    if isinstance(value, dict) and isinstance(named, pd.DataFrame):
        for axis, title in zip(named.axes, value, strict=False):
            axis.name = None if axis.dtype.kind == "i" else title
    return named


def dim(x: Any) -> np.ndarray | None:
    """The numbers of rows and columns; None for a vector or a list."""
    return np.array(x.shape) if getattr(x, "ndim", 0) > 1 else None


def nrow(x: Any) -> int | None:
    """The number of rows; None for a vector or a list."""
    return x.shape[0] if getattr(x, "ndim", 0) > 1 else None


def ncol(x: Any) -> int | None:
    """The number of columns; None for a vector or a list."""
    return x.shape[1] if getattr(x, "ndim", 0) > 1 else None
