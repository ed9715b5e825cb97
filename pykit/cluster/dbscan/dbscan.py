"""Density-based clustering, and the distances from which to choose its radius."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.dbscan.native import NeighbourIndex
from pykit.cluster.distance.metrics import Space, check_condensed_size
from pykit.cluster.distance.mistaken import space_to_cluster
from pykit.cluster.row_names import RowResult, row_index
from pykit.cluster.scatter import detached, draw_clusters
from pykit.core.arguments import case_weights, positive, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.options import option
from pykit.core.random.stream import LARGEST_INTEGER
from pykit.core.result import Quantity, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_R = RScript("cluster/distance", "cluster/dbscan")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dbscan(Result):
    """Clusters of dense rows.

    Attributes
    ----------
    labels : (n,) int
        Clusters count from 0 in the order of their first core row. Noise is -1.
    core : (n,) bool
        Whether the row's neighbourhood reaches `min_points`.
    """

    labels: np.ndarray
    core: np.ndarray
    _space: Space

    @property
    def k(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each cluster."""
        return np.bincount(self.labels[self.labels >= 0])

    @property
    def noise(self) -> int:
        """The number of rows in no cluster."""
        return int((self.labels < 0).sum())

    def headline(self) -> str:
        return (
            f"DBSCAN of {len(self.labels):,} rows with eps {self.settings['eps']:g} and min_points "
            f"{self.settings['min_points']}: {self.k:,} cluster(s), {self.noise:,} row(s) of noise "
            f"({self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"cluster": self.labels, "core": self.core})

    def summary(self) -> pd.DataFrame | None:
        if not self.k:
            return None
        core = np.bincount(self.labels[self.core])
        return pd.DataFrame({"cluster": range(self.k), "size": self.sizes, "core": core})

    def quantities(self) -> dict[str, Quantity]:
        return {"labels": Quantity(self.labels, "labels"), "core": Quantity(self.core, "exact")}

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """The rows by cluster with noise in grey, on two principal axes if there are more."""
        return draw_clusters(self._space, self.labels, f"DBSCAN, eps {self.settings['eps']:g}", ax)


def _clusters_natively(
    space: Space, weights: np.ndarray | None, eps: float, min_points: int, border_points: bool
) -> tuple[np.ndarray, np.ndarray]:
    return NeighbourIndex(space, weights, eps).clusters(min_points, border_points)


def _clusters_in_r(
    space: Space, weights: np.ndarray | None, eps: float, min_points: int, border_points: bool
) -> tuple[np.ndarray, np.ndarray]:
    given = {**_for_r(space), "eps": eps, "min_points": min_points, "weights": weights}
    labels = _R.call("dbscan_labels", **given, border_points=False) - 1
    core = labels >= 0
    if border_points:
        labels = _R.call("dbscan_labels", **given, border_points=True) - 1
    return labels, core


DBSCAN = Method(
    "dbscan",
    native_engine(_clusters_natively),
    r_engine(
        _clusters_in_r,
        "dbscan",
        "cluster",
        refuses=lambda space, *_: "R needs two rows or more" if len(space) < 2 else None,
    ),
)


@DBSCAN
def dbscan(
    X: Any,
    eps: float,
    *,
    min_points: int = 5,
    metric: str = "euclidean",
    weights: Any = None,
    column_weights: Any = None,
    border_points: bool = True,
    engine: str = "auto",
) -> Dbscan:
    """Cluster the rows that lie densely and call the others noise, as R's ``dbscan::dbscan``.

    The native engine takes memory in proportion to n whatever `eps` is. It takes about
    n log n time for Euclidean or Manhattan distance in a few dimensions, and up to the square
    of the number of distinct rows otherwise.

    Parameters
    ----------
    X : (n, p) array, DataFrame, Standardised or Distance
    eps : float
        The radius of a neighbourhood, edge included. `k_distances` helps to choose it.
    min_points : int
        A core row has at least this many rows in its neighbourhood, itself included.
    metric : {"euclidean", "manhattan", "gower", "precomputed"}
    weights : (n,) array, optional
        What each row counts for towards `min_points`.
    column_weights : sequence or mapping, optional
        Gower's weight for each column.
    border_points : bool
        Whether other rows within `eps` of a core row join its cluster, the lowest-numbered if
        there are several. If false they are noise.
    engine : {"auto", "native", "r"}

    Returns
    -------
    Dbscan

    Notes
    -----
    As in R, complete Euclidean data compare squared distances with eps², so a distance that equals
    `eps` on paper can fall on different sides for the data and for their `Distance`. A weight
    within one part in 10¹² of `min_points` reaches it, on both engines.

    References
    ----------
    Ester, Kriegel, Sander and Xu (1996), A density-based algorithm for discovering clusters in
    large spatial databases with noise, KDD-96, 226-231.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.dbscan([1, 2, 3, 10, 20, 21, 22], eps=1, min_points=3).labels
    array([ 0,  0,  0, -1,  1,  1,  1])
    """
    space = space_to_cluster(X, metric, column_weights)
    eps = positive("eps", eps, or_zero=True)
    min_points = whole("min_points", min_points, maximum=LARGEST_INTEGER)
    weights = _rounded_up(weights, len(space))
    (labels, core), ran = DBSCAN.run(engine, space, weights, eps, min_points, bool(border_points))
    record = ran.record(
        eps=eps,
        min_points=min_points,
        **space.settings(),
        weighted=weights is not None,
        border_points=bool(border_points),
    )
    return Dbscan(labels=labels, core=core, _space=detached(space, X), **record)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class KDistances(RowResult):
    """Each row's distance to its k-th nearest neighbour.

    Attributes
    ----------
    distances : (n,) float
        In the order of the rows.
    """

    distances: np.ndarray

    @property
    def knee(self) -> float:
        """A first guess at eps: where the sorted distances lie furthest below their chord."""
        ordered = np.sort(self.distances)
        ordered = ordered[ordered > 0] if ordered[-1] else ordered
        chord = np.linspace(ordered[0], ordered[-1], len(ordered))
        return float(ordered[np.argmax(chord - ordered)])

    def headline(self) -> str:
        k = self.settings["k"]
        return (
            f"Distances to neighbour {k} for {len(self.distances):,} rows: the knee suggests "
            f"eps {self.knee:.4g} with min_points {k + 1} ({self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"distance": self.distances})

    def summary(self) -> pd.DataFrame:
        shares = [0.5, 0.75, 0.9, 0.95, 0.99]
        radii = np.quantile(self.distances, shares, method="inverted_cdf")
        return pd.DataFrame({"share of core rows": shares, "eps": radii})

    def quantities(self) -> dict[str, Quantity]:
        return {"distances": Quantity(self.distances)}

    def plot(self, eps: float | None = None, *, ax: Axes | None = None) -> Axes:
        """The sorted distances, with a line at `eps` or else at the knee."""
        from pykit.report.figures import drawing

        line = self.knee if eps is None else positive("eps", eps, or_zero=True)
        with drawing(ax, 6.4, 4.2) as ax:
            ax.plot(np.arange(len(self.distances)) + 1, np.sort(self.distances))
            name, share = "Knee" if eps is None else "eps", np.mean(self.distances <= line)
            label = f"{name} {line:.4g}: {share:.0%} of rows are core rows"
            ax.axhline(line, color="0.35", linestyle="--", linewidth=1, label=label)
            ax.set_title(f"Choosing eps for min_points {self.settings['k'] + 1}")
            ax.set_xlabel("Rows, sorted by distance")
            ax.set_ylabel(f"Distance to neighbour {self.settings['k']}")
            ax.set_ylim(bottom=0)
            ax.legend(loc="upper left")
        return ax


K_DISTANCES = Method(
    "k_distances",
    native_engine(lambda space, weights, k: NeighbourIndex(space, weights, 0.0).radii(k + 1)),
    r_engine(
        lambda space, _, k: _R.call("neighbour_distances", **_for_r(space), k=k),
        "dbscan",
        "cluster",
        refuses=lambda _, weights, k: None if weights is None else "kNNdist takes no weights",
    ),
)


@K_DISTANCES
def k_distances(
    X: Any,
    k: int = 4,
    *,
    metric: str = "euclidean",
    weights: Any = None,
    column_weights: Any = None,
    engine: str = "auto",
) -> KDistances:
    """Each row's distance to its k-th nearest other row, as R's ``dbscan::kNNdist``.

    That is the least `eps` at which `dbscan` with ``min_points = k + 1`` makes it a core row.
    The cost is like that of `dbscan`.

    Parameters
    ----------
    X, metric, column_weights
        As for `dbscan`.
    k : int
    weights : (n,) array, optional
        The distance is then that within which the weight, the row's own included, reaches k + 1.
    engine : {"auto", "native", "r"}

    Returns
    -------
    KDistances
        With `distances`, the `knee` of their curve, and `plot()`.

    References
    ----------
    Ester, Kriegel, Sander and Xu (1996), as for `dbscan`.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.k_distances([1, 2, 3, 10], k=2).distances
    array([2., 1., 2., 8.])
    """
    space = space_to_cluster(X, metric, column_weights)
    k = whole("k", k)
    weights = _rounded_up(weights, len(space))
    total = len(space) if weights is None else weights.sum()
    if k + 1 > total:
        raise InputError(f"k + 1 must not exceed the rows' number or weight, {total:g}; got k={k}")
    distances, ran = K_DISTANCES.run(engine, space, weights, k)
    record = ran.record(k=k, **space.settings(), weighted=weights is not None)
    return KDistances(distances=distances, index=row_index(X), **record)


def _rounded_up(weights: Any, rows: int) -> np.ndarray | None:
    """Weights a hair larger, so that fifty of 0.1 reach 5 in whatever order they are added."""
    checked = case_weights(weights, rows)
    return None if checked is None else checked * (1 + 1e-12)


def _for_r(space: Space) -> dict[str, Any]:
    kd_tree = space.plain and space.metric == "euclidean"
    if not kd_tree:
        check_condensed_size(
            len(space), f"use {option('engine', 'native')}, which does not hold them"
        )
    return {"space": space.for_r(), "kd_tree": kd_tree}
