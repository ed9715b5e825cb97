"""Exact silhouettes, for one labelling or for several in one pass."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.metrics import Space, row_weights, why_not_repeats
from pykit.cluster.distance.mistaken import space_to_cluster
from pykit.cluster.row_names import RowResult
from pykit.cluster.validation.silhouette_native import widths_and_neighbours
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NOISE = -1
# R holds all the distances, and copies them.
MAX_R_ROWS = 15_000
_ROUNDING = 1e-13


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Silhouette(RowResult):
    """How well each row sits in its cluster, from -1 to 1.

    Attributes
    ----------
    widths : (n,) float
        In the order of the rows; 0 in a cluster of one, and NaN for noise.
    labels, neighbours : (n,)
        Each row's cluster and the nearest other; -1 for noise.
    clusters, sizes, cluster_means : (k,)
        The labels in order, their numbers of rows, and their weighted mean widths.
    mean : float
        The weighted mean width of all rows but noise.
    weights : (n,) float or None
    """

    widths: np.ndarray
    labels: np.ndarray
    neighbours: np.ndarray
    clusters: np.ndarray
    sizes: np.ndarray
    cluster_means: np.ndarray
    mean: float
    weights: np.ndarray | None

    @property
    def noise(self) -> int:
        """The number of rows labelled -1, which count in no mean."""
        return len(self.widths) - int(self.sizes.sum())

    def headline(self) -> str:
        noise = f", leaving out {self.noise:,} of noise" if self.noise else ""
        return (
            f"Mean silhouette {self.mean:.4f} over {self.sizes.sum():,} rows in "
            f"{len(self.clusters)} clusters{noise} "
            f"({self.settings['metric']}, engine {self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each row of the data."""
        return pd.DataFrame(
            {"cluster": self.labels, "neighbour": self.neighbours, "width": self.widths}
        )

    def summary(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"cluster": self.clusters, "size": self.sizes, "mean": self.cluster_means}
        )

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw each cluster's widths in falling order, with the overall mean."""
        from pykit.cluster.validation.silhouette_figures import silhouette_plot

        return silhouette_plot(self, ax)

    def quantities(self) -> dict[str, Quantity]:
        return {
            "widths": Quantity(self.widths),
            "neighbours": Quantity(self.neighbours, "exact"),
            "cluster_means": Quantity(self.cluster_means),
            "mean": Quantity(self.mean),
        }


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Silhouettes(Result):
    """A sequence of `Silhouette`, one for each labelling in the order given.

    `names` are the labellings' keys or column names, or else their positions.
    """

    each: tuple[Silhouette, ...]
    names: tuple[Any, ...]

    @property
    def means(self) -> np.ndarray:
        return np.array([one.mean for one in self])

    @property
    def widths(self) -> np.ndarray:
        """(labellings, n)"""
        return np.array([one.widths for one in self])

    @property
    def neighbours(self) -> np.ndarray:
        """(labellings, n)"""
        return np.array([one.neighbours for one in self])

    def __len__(self) -> int:
        return len(self.each)

    def __iter__(self) -> Iterator[Silhouette]:
        return iter(self.each)

    def __getitem__(self, position: int) -> Silhouette:
        return self.each[position]

    def headline(self) -> str:
        return (
            f"Silhouettes of {len(self)} labellings of {len(self[0].widths):,} rows "
            f"({self.settings['metric']}, engine {self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each labelling."""
        named = zip(self.names, self, strict=True)
        rows = [(name, len(one.clusters), one.noise, one.mean) for name, one in named]
        return pd.DataFrame(rows, columns=["labelling", "k", "noise", "mean"])

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the mean width of each labelling."""
        from pykit.cluster.validation.silhouette_figures import means_plot

        return means_plot(self.means, [len(one.clusters) for one in self], ax)

    def quantities(self) -> dict[str, Quantity]:
        return {
            "widths": Quantity(self.widths),
            "neighbours": Quantity(self.neighbours, "exact"),
            "means": Quantity(self.means),
        }


def _in_r(
    space: Space, codes: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    reply = RScript("cluster/distance", "cluster/silhouette").call(
        "silhouette_widths", space=space.for_r(), labellings=codes.T + 1, repeats=weights
    )
    return reply["widths"].T, reply["neighbours"].T.astype(np.int64) - 1


def _r_refuses(space: Space, _: np.ndarray, weights: np.ndarray | None) -> str | None:
    if weights is not None and not weights.all():
        return "R gives no width to a row of weight 0"
    return why_not_repeats(np.ones(len(space)) if weights is None else weights, MAX_R_ROWS)


_ENGINES = native_engine(widths_and_neighbours), r_engine(_in_r, "cluster", refuses=_r_refuses)
SILHOUETTE, SILHOUETTES = Method("silhouette", *_ENGINES), Method("silhouettes", *_ENGINES)


@SILHOUETTE
def silhouette(
    X: Any,
    labels: Any,
    *,
    metric: str = "euclidean",
    column_weights: Any = None,
    weights: Any = None,
    engine: str = "auto",
) -> Silhouette:
    """The exact silhouette width of each row: (b - a) / max(a, b).

    a is the row's mean distance to the rest of its cluster, and b to the nearest other cluster.

    Parameters
    ----------
    X : (n, p) array, DataFrame, Standardised or Distance
    labels : (n,) array, or a result with `labels`
        Whole numbers or names, of at least two clusters. Rows labelled -1 are noise: they have
        no width, and are no part of any other row's.
    metric, column_weights
        As for `distance`. A `Distance` brings its own.
    weights : (n,) array, optional
        A whole weight equals that many copies of the row.
    engine : {"auto", "native", "r"}

    Returns
    -------
    Silhouette

    Notes
    -----
    Time is O(m²p) for m distinct rows, and no matrix of distances is held.

    The lowest label wins a tie for the neighbour, and a width below 1e-13 is 0. With weights, a is
    Σwⱼdᵢⱼ / (W − min(wᵢ, 1)) over the row's own cluster of weight W, and b the least Σwⱼdᵢⱼ / W
    over the others. The R engine repeats rows, so it takes whole weights only.

    References
    ----------
    Rousseeuw (1987), Silhouettes, J. Computational and Applied Mathematics 20, 53-65.

    Examples
    --------
    >>> import pykit as pk
    >>> found = pk.silhouette([[0], [1], [4], [5], [20]], [0, 0, 1, 1, 2])
    >>> found.widths.round(2), round(found.mean, 3)
    (array([0.78, 0.71, 0.71, 0.78, 0.  ]), 0.597)
    """
    space = space_to_cluster(X, metric, column_weights)
    return _measured(SILHOUETTE, space, [("labels", labels)], weights, engine)[0]


@SILHOUETTES
def silhouettes(
    X: Any,
    labellings: Any,
    *,
    metric: str = "euclidean",
    column_weights: Any = None,
    weights: Any = None,
    engine: str = "auto",
) -> Silhouettes:
    """`silhouette` for several labellings of the same rows, in about the time of one.

    Parameters
    ----------
    labellings : sequence of (n,) arrays or of results with `labels`
        Or a DataFrame or a mapping, with a labelling in each column or value.
    X, metric, column_weights, weights, engine
        As for `silhouette`.

    Returns
    -------
    Silhouettes

    Examples
    --------
    >>> import pykit as pk
    >>> X = [[0], [1], [4], [5], [20], [21]]
    >>> fits = [pk.kmeans(X, k, nstart=5, seed=1) for k in (2, 3)]
    >>> pk.silhouettes(X, fits).means.round(2)
    array([0.87, 0.81])
    """
    space = space_to_cluster(X, metric, column_weights)
    keyed = labellings.items() if isinstance(labellings, Mapping | pd.DataFrame) else None
    if not np.iterable(labellings):
        raise InputError(f"labellings must be a sequence, got {type(labellings).__name__}")
    items = list(keyed or enumerate(labellings))
    named = [(f"labellings[{key!r}]", labels) for key, labels in items]
    if not named:
        raise InputError("labellings must hold at least one labelling, got none")
    each = _measured(SILHOUETTES, space, named, weights, engine)
    record = {field: getattr(each[0], field) for field in ("engine", "versions", "settings")}
    return Silhouettes(**record, each=each, names=tuple(key for key, _ in items))


def _measured(
    method: Method, space: Space, labellings: list[tuple[str, Any]], weights: Any, engine: str
) -> tuple[Silhouette, ...]:
    weights = row_weights(weights, len(space))
    weights = None if weights is None else weights.copy()
    coded = [_coded(name, labels, len(space), weights) for name, labels in labellings]
    codes = np.array([numbers for numbers, _ in coded])
    (widths, neighbours), ran = method.run(engine, space, codes, weights)
    record = ran.record(**space.settings(), weighted=weights is not None)
    return tuple(
        Silhouette(**record, **_fields(*labelling, widths[n], neighbours[n], weights))
        for n, labelling in enumerate(coded)
    )


def _coded(
    name: str, labels: Any, rows: int, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    codes, clusters = coded_labels(name, labels, rows)
    if (count := np.count_nonzero(np.bincount(codes + 1, weights)[1:])) < 2:
        raise InputError(f"{name} must hold at least 2 clusters for a silhouette, got {count}")
    return codes, clusters


def coded_labels(name: str, labels: Any, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cluster counted from 0, with noise as -1, and the labels so counted."""
    if isinstance(labels, Result):
        labels = getattr(labels, "labels", labels)
    if np.shape(labels) != (rows,):
        raise InputError(
            f"{name} must have one label for each of {rows} rows, got shape {np.shape(labels)}"
        )
    is_array = isinstance(labels, np.ndarray) and labels.dtype.kind == "i"
    codes, found = pd.factorize(labels if is_array else pd.Series(labels, copy=False), sort=True)
    if codes.min() < 0:
        raise InputError(f"{name} is missing in row {codes.argmin()}; label it -1 to leave it out")
    clusters = np.asarray(found)
    if clusters.dtype.kind in "fu":
        if (fractions := clusters[~np.isfinite(clusters) | (clusters != clusters.round())]).size:
            raise InputError(f"{name} must be whole numbers or names, got {fractions[0]}")
        clusters = clusters.astype(np.int64)
    if clusters.dtype.kind != "i":
        clusters = clusters.astype(object)
    if (noise := clusters == NOISE).any():
        codes, clusters = np.where(noise, -1, np.cumsum(~noise) - 1)[codes], clusters[~noise]
    return codes, clusters


def _fields(
    codes: np.ndarray,
    clusters: np.ndarray,
    widths: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray | None,
) -> dict[str, Any]:
    bins, names = codes + 1, np.append(clusters, NOISE)
    totals = np.bincount(bins, weights)[1:]
    sums = np.bincount(bins, widths if weights is None else widths * weights)[1:]
    return {
        "widths": _snapped(widths),
        "labels": names[codes],
        "neighbours": names[neighbours],
        "clusters": clusters,
        "sizes": np.bincount(bins)[1:],
        "cluster_means": _snapped(sums / np.where(totals, totals, np.nan)),
        "mean": float(_snapped(sums.sum() / totals.sum())),
        "weights": weights,
    }


def _snapped(widths: np.ndarray) -> np.ndarray:
    """Where a equals b but for rounding, the width is 0 and not a speck of either sign."""
    return np.where(np.abs(widths) < _ROUNDING, 0.0, widths)
