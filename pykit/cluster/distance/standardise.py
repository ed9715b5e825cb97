"""Centring and scaling columns, as R's `scale` does."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance import sums_kernels
from pykit.cluster.distance.array_result import ArrayResult
from pykit.cluster.distance.metrics import matching_matrix, numeric_matrix, row_weights
from pykit.cluster.row_names import row_index
from pykit.core.arguments import floats, one_of, read_only
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity

# Fewer do not repay loading a kernel.
KERNEL_VALUES = 30_000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Standardised(ArrayResult):
    """Columns less `centre`, divided by `scale`. It serves wherever its array does.

    Attributes
    ----------
    values : (n, p) float
    centre, scale : (p,) float
        Zeros and ones where the step was left out.
    columns : tuple of str
    """

    centre: np.ndarray
    scale: np.ndarray
    columns: tuple[str, ...]

    def apply(self, X: Any) -> np.ndarray:
        """Put new rows on the same scale. A DataFrame's columns are matched by name."""
        return rescaled(matching_matrix(X, self.columns, missing=True), self.centre, self.scale)

    def headline(self) -> str:
        return (
            f"{len(self):,} rows of {len(self.columns)} standardised columns (engine {self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, columns=list(self.columns), copy=True)

    def summary(self) -> pd.DataFrame:
        return pd.DataFrame({"column": self.columns, "centre": self.centre, "scale": self.scale})

    def quantities(self) -> dict[str, Quantity]:
        return {name: Quantity(getattr(self, name)) for name in ("values", "centre", "scale")}


def _natively(
    values: np.ndarray, centre: Any, scale: Any, weights: np.ndarray | None, zero: bool
) -> dict[str, np.ndarray]:
    if centre is True:
        centre = column_means(values, weights)
        if zero:
            # A long sum of one value can miss it by a bit, which scaling would blow up.
            counted = values if weights is None else values[weights > 0]
            varies = np.fmin.reduce(counted[:100]) < np.fmax.reduce(counted[:100])
            for column in np.flatnonzero(~varies):
                lowest = np.fmin.reduce(counted[:, column])
                if lowest == np.fmax.reduce(counted[:, column]):
                    centre[column] = lowest
    elif centre is False:
        centre = np.zeros(values.shape[1])
    if scale is True:
        scale = column_scales(values, centre, weights)
        if zero:
            scale[scale == 0] = 1
    elif scale is False:
        scale = np.ones(values.shape[1])
    return {"values": rescaled(values, centre, scale), "centre": centre, "scale": scale}


def _in_r(
    values: np.ndarray, centre: Any, scale: Any, weights: np.ndarray | None, zero: bool
) -> dict[str, np.ndarray]:
    return RScript("cluster/distance").call(
        "scale_columns", x=values, centre=centre, scale=scale, weights=weights, zero=zero
    )


STANDARDISE = Method("standardise", native_engine(_natively), r_engine(_in_r))


@STANDARDISE
def standardise(
    X: Any,
    *,
    centre: Any = True,
    scale: Any = True,
    weights: Any = None,
    constant: str = "zero",
    engine: str = "auto",
) -> Standardised:
    """Give each column a mean of 0 and a standard deviation of 1, as R's `scale` does.

    Parameters
    ----------
    X : (n, p) array or DataFrame
        Missing values are skipped and stay missing.
    centre : bool or (p,) array
        Subtract the column means, nothing, or these values.
    scale : bool or (p,) array
        Then divide by sqrt(sum(x²) / (n - 1)), by nothing, or by these values.
    weights : (n,) array, optional
        A row counts this many times in the means and the scales.
    constant : {"zero", "nan"}
        What becomes of a column with no spread. R gives NaN.
    engine : {"auto", "native", "r"}

    Returns
    -------
    Standardised
        Accepted wherever `X` is. The cost is O(np).

    Notes
    -----
    With weights of total W, the scale is √(Σw(x − mean)² / max(1, W − 1)). The result's `apply`
    puts new rows on the same scale.

    References
    ----------
    Becker, Chambers and Wilks (1988), The New S Language.

    Examples
    --------
    >>> import pykit as pk
    >>> Z = pk.standardise([[1, 10], [2, 30], [3, 50]])
    >>> Z[:, 0], Z.scale
    (array([-1.,  0.,  1.]), array([ 1., 20.]))
    """
    values, columns = numeric_matrix(X, missing=True)
    weights = row_weights(weights, len(values))
    centre = _flag_or_vector("centre", centre, columns)
    scale = _flag_or_vector("scale", scale, columns)
    if not isinstance(scale, bool) and not scale.all():
        raise InputError(f"scale must not hold 0, got {scale}")
    zero = one_of("constant", constant, ("zero", "nan")) == "zero"
    found, ran = STANDARDISE.run(engine, values, centre, scale, weights, zero)
    return Standardised(
        **ran.record(
            centre=np.asarray(centre).tolist(),
            scale=np.asarray(scale).tolist(),
            weighted=weights is not None,
            constant=constant,
        ),
        **found,
        columns=columns,
        index=row_index(X),
    )


def column_sums(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, Any]:
    """Each column's sum and count without its missing values, added as R adds them.

    R's extended precision matters: the last bit of a scale decides ties between rows.
    """
    terms = values if weights is None else values * weights[:, None]
    sums, counts = _in_order(terms), len(values) if weights is None else weights.sum()
    if np.isnan(sums).any() and (missing := np.isnan(values)).any():
        sums = _in_order(np.where(missing, 0.0, terms))
        counts = (~missing).sum(axis=0) if weights is None else weights @ ~missing
    return sums, counts


def _in_order(terms: np.ndarray) -> np.ndarray:
    if sums_kernels.AVAILABLE and terms.size >= KERNEL_VALUES:
        halves = np.zeros((terms.shape[1], 2))
        sums_kernels.add_columns(read_only(np.ascontiguousarray(terms)), halves)
        if not np.isinf(halves).any():
            return halves.sum(axis=1, dtype=np.longdouble)
    if terms.shape[1] == 1 and len(terms):  # NumPy would add one column in pairs, not in order
        return np.cumsum(terms, axis=0, dtype=np.longdouble)[-1]
    return terms.sum(axis=0, dtype=np.longdouble)


def column_means(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    sums, counts = column_sums(values, weights)
    with np.errstate(invalid="ignore"):
        return (sums / counts).astype(np.float64)


def column_scales(
    values: np.ndarray, centre: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    steps = values - centre
    sums, counts = column_sums(np.square(steps, out=steps), weights)
    return np.sqrt(sums.astype(np.float64) / np.maximum(1, counts - 1))


def mean_deviations(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres and scales of the cluster package's ``stand``. A constant column's scale is 1."""
    centres = np.nan_to_num(column_means(values))
    deviations = column_means(np.abs(values - centres))
    return centres, np.where(deviations > 0, deviations, 1.0)


def _flag_or_vector(name: str, value: Any, columns: tuple[str, ...]) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, pd.Series) and sorted(map(str, value.index)) == sorted(set(columns)):
        value = value.rename(str)[list(columns)]
    vector = floats(name, value).copy()
    if len(vector) != len(columns):
        raise InputError(f"{name} must be True, False or {len(columns)} numbers, got {len(vector)}")
    return vector


def rescaled(values: np.ndarray, centre: np.ndarray, scale: np.ndarray | float) -> np.ndarray:
    steps = values - centre
    with np.errstate(invalid="ignore", divide="ignore"):
        steps /= scale
    return steps
