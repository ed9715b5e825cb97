"""A table of any number of ways as an array with an index for each side, and back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

Table: TypeAlias = pd.Series | pd.DataFrame


def labelled(cells: np.ndarray, axes: Sequence[pd.Index]) -> Table:
    if len(axes) == 2:
        return pd.DataFrame(cells, *axes)
    return pd.Series(cells.ravel(), axes[0] if len(axes) == 1 else pd.MultiIndex.from_product(axes))


def cells_and_axes(x: Any) -> tuple[np.ndarray, list[pd.Index]]:
    if not isinstance(x, Table):
        return np.atleast_1d(x), [pd.RangeIndex(size) for size in np.atleast_1d(x).shape]
    axes = x.axes
    if isinstance(x.index, pd.MultiIndex):
        axes = [x.index.unique(level) for level in range(x.index.nlevels)]
    return x.to_numpy().reshape([len(axis) for axis in axes]), axes
