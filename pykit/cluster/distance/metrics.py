"""How every clustering method reads X and a metric, for the kernels and for R.

``space = prepare(X, metric)`` validates. Kernels take ``space.rows`` and call
`metrics_kernels.distances_to`; R takes ``space.for_r()`` and calls ``as_dissimilarity`` of
``r_scripts/cluster/distance.R``.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.distance import metrics_kernels as kernels
from pykit.cluster.distance.metrics_kernels import ASYMMETRIC, INTERVAL, NOMINAL, Rows
from pykit.cluster.duplicates import Distinct, distinct_rows
from pykit.core.arguments import case_weights, floats, one_of, read_only
from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.resources import require_memory
from pykit.core.threads import run_split

METRICS = ("euclidean", "manhattan", "gower", "precomputed")  # in the order of the kernels' codes
# All the distances among this many rows take 3.6 GB.
MAX_CONDENSED_ROWS = 30_000
# Beyond this, a sum of squared differences could overflow.
LARGEST_VALUE = 1e120
_LARGEST_WEIGHT = 1e30

_KINDS = np.array(["interval", "nominal", "asymmetric"])
_PAIRS_A_THREAD = 50_000


class Condensed:
    """Marks a result that is a condensed vector of distances, whatever metric is named."""


@dataclass(frozen=True, eq=False)
class Space:
    """Validated rows and the metric between them.

    Attributes
    ----------
    metric : str
        One of `METRICS`.
    values : (n, p) float
        The data, with categories as codes and NaN where missing; p is 0 if precomputed. It may
        share memory with the caller's array.
    names : tuple of str
        The columns' names.
    rows : Rows
        What the kernels take.
    """

    metric: str
    values: np.ndarray
    names: tuple[str, ...]
    rows: Rows

    def __len__(self) -> int:
        return len(self.values)

    @property
    def plain(self) -> bool:
        """Whether this is Euclidean or Manhattan distance with nothing missing."""
        return self.metric in ("euclidean", "manhattan") and not self.rows.gaps.any()

    def take(self, index: np.ndarray) -> Space:
        """These rows in this order, at the same distances from each other as before."""
        columns = read_only(self.rows.columns.take(index, axis=1))
        rows = self.rows._replace(columns=columns, source=read_only(self.rows.source[index]))
        return replace(self, values=read_only(self.values[index]), rows=rows)

    def distinct(self) -> Distinct:
        """The distinct rows. With precomputed distances, every row counts as distinct."""
        precomputed = self.metric == "precomputed"
        return distinct_rows(self.rows.source[:, None] if precomputed else self.values)

    def condensed(self, way_out: str = "use fewer rows") -> np.ndarray:
        """A new, writable vector of all n(n - 1)/2 distances, in the order of R's `dist`."""
        size = len(self)
        check_condensed_size(size, way_out)
        require_memory(4 * size * size, f"all the distances among {size:,} rows", way_out)
        out = np.empty(size * (size - 1) // 2)
        grain = _PAIRS_A_THREAD // size + 1
        run_split(kernels.fill_condensed, size, self.rows, out, grain=grain, chunks_a_thread=16)
        return out

    def settings(self) -> dict[str, Any]:
        """What a result records about the metric."""
        weights = self.rows.weights.tolist() if self.metric == "gower" else None
        return {"metric": self.metric, "column_weights": weights}

    def for_r(self) -> dict[str, Any]:
        """The argument of R's ``as_dissimilarity``. Call it on the whole space, not a `take`."""
        if self.metric == "precomputed":
            return {"metric": self.metric, "condensed": self.rows.condensed, "size": len(self)}
        return {
            "metric": self.metric,
            "values": self.values,
            "kinds": _KINDS[self.rows.kinds],
            "weights": self.rows.weights,
        }


def prepare(
    X: Any,
    metric: str = "euclidean",
    *,
    column_weights: Any = None,
    ranges: list[tuple[float, float]] | None = None,
    undefined: bool = False,
) -> Space:
    """Validate `X` under `metric`.

    `X` is an (n, p) array, a vector (one column), a DataFrame or a `Standardised`. It is a
    dissimilarity if it is a `Distance`, or if `metric` is "precomputed" (a condensed vector or
    a square matrix). `column_weights` are Gower's: one for each column, or a mapping from some
    columns' names. `ranges` fixes the (low, high) of each of Gower's columns, for the kernels
    only. Two rows with no column to compare are refused unless `undefined`.
    """
    one_of("metric", metric, METRICS)
    if isinstance(X, Condensed):
        metric = "precomputed"
    if column_weights is not None and metric != "gower":
        raise InputError(f"column_weights need {option('metric', 'gower')}, got {metric}")
    names: tuple[str, ...]
    condensed = np.empty(0)
    if metric == "precomputed":
        condensed, size = _condensed(X)
        values, names, kinds = np.empty((size, 0)), (), np.empty(0, np.int64)
    elif metric == "gower":
        values, names, kinds = _mixed(X)
    else:
        values, names = numeric_matrix(
            X, missing=True, hint=f"; {option('metric', 'gower')} takes mixed types"
        )
        kinds = np.full(len(names), INTERVAL)
    columns = np.array(values.T, order="C")
    if metric == "gower":
        _to_unit_range(columns, kinds, ranges)
    rows = Rows(
        metric=METRICS.index(metric),
        columns=read_only(columns),
        kinds=read_only(kinds),
        weights=read_only(_column_weights(column_weights, names)),
        gaps=read_only(np.isnan(columns).any(axis=1) | (kinds == ASYMMETRIC)),
        condensed=read_only(condensed),
        source=read_only(np.arange(len(values))),
        source_size=len(values),
    )
    space = Space(metric, read_only(values), names, rows)
    if not undefined and metric != "precomputed":
        _check_comparable(space)
    return space


def numeric_matrix(
    X: Any, *, name: str = "X", missing: bool = False, hint: str = ""
) -> tuple[np.ndarray, tuple[str, ...]]:
    """`X` as a read-only (n, p) float array with n and p above 0, and its columns' names."""
    if isinstance(X, Condensed):
        raise InputError(f"{name} must hold the rows themselves here, got their distances")
    if isinstance(X, pd.Series):
        X = X.to_frame()
    if isinstance(X, pd.DataFrame):
        for column, dtype in X.dtypes.items():
            if dtype.kind not in "biufO" or isinstance(dtype, pd.CategoricalDtype | pd.StringDtype):
                raise InputError(f"{name} must be numeric, but column {column!r} is {dtype}{hint}")
    values = floats(name, X, ndim=None, missing=missing)
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or not values.size:
        raise InputError(f"{name} must have rows and columns, got shape {values.shape}")
    largest = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    if largest > LARGEST_VALUE:
        raise InputError(f"{name} must lie within ±{LARGEST_VALUE:g}, got {largest:g}; rescale it")
    return values, tuple(map(str, getattr(X, "columns", range(values.shape[1]))))


def matching_matrix(
    X: Any, columns: tuple[str, ...], *, name: str = "X", missing: bool = False
) -> np.ndarray:
    """`numeric_matrix` for new rows with earlier rows' `columns`, by name if both have any."""
    numbered = tuple(map(str, range(len(columns))))
    names = tuple(map(str, getattr(X, "columns", numbered)))
    if columns not in (names, numbered) and names != tuple(map(str, range(len(names)))):
        if absent := [column for column in columns if column not in names]:
            raise InputError(f"{name} lacks the column {absent[0]!r}; it has {', '.join(names)}")
        positions = [names.index(column) for column in columns]
        X = X.iloc[:, positions] if isinstance(X, pd.DataFrame) else np.asarray(X)[:, positions]
    values, _ = numeric_matrix(X, name=name, missing=missing)
    if values.shape[1] != len(columns):
        raise InputError(f"{name} must have {len(columns)} column(s), got shape {np.shape(X)}")
    return values


def row_weights(weights: Any, rows: int) -> np.ndarray | None:
    """Case weights, of which some must be above 0."""
    array = case_weights(weights, rows)
    if array is not None and not 1 / _LARGEST_WEIGHT <= array.max() <= _LARGEST_WEIGHT:
        raise InputError(
            f"weights must have a largest value from {1 / _LARGEST_WEIGHT:g} to "
            f"{_LARGEST_WEIGHT:g}, got {array.max():g}"
        )
    return array


def why_not_repeats(weights: np.ndarray, limit: int = 10_000_000) -> str | None:
    """Why R, which has no case weights, cannot be given these as repeated rows, if it cannot."""
    if (weights != np.round(weights)).any():
        return "R takes weights only as repeated rows, so they must be whole numbers"
    return f"R would need over {limit:,} rows" if weights.sum() > limit else None


def check_condensed_size(size: int, way_out: str) -> None:
    """Refuse to hold all the distances among `size` rows if they are too many."""
    if size > MAX_CONDENSED_ROWS:
        raise InputError(
            f"all the distances among {size:,} rows would take {size * size * 4e-9:,.1f} GB, and "
            f"the limit is {MAX_CONDENSED_ROWS:,} rows; {way_out}"
        )


def is_triangle(square: np.ndarray) -> bool:
    """Whether only one side of the diagonal is filled in, as when distances are printed."""
    return any(
        not any(row[number:].any() for number, row in enumerate(side))
        for side in (square, square.T)
    )


def _condensed(X: Any) -> tuple[np.ndarray, int]:
    values = floats("X (the distances)", X, ndim=None)
    if values.ndim == 2 and values.shape[0] == values.shape[1] and values.size:
        from scipy.spatial.distance import squareform

        require_memory(1.5 * values.nbytes, "checking the matrix", "give its condensed vector")
        values = values + values.T if is_triangle(values) else values
        rounding = 1e-9 * values.max()
        if np.abs(values.diagonal()).max() > rounding or (values - values.T).max() > rounding:
            raise InputError("X must be symmetric with a zero diagonal to be a distance matrix")
        values = squareform(values.T, checks=False)  # the lower triangle, as in R's as.dist
    size = (1 + math.isqrt(1 + 8 * values.size)) // 2
    if values.ndim != 1 or size * (size - 1) // 2 != values.size:
        raise InputError(
            "X must be a square matrix or a condensed vector of n(n - 1)/2 distances, "
            f"got shape {values.shape}"
        )
    if values.min(initial=0) < 0:
        raise InputError(f"X must hold no negative distance, got {values.min():g}")
    return values, size


def _mixed(X: Any) -> tuple[np.ndarray, tuple[str, ...], np.ndarray]:
    if isinstance(X, pd.Series):
        X = X.to_frame()
    if not isinstance(X, pd.DataFrame):
        values, names = numeric_matrix(X, missing=True, hint="; pass mixed types in a DataFrame")
        return values, names, np.full(len(names), INTERVAL)
    coded, kinds = np.empty(X.shape), np.empty(X.shape[1], np.int64)
    for position, (_, column) in enumerate(X.items()):
        coded[:, position], kinds[position] = _coded(column)
    return numeric_matrix(coded, missing=True)[0], tuple(map(str, X.columns)), kinds


def _coded(column: pd.Series) -> tuple[np.ndarray, int]:
    if column.dtype == object:
        column = column.convert_dtypes()
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, kind = column.cat.codes.to_numpy(), INTERVAL if column.cat.ordered else NOMINAL
    elif column.dtype.kind in "biuf":
        kind = ASYMMETRIC if column.dtype.kind == "b" else INTERVAL
        return column.to_numpy(np.float64, na_value=np.nan), kind
    elif column.dtype.kind in "mM":
        return (column - column.min()).dt.total_seconds().to_numpy(), INTERVAL
    else:
        codes, kind = pd.factorize(column)[0], NOMINAL
    return np.where(codes < 0, np.nan, codes), kind


def _to_unit_range(columns: np.ndarray, kinds: np.ndarray, ranges: list[Any] | None) -> None:
    # daisy also reads a logical column with one value as all false, so that it never counts.
    for position in np.flatnonzero(kinds != NOMINAL):
        column = columns[position]
        low, high = ranges[position] if ranges else (np.fmin.reduce(column), np.fmax.reduce(column))
        column -= low
        column /= (high - low) or 1.0


def _column_weights(weights: Any, names: tuple[str, ...]) -> np.ndarray:
    if weights is None:
        return np.ones(len(names))
    if isinstance(weights, pd.Series) and not isinstance(weights.index, pd.RangeIndex):
        weights = weights.to_dict()
    if isinstance(weights, Mapping):
        named = {str(key): value for key, value in weights.items()}
        if unknown := [key for key in named if key not in names]:
            raise InputError(f"column_weights names {unknown[0]!r}; X has {', '.join(names)}")
        weights = [named.pop(name, 1.0) for name in names]
    array = floats("column_weights", weights).copy()
    if len(array) != len(names) or array.min() < 0 or not array.any():
        raise InputError(
            f"column_weights must be {len(names)} numbers of 0 or more, not all 0; got {array}"
        )
    return array


def _check_comparable(space: Space) -> None:
    rows = space.rows
    if (~rows.gaps & (rows.weights > 0)).any():
        return
    # Whether two rows can be compared depends only on their patterns of gaps.
    states = rows.columns.T * (rows.kinds == ASYMMETRIC)
    patterns = distinct_rows(states)
    examples = np.union1d(patterns.first, patterns.last)
    chosen, out = space.take(examples).rows, np.empty(len(examples))
    # Two rows that each answer over half of the columns must share one.
    answered = ~np.isnan(states[examples]) & (rows.kinds != ASYMMETRIC) & (rows.weights > 0)
    usable = ((rows.kinds != ASYMMETRIC) & (rows.weights > 0)).sum()
    for position in np.flatnonzero(2 * answered.sum(axis=1) <= usable):
        kernels.distances_to(chosen, int(position), 0, len(examples), out)
        if np.isnan(out).any():
            way_out = "drop one, or fill in its missing values"
            if (rows.kinds == ASYMMETRIC).any():
                way_out += ", or make the boolean columns categorical so that two falses match"
            raise InputError(
                f"rows {examples[position]} and {examples[np.isnan(out).argmax()]} of X have no "
                f"column on which to compare them; {way_out}"
            )
