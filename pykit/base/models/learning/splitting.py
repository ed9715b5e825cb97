"""Rows for training, drawn within the classes of an outcome."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.base.models.formulas.variables import as_variable, is_labels, numbers
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

if TYPE_CHECKING:
    from pykit.core.random.stream import RandomStream


def sample_split(rng: RandomStream, y: Any, share: float = 2 / 3) -> np.ndarray:
    """caTools' ``sample.split``: a mask of that `share` of each class, or of all if most differ."""
    if not 0 < share < 1:
        raise InputError(f"the share must be between 0 and 1, got {share}")
    # R takes a frame's columns as its elements.
    y = pd.Series(y.columns if isinstance(y, pd.DataFrame) else y)
    chosen, classes = np.zeros(len(y), bool), y.nunique(dropna=False)
    if 2 * classes > len(y) or classes == 1:
        groups = [(np.arange(len(y)), int(share * len(y)))]
    else:
        codes = pd.factorize(y)[0]
        members = (np.flatnonzero(codes == code) for code in range(codes.max() + 1))
        groups = [(rows, round(share * len(rows))) for rows in members]
    for rows, size in groups:
        chosen[rows[np.argsort(rng.runif(len(rows)), kind="stable")[: max(size, 1)]]] = True
    return chosen


def data_partition(rng: RandomStream, y: Any, share: float = 0.5) -> np.ndarray:
    """caret's ``createDataPartition``: rows, from 1, of each class or each quarter of `y`."""
    values = as_variable(y)
    if len(values) < 2:
        raise InputError("a partition needs two or more rows")
    if isinstance(values, np.ndarray) and not is_labels(values):
        if np.isnan(values).any():
            raise InputError("an outcome of numbers must have no missing value")
        breaks = np.unique(np.quantile(values, np.linspace(0, 1, min(5, len(values)))))
        codes = np.searchsorted(breaks[1:], values)
    else:
        codes = np.nan_to_num(numbers(factor(values)), nan=len(values) + 1)
    chosen = []
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        chosen.append(
            rows if len(rows) == 1 else rows[rng.sample(len(rows), int(np.ceil(len(rows) * share)))]
        )
    return np.sort(np.concatenate(chosen)) + 1


@dataclass(frozen=True, repr=False, eq=False)
class Scaler(Estimated):
    """What is taken from each column of numbers, and what it is then divided by."""

    center: pd.Series
    scale: pd.Series

    def predict(self, data: pd.DataFrame) -> pd.DataFrame:
        scaled = data.copy()
        scaled[self.center.index] = (data[self.center.index] - self.center) / self.scale
        return scaled

    def estimates(self) -> dict[str, Any]:
        return {"center": Estimate(self.center, scale=self.scale), "scale": self.scale}

    def __repr__(self) -> str:
        return pd.DataFrame(vars(self)).to_string()


def scaler(data: pd.DataFrame, *, to_range: bool = False) -> Scaler:
    """caret's ``preProcess``: to mean 0 and deviation 1, or `to_range` 0 to 1."""
    columns = data.select_dtypes("number")
    if not to_range:
        return Scaler(columns.mean(), columns.std().fillna(1).replace(0, 1))
    columns = columns.loc[:, columns.max() > columns.min()]
    return Scaler(columns.min(), columns.max() - columns.min())
