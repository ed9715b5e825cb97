"""k-means with R's three algorithms, and R's labels from R's seed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.distance import Distance
from pykit.cluster.distance.metrics import (
    matching_matrix,
    numeric_matrix,
    prepare,
    row_weights,
    why_not_repeats,
)
from pykit.cluster.distance.mistaken import shape_of_distances
from pykit.cluster.duplicates import distinct_rows
from pykit.cluster.kmeans import lloyd_kernels as kernels
from pykit.cluster.kmeans.hartigan_kernels import CONVERGED, EMPTY_CLUSTER, OUT_OF_ITERATIONS
from pykit.cluster.kmeans.native import Fit, Problem, nearest_centres
from pykit.cluster.row_names import RowResult, row_index
from pykit.core.arguments import one_of, read_only, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.notices import warn
from pykit.core.random.stream import LARGEST_INTEGER, RandomStream, resolve_seed
from pykit.core.result import Quantity

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ALGORITHMS = ("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen")
# With no `max_iter`, each run gets this many iterations, and the best is resumed if need be.
ITERATIONS_A_RUN = 1000
# A resumed run that gains less than this share of the objective only trades tied rows.
_ROUNDING = 1e-12
_PRINTED_COLUMNS = 8


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class KMeans(RowResult):
    """A partition around k centres.

    Attributes
    ----------
    labels : (n,) int
        R's `cluster`, less one.
    centres : (k, p) float
        NaN for a cluster that Lloyd's or MacQueen's algorithm left empty.
    sizes, weighted_sizes : (k,)
        Each cluster's rows, and their total weight.
    withinss : (k,) float
    tot_withinss, totss, betweenss : float
        Sums of squares: within all clusters, about the grand mean, and their difference.
    iterations : int
        As R counts them: `max_iter` + 1 when they ran out.
    converged : bool
    columns : tuple of str
    """

    labels: np.ndarray
    centres: np.ndarray
    sizes: np.ndarray
    weighted_sizes: np.ndarray
    withinss: np.ndarray
    tot_withinss: float
    totss: float
    iterations: int
    converged: bool
    columns: tuple[str, ...]

    @property
    def betweenss(self) -> float:
        return self.totss - self.tot_withinss

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centre to each row of `X`. A DataFrame's columns are matched by name."""
        return nearest_centres(matching_matrix(_rows(X), self.columns), self.centres)

    def headline(self) -> str:
        explained = max(self.betweenss, 0) / self.totss if self.totss else 0
        ending = "converged" if self.converged else "not converged"
        return (
            f"k-means ({self.settings['algorithm']}, engine {self.engine}): {len(self.centres)} "
            f"clusters of {len(self.labels):,} rows, {ending}\n"
            f"Within-cluster sum of squares {self.tot_withinss:.6g}; "
            f"{explained:.1%} of the total lies between clusters"
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each cluster: its size, its sum of squares and its centre."""
        figures = {"cluster": np.arange(len(self.sizes)), "size": self.sizes}
        if self.settings["weighted"]:
            figures["weight"] = self.weighted_sizes
        centres = pd.DataFrame(self.centres, columns=list(self.columns))
        return pd.concat([pd.DataFrame({**figures, "withinss": self.withinss}), centres], axis=1)

    def summary(self) -> pd.DataFrame:
        table = self.to_frame()
        return (
            table if len(self.columns) <= _PRINTED_COLUMNS else table.iloc[:, : -len(self.columns)]
        )

    def plot(self, X: Any = None, *, ax: Axes | None = None) -> Axes:
        """Draw the centres' profiles or, given the data `X`, its rows coloured by cluster."""
        from pykit.cluster.kmeans.figures import profiles
        from pykit.cluster.scatter import draw_clusters

        if X is None:
            return profiles(self.centres, self.sizes, self.columns, ax)
        space = prepare(
            pd.DataFrame(matching_matrix(_rows(X), self.columns), columns=list(self.columns))
        )
        if len(space) != len(self.labels):
            raise InputError(f"X must be the {len(self.labels):,} rows fitted, got {len(space):,}")
        return draw_clusters(space, self.labels, f"k-means, {len(self.centres)} clusters", ax)

    def quantities(self) -> dict[str, Quantity]:
        return {
            "labels": Quantity(self.labels, "labels"),
            "centres": Quantity(self.centres, by_cluster=True),
            "sizes": Quantity(self.sizes, "exact", by_cluster=True),
            "withinss": Quantity(self.withinss, by_cluster=True),
            "tot_withinss": Quantity(self.tot_withinss),
            "totss": Quantity(self.totss),
            "iterations": Quantity(self.iterations, "exact"),
        }


def _natively(problem: Problem, stream: RandomStream, start: Any, nstart: int) -> tuple[Fit, float]:
    values, weights = problem.values, problem.weights
    starts = [start]
    if isinstance(start, int):
        starts = [values[rows] for rows in problem.draw_starts(start, nstart, stream)]
    together, whole_data = np.zeros(len(values), np.uint32), kernels.clusters_at(values[:1])
    kernels.average(values, weights, together, whole_data)
    return problem.best_of(starts), kernels.rough_objective(values, weights, together, whole_data)


def _in_r(problem: Problem, stream: RandomStream, start: Any, nstart: int) -> tuple[Fit, float]:
    reply = RScript("core/random", "cluster/kmeans").call(
        "fit_kmeans",
        x=problem.values,
        start=start,
        nstart=nstart,
        algorithm=problem.algorithm,
        max_iter=problem.max_iter,
        repeats=problem.weights if (problem.weights != 1).any() else None,
        state=stream.for_r(),
    )
    stream.state, fit = reply["state"], reply["value"]
    iterations, ending = int(fit["iterations"][0]), int(fit["ending"][0])
    found = Fit(fit["labels"] - 1, fit["centres"], fit["withinss"], iterations, ending)
    return found, float(fit["totss"][0])


def _r_refuses(problem: Problem, _: RandomStream, start: Any, nstart: int) -> str | None:
    if (problem.weights == 1).all():
        return None
    if isinstance(start, int) or problem.algorithm != "Lloyd":
        return "R takes weights only as repeated rows, for Lloyd from given centres"
    return why_not_repeats(problem.weights)


KMEANS = Method("kmeans", native_engine(_natively), r_engine(_in_r, refuses=_r_refuses))


@KMEANS
def kmeans(
    X: Any,
    k: Any,
    *,
    nstart: int = 1,
    algorithm: str = "Hartigan-Wong",
    max_iter: int | None = None,
    weights: Any = None,
    seed: int | RandomStream | None = None,
    engine: str = "auto",
) -> KMeans:
    """Partition rows so that their squared distances to the cluster means are least.

    This is R's `kmeans`: the same seed gives the same labels, less one.

    Parameters
    ----------
    X : (n, p) array, DataFrame, Standardised or Distance
        Numbers, none missing. A `Distance` stands for the rows of its square matrix, as in R.
    k : int or (k, p) array
        The number of clusters, or the distinct centres to start from.
    nstart : int
        The number of random starts, of which the best is kept.
    algorithm : {"Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"}
        Forgy is another name for Lloyd.
    max_iter : int, optional
        By default the result is converged. A number makes R's early stops: after so many
        iterations (R's default is 10), or at Hartigan-Wong's limit on quick transfers.
    weights : (n,) array, optional
        A row counts this many times in the centres and the sums of squares.
    seed : int or RandomStream, optional
        As in R's `set.seed`. By default one is drawn and recorded in `settings`.
    engine : {"auto", "native", "r"}

    Returns
    -------
    KMeans

    Notes
    -----
    An iteration costs at most O(nkp), and memory is O(np). Starts run on several threads.

    By default each start gets 1,000 iterations, and the best is restarted from its centres until it
    converges or gains nothing. That gives R's labels where R gives no warning. R's limit on quick
    transfers, 50n steps, is often reached from about 25,000 rows. A result that stopped early
    warns, and has ``converged=False``. As in R, a given centre that is nearest to no row is an
    error under Hartigan-Wong, and a cluster that Lloyd or MacQueen empties gives a warning.

    With weights, Hartigan-Wong moves a row of weight w whole, from cluster A to B, when W_B / (W_B
    + w) · ‖x − c_B‖² < W_A / (W_A − w) · ‖x − c_A‖², where W is a cluster's weight. Starts are
    drawn evenly from the rows, so a run can end elsewhere than on repeated rows. The R engine
    repeats rows, and takes weights only if whole, for Lloyd from given centres.

    References
    ----------
    Hartigan and Wong (1979), A k-means clustering algorithm, Applied Statistics 28, 100-108.

    Examples
    --------
    >>> import pykit as pk
    >>> fit = pk.kmeans([[1, 1], [2, 1], [8, 8], [9, 8], [8, 9]], 2, nstart=5, seed=1)
    >>> fit.labels, fit.sizes
    (array([0, 0, 1, 1, 1]), array([2, 3]))
    >>> fit.predict([[7, 7]])
    array([1])
    """
    values, columns = numeric_matrix(_rows(X))
    if not isinstance(X, Distance) and (shape := shape_of_distances(X, values)):
        column = ", or X[:, None] if it is one column of data" if shape == "vector" else ""
        raise InputError(
            f"X looks like a {shape} of distances, and k-means needs the rows themselves; kmedoids "
            "and hclust take distances. To cluster the matrix's rows as data, as R's "
            f'kmeans(dist(x)) does, pass pk.distance(X, "precomputed"){column}'
        )
    given = row_weights(weights, len(values))
    nstart = whole("nstart", nstart)
    algorithm = one_of("algorithm", algorithm, ALGORITHMS).replace("Forgy", "Lloyd")
    if max_iter is not None:
        max_iter = whole("max_iter", max_iter, maximum=LARGEST_INTEGER - 1)
    is_matrix = np.iterable(k) and not isinstance(k, str)
    centres = _given_centres(k, columns, nstart) if is_matrix else None
    k = whole("k", k) if centres is None else len(centres)
    problem = _problem(values, given, k, algorithm, max_iter)
    _check_enough_rows(problem, k, drawn=centres is None)
    stream, recorded = resolve_seed(seed)

    (fit, totss), ran = KMEANS.run(
        engine, problem, stream, k if centres is None else centres, nstart
    )
    if max_iter is None:
        fit = _resumed(fit, lambda centres: ran.run(problem, stream, centres, 1)[0])
    _report(fit, max_iter)
    if (problem.values[0] == problem.values[-1]).all() and len(problem.distinct) == 1:
        totss = 0.0  # not the rounding error of the mean

    labels = fit.labels.astype(np.int64)
    if given is not None and len(labels) < len(values):
        labels = nearest_centres(values, fit.centres)
        labels[given > 0] = fit.labels
    return KMeans(
        **ran.record(
            k=k,
            centres=None if centres is None else centres.tolist(),
            nstart=nstart,
            algorithm=algorithm,
            max_iter=max_iter,
            weighted=given is not None,
            seed=recorded if centres is None else None,
        ),
        labels=labels,
        centres=fit.centres,
        sizes=np.bincount(labels, minlength=k),
        weighted_sizes=np.bincount(labels, given, k).astype(np.float64),
        withinss=fit.withinss,
        tot_withinss=fit.objective,
        totss=totss,
        iterations=fit.iterations,
        converged=fit.ending == CONVERGED,
        columns=columns,
        index=row_index(X),
    )


def _rows(X: Any) -> Any:
    return X.square() if isinstance(X, Distance) else X


def _given_centres(given: Any, columns: tuple[str, ...], nstart: int) -> np.ndarray:
    centres = matching_matrix(given, columns, name="k (the centres)")
    if len(distinct_rows(centres)) < len(centres):
        raise InputError("k (the centres) must be distinct rows, but some are repeated")
    if nstart > 1:
        raise InputError(f"nstart must be 1 when the centres are given, got {nstart}")
    return centres


def _problem(
    values: np.ndarray, weights: np.ndarray | None, k: int, algorithm: str, max_iter: int | None
) -> Problem:
    if weights is None:
        weights = read_only(np.ones(len(values)))
    elif not weights.all():
        values, weights = read_only(values[weights > 0]), read_only(weights[weights > 0])
    # Hartigan-Wong needs 1 < k < n. The answer at either end is plain, and MacQueen gives it.
    if k == 1 or (k == len(values) and algorithm == "Hartigan-Wong"):
        algorithm = "MacQueen"
    return Problem(values, weights, algorithm, max_iter or ITERATIONS_A_RUN)


def _check_enough_rows(problem: Problem, k: int, drawn: bool) -> None:
    values = problem.values
    if k > len(values) or (
        drawn and len(distinct_rows(values[: 20 * k])) < k and len(problem.distinct) < k
    ):
        raise InputError(
            f"k must be at most the {len(problem.distinct):,} distinct row(s) of X, got {k}"
        )


def _resumed(fit: Fit, run: Callable[[np.ndarray], Fit]) -> Fit:
    """Start again from the centres of a run that stopped early, until nothing is gained."""
    while fit.ending not in (CONVERGED, EMPTY_CLUSTER) and np.isfinite(fit.centres).all():
        if len(distinct_rows(fit.centres)) < len(fit.centres):
            break
        following = run(fit.centres)
        if following.ending == EMPTY_CLUSTER:
            break
        if following.objective >= fit.objective * (1 - _ROUNDING):
            return replace(fit, ending=CONVERGED)
        fit = replace(following, iterations=fit.iterations + following.iterations)
    return fit


def _report(fit: Fit, max_iter: int | None) -> None:
    if fit.ending == EMPTY_CLUSTER:
        raise InputError("a starting centre is nearest to no row of X; give k other centres")
    if empty := np.flatnonzero(~np.isfinite(fit.centres).all(axis=1)).tolist():
        warn(f"k-means left cluster(s) {empty} empty; try other centres or Hartigan-Wong")
    if fit.ending != CONVERGED:
        limit = "iterations" if fit.ending == OUT_OF_ITERATIONS else "quick transfers"
        advice = "leave max_iter out to converge" if max_iter else "try other starts"
        warn(f"k-means stopped at its limit on {limit} before it converged; {advice}")
