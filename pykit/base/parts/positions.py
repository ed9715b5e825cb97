"""What an R index means: positions from 1, negative ones to leave out, logicals or names."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import NUMBER_TYPES, flat, floats, has_any, is_bare, recycled, sort_of
from pykit.base.vectors.ordering import match


def positions(index: Any, size: int, names: pd.Index | None = None) -> np.ndarray:
    """Positions from 0, some perhaps beyond `size`; -1 for NA and for a name that is not there."""
    if index is ...:
        return np.arange(size)
    wanted = flat(index)
    if not len(wanted):
        return np.zeros(0, int)
    if is_bare(wanted, "b") and len(wanted) >= size:
        return wanted.nonzero()[0]
    if isinstance(index, str) and names is not None and (one := place_of(index, names)) is not None:
        return np.array([one])
    match sort_of(wanted):
        case "factor":
            return wanted.codes.astype(int)
        case "text":
            return np.where(pd.isna(wanted), 0, match(wanted, names, 0)) - 1
        case "logical":
            mask = recycled(floats(wanted), max(size, len(wanted)))
            at = np.flatnonzero(mask)
            return np.where(np.isnan(mask[at]), -1, at)
    if wanted.dtype.kind == "f":
        wanted = np.trunc(wanted)
    elif not has_any(wanted <= 0):
        return wanted.astype(int, copy=False) - 1
    if not has_any(wanted < 0):
        wanted = wanted[wanted != 0]
        return (np.nan_to_num(wanted) if wanted.dtype.kind == "f" else wanted).astype(int) - 1
    if has_any(~(wanted <= 0)):
        raise IndexError("negative positions cannot be mixed with positive or missing ones")
    kept = np.ones(size + 1, bool)
    kept[-wanted[wanted >= -size].astype(int)] = False
    return kept[1:].nonzero()[0]


def place_of(index: Any, axis: pd.Index) -> int | None:
    """The position from 0 of one number or name; None unless it is on the axis, and only once."""
    if type(index) in NUMBER_TYPES:
        return int(index) - 1 if 1 <= index <= len(axis) else None
    if isinstance(index, str) and axis.dtype == "str" and index in axis:
        return at if isinstance(at := axis.get_loc(index), int) else None
    return None


def one_cell(frame: pd.DataFrame, indices: tuple[Any, ...]) -> tuple[int, int] | None:
    """The row and the column from 0, if these indices are those of one cell that is there."""
    if len(indices) != 2:
        return None
    row, column = place_of(indices[0], frame.index), place_of(indices[1], frame.columns)
    return None if row is None or column is None else (row, column)


def inside(index: Any, size: int, names: pd.Index | None, what: str) -> np.ndarray:
    """As `positions`, where all that is asked for must be there. An NA still gives -1."""
    at = positions(index, size, names)
    if index is ...:
        return at
    if has_any(at < 0) and sort_of(wanted := flat(index)) == "text":
        raise KeyError(f"there is no {what} {wanted[at < 0][0]!r}")
    if has_any(at >= size):
        raise IndexError(f"there is no {what} {at.max() + 1}, only {size}")
    return at


def growing(index: Any, size: int, names: pd.Index | None) -> tuple[np.ndarray, int, Any]:
    """The positions that an assignment fills, and the size and the names after it."""
    if names is not None and (place := place_of(index, names)) is not None:
        return np.array([place]), size, names
    if index is not ... and sort_of(wanted := flat(index)) == "text":
        new = pd.unique(wanted[match(wanted, names, 0) == 0])
        names = pd.Index([*([""] * size if names is None else names), *new], dtype="str")
        return match(wanted, names, 0) - 1, len(names), names
    at = positions(index, size, names)
    reach = len(flat(index)) if index is not ... and sort_of(flat(index)) == "logical" else 0
    grown = max(size, reach, at.max(initial=-1) + 1)
    if names is not None and grown > size:
        names = names.append(pd.Index([""] * (grown - size)))
    return at, grown, names


def cell_positions(x: Any, index: Any) -> Any:
    """`index`, or the positions from 1 that it means if it is a matrix of rows and columns."""
    is_pairs = getattr(index, "ndim", 0) == 2 == getattr(x, "ndim", 0) and index.shape[1] == 2
    if not is_pairs or sort_of(flat(index)) != "number":
        return index
    rows, columns = floats(index).reshape(2, -1)
    return rows + (columns - 1) * len(x)


def position(index: Any) -> Any:
    """NumPy's index for one position from 1. As in R, position 0 takes and replaces nothing."""
    if index >= 1:
        return int(index) - 1
    if index > -1:
        return slice(0)
    raise IndexError(f"a position must be 0 or more here, and this is {index}")
