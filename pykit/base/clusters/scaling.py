"""Centred and scaled matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.arrays.matrices import col_means, col_sums
from pykit.base.values import float_matrix, floats, names_of

CENTRES, SCALES = "scaled:center", "scaled:scale"


def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """A matrix of the columns less `center` and divided by `scale`, by default as z-scores.

    Missing values are skipped, and a constant column becomes NaN. A DataFrame remembers what was
    applied, for `scaling_of`.
    """
    values = np.ascontiguousarray(float_matrix(x))
    applied = {CENTRES: _given("center", center, values)}
    if center is True:
        applied[CENTRES] = col_means(values, na_rm=True)
    values = values - (0.0 if applied[CENTRES] is None else applied[CENTRES])
    applied[SCALES] = _given("scale", scale, values)
    if scale is True:
        counts = np.maximum(np.sum(~np.isnan(values), axis=0) - 1, 1)
        applied[SCALES] = np.sqrt(col_sums(values**2, na_rm=True) / counts)
    with np.errstate(invalid="ignore", divide="ignore"):
        values /= 1.0 if applied[SCALES] is None else applied[SCALES]
    if not isinstance(x, pd.DataFrame) and names_of(x) is None:
        return values
    scaled = pd.DataFrame(values, x.index, getattr(x, "columns", None) if x.ndim == 2 else None)
    # Tuples, because pandas compares the `attrs` of the frames that it joins.
    scaled.attrs = {key: tuple(by.tolist()) for key, by in applied.items() if by is not None}
    return scaled


def _given(name: str, by: Any, values: np.ndarray) -> Any:
    if isinstance(by, bool | np.bool_):
        return None
    if len(numbers := floats(by)) != values.shape[1]:
        raise ValueError(f"{name} must have a value for each of the {values.shape[1]} column(s)")
    return numbers


def scaling_of(scaled: pd.DataFrame, which: str) -> Any:
    """The "scaled:center" or "scaled:scale" that `scale` applied to each column."""
    values = np.array(scaled.attrs[which])
    if scaled.columns.dtype.kind != "i":
        return pd.Series(values, scaled.columns)
    return values if len(values) > 1 else values.item()
