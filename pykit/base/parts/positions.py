"""What an R index means: positions from 1, negative ones to leave out, logicals or names."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import flat, floats, recycled, sort_of
from pykit.base.vectors.ordering import match


def positions(index: Any, size: int, names: pd.Index | None = None) -> np.ndarray:
    """Positions from 0, some perhaps beyond `size`; -1 for NA and for a name that is not there."""
    if index is ...:
        return np.arange(size)
    wanted = flat(index)
    if not len(wanted):
        return np.zeros(0, int)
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
    if not (wanted < 0).any():
        wanted = wanted[wanted != 0]
        return (np.nan_to_num(wanted) if wanted.dtype.kind == "f" else wanted).astype(int) - 1
    if not (wanted <= 0).all():
        raise IndexError("negative positions cannot be mixed with positive or missing ones")
    return np.delete(np.arange(size), -wanted[(wanted < 0) & (wanted >= -size)].astype(int) - 1)


def inside(index: Any, size: int, names: pd.Index | None, what: str) -> np.ndarray:
    """As `positions`, where all that is asked for must be there. An NA still gives -1."""
    at = positions(index, size, names)
    if index is not ... and sort_of(wanted := flat(index)) == "text" and (at < 0).any():
        raise KeyError(f"there is no {what} {wanted[at < 0][0]!r}")
    if (at >= size).any():
        raise IndexError(f"there is no {what} {at.max() + 1}, only {size}")
    return at


def growing(index: Any, size: int, names: pd.Index | None) -> tuple[np.ndarray, int, Any]:
    """The positions that an assignment fills, and the size and the names after it."""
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
    is_pairs = getattr(x, "ndim", 0) == getattr(index, "ndim", 0) == 2 and index.shape[1] == 2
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
