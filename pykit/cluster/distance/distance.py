"""All the distances between rows, as R's `dist` and `daisy` give them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.array_result import ArrayResult
from pykit.cluster.distance.column_types import retyped
from pykit.cluster.distance.metrics import METRICS, Condensed, Space, check_condensed_size, prepare
from pykit.cluster.distance.pairwise_kernels import fill_pairs
from pykit.cluster.distance.standardise import mean_deviations
from pykit.cluster.row_names import row_index
from pykit.core.arguments import one_of, positive
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.resources import require_memory
from pykit.core.result import Quantity
from pykit.core.threads import run_split

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The metrics that other methods take only by way of a `Distance`, in the order of their codes.
_OWN_METRICS = ("maximum", "canberra", "binary", "minkowski")
_ROWS_A_THREAD = 200
_WAY_OUT = "pass the rows and the metric to kmedoids, dbscan or silhouette, which need no matrix"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Distance(ArrayResult, Condensed):
    """The distances between all pairs of rows. It serves wherever its vector does.

    Attributes
    ----------
    values : (n(n - 1)/2,) float
        Pairs (0, 1), (0, 2), ... (1, 2), ...: the order of R's `dist` and SciPy's `pdist`.
        NaN for two rows with no column in common.
    rows : int
        n, which R calls the Size.
    """

    rows: int

    def square(self) -> np.ndarray:
        """The symmetric (n, n) matrix."""
        from scipy.spatial.distance import squareform

        require_memory(16 * len(self), "the square matrix", "use the condensed `values`")
        return squareform(self.values)

    def headline(self) -> str:
        metric = self.settings["metric"].capitalize()
        line = f"{metric} distances between {self.rows:,} rows (engine {self.engine})"
        if not len(self):
            return line
        low, high = np.fmin.reduce(self.values), np.fmax.reduce(self.values)
        undefined = np.count_nonzero(np.isnan(self.values))
        gaps = f", of which {undefined:,} have no column in common" if undefined else ""
        return f"{line}\n{len(self):,} pairs{gaps}; from {low:.6g} to {high:.6g}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair."""
        require_memory(40 * len(self), "a row for each pair", "use the condensed `values`")
        first, second = np.triu_indices(self.rows, 1)
        return pd.DataFrame({"first": first, "second": second, "distance": self.values})

    def summary(self) -> None:
        return None

    def quantities(self) -> dict[str, Quantity]:
        return {"values": Quantity(self.values)}

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """The square matrix in colour, with alike rows together; of at most 1,000 rows."""
        from pykit.cluster.distance.figures import heat_map

        title = f"{self.settings['metric'].capitalize()} distances"
        return heat_map(prepare(self), self.index, title, ax)


def _natively(space: Space, metric: str, power: float, stand: bool) -> np.ndarray:
    if metric in _OWN_METRICS:
        size = len(space)
        out = np.empty(size * (size - 1) // 2)
        job = (space.rows.columns, _OWN_METRICS.index(metric), power, out)
        run_split(fill_pairs, size, *job, grain=_ROWS_A_THREAD, chunks_a_thread=16)
        return out
    if stand:
        centres, scales = mean_deviations(space.values)
        space = prepare((space.values - centres) / scales, space.metric, undefined=True)
    return space.condensed()


def _in_r(space: Space, metric: str, power: float, stand: bool) -> np.ndarray:
    given = space.for_r() | {"metric": metric, "power": power}
    return RScript("cluster/distance").call("condensed_distances", space=given, stand=stand)


DISTANCE = Method("distance", native_engine(_natively), r_engine(_in_r, "cluster"))


@DISTANCE
def distance(
    X: Any,
    metric: str = "euclidean",
    *,
    power: float = 2,
    column_weights: Any = None,
    column_types: Any = None,
    stand: bool = False,
    engine: str = "auto",
) -> Distance:
    """The distance between each pair of rows.

    Parameters
    ----------
    X : (n, p) array, DataFrame or Standardised
        A pair skips the columns in which either row is missing.
    metric : str
        "euclidean", "manhattan", "maximum", "canberra", "binary" or "minkowski", as R's `dist`.
        "gower" takes a DataFrame of mixed types, as R's `daisy` does: numbers and
        ordered categoricals count by their range, text and other categoricals by whether they
        match, and booleans only where one is true. "precomputed" takes a square matrix or a
        condensed vector, as R's `as.dist` does.
    power : float
        Minkowski's.
    column_weights : (p,) array or mapping, optional
        Gower's weight for each column, or for some by name; the others have 1.
    column_types : mapping, optional
        `daisy`'s `type`, from some columns' names to how they are read: "logratio" (by its
        logarithm), and for Gower's distance "ordratio" (by its values' places in order), "symm"
        (two values) or "asymm" (two values, where two rows with the lower one are not compared).
    stand : bool
        First divide each column by its mean absolute deviation, as `daisy` can for Euclidean and
        Manhattan distance. Gower's distance is the same either way.
    engine : {"auto", "native", "r"}

    Returns
    -------
    Distance
        Accepted in place of `X` by `kmedoids`, `hclust`, `dbscan` and `silhouette`.

    Notes
    -----
    Time is O(n²p) and memory 4n² bytes, so n is at most 30,000.

    Euclidean and Manhattan sums over the columns that a pair has are scaled up to all columns. In
    Canberra's, a pair of zeros counts as missing. "binary" is the share, of the columns in which
    either row is not 0, in which only one is. Rows with no column in common are NaN apart, and the
    clustering methods refuse them by name.

    Gower's distance is a weighted mean over the columns. Dates and durations count as numbers, a
    constant column as 0, and an ordered categorical by its codes, so unused levels keep their gaps.
    Make a boolean column categorical if two falses should count as a match.

    The clustering methods take a bare `X` for possible distances, and refuse it, if it is a
    symmetric or triangular matrix of 3 rows or more with a zero diagonal and nothing negative, or a
    vector of n(n − 1)/2 values whose roots obey the triangle inequality. Values must lie within
    ±1e120, and the largest case weight between 1e-30 and 1e30.

    References
    ----------
    Gower (1971), A general coefficient of similarity, Biometrics 27, 857-871.

    Examples
    --------
    >>> import pandas as pd, pykit as pk
    >>> pk.distance([[0, 0], [3, 4], [6, 8]]).values
    array([ 5., 10.,  5.])
    >>> people = pd.DataFrame({"age": [20, 30, 60], "car": ["van", "van", "coupé"]})
    >>> pk.distance(people, metric="gower").values
    array([0.125, 1.   , 0.875])
    """
    index, power = row_index(X), positive("power", power)
    is_own = one_of("metric", metric, (*METRICS, *_OWN_METRICS)) in _OWN_METRICS
    if power != 2 and metric != "minkowski":
        raise InputError(f'power needs metric="minkowski", got {metric}')
    if is_own and (stand or column_weights is not None):
        raise InputError(f"{metric} distance takes neither stand nor column_weights")
    if column_types is not None:
        X = retyped(X, column_types)
        if metric != "gower" and (odd := set(column_types.values()) - {"logratio"}):
            raise InputError(f'a column of type {min(odd)} needs metric="gower", got {metric}')
    space = prepare(
        X, "euclidean" if is_own else metric, column_weights=column_weights, undefined=True
    )
    metric = metric if is_own and space.metric != "precomputed" else space.metric
    check_condensed_size(len(space), _WAY_OUT)
    stand = bool(stand) and space.metric in ("euclidean", "manhattan")
    values, ran = DISTANCE.run(engine, space, metric, power, stand)
    minkowski = {"power": power} if metric == "minkowski" else {}
    record = ran.record(**space.settings() | {"metric": metric}, stand=stand, **minkowski)
    return Distance(**record, values=values, rows=len(space), index=index)
