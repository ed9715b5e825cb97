"""A partition on a plane, with an ellipse around each cluster, as R's `clusplot` draws it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.metrics import Space
from pykit.cluster.distance.mistaken import space_to_cluster
from pykit.cluster.palette import MOST_IN_LEGEND, colour, legend_beside
from pykit.cluster.row_names import RowResult, row_index
from pykit.cluster.validation.cluster_map_native import (
    ellipse_around,
    facing_first_row,
    flattened,
    is_flat,
)
from pykit.cluster.validation.silhouette import coded_labels
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Scaling distances takes the eigenvalues of a matrix of twice this size, in some minutes.
MAX_SCALED_ROWS = 3_000
_CORNERS = 200


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClusterMap(RowResult):
    """Rows on the plane that shows them best, and an ellipse for each cluster.

    Attributes
    ----------
    points : (n, 2) float
    explained : float
        The share of the variation that the plane shows.
    labels : (n,)
    clusters : (k,)
        The labels in order, without the noise, -1.
    centres : (k, 2) float
    shapes : (k, 2, 2) float
        An ellipse holds the points x at which (x - centre)' shape⁻¹ (x - centre) is 1 or less.
        That of a cluster on a line is the line, and has no inverse.
    """

    points: np.ndarray
    explained: float
    labels: np.ndarray
    clusters: np.ndarray
    centres: np.ndarray
    shapes: np.ndarray

    @property
    def bounds(self) -> np.ndarray:
        """(k, 4): the least x and y of each ellipse, and the greatest."""
        reach = np.sqrt(self.shapes.diagonal(axis1=1, axis2=2))
        return np.hstack([self.centres - reach, self.centres + reach])

    def outlines(self) -> np.ndarray:
        """(k, 200, 2): corners along each ellipse."""
        angles = np.linspace(0, 2 * np.pi, _CORNERS, endpoint=False)
        squares, axes = np.linalg.eigh(self.shapes)
        radii = axes * np.sqrt(squares.clip(0))[:, None]
        return self.centres[:, None] + (radii @ [np.cos(angles), np.sin(angles)]).swapaxes(1, 2)

    def headline(self) -> str:
        return (
            f"Map of {len(self.points):,} rows in {len(self.clusters)} cluster(s), showing "
            f"{self.explained:.1%} of their variation ({self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each row of the data."""
        x, y = self.points.T
        return pd.DataFrame({"cluster": self.labels, "x": x, "y": y}, self.index)

    def summary(self) -> pd.DataFrame:
        sizes = [np.count_nonzero(self.labels == cluster) for cluster in self.clusters]
        areas = np.pi * np.sqrt(np.linalg.det(self.shapes).clip(0))
        x, y = self.centres.T
        return pd.DataFrame(
            {"cluster": self.clusters, "size": sizes, "x": x, "y": y, "area": areas}
        )

    def quantities(self) -> dict[str, Quantity]:
        # Small coordinates are differences of large ones, so each is judged against the largest.
        parts = {
            "points": self.points,
            "bounds": self.bounds,
            "shapes": self.shapes.reshape(-1, 4),
        }
        found = {name: Quantity(part, "surface") for name, part in parts.items()}
        return found | {"explained": Quantity(self.explained)}

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """The rows and the ellipses, coloured by cluster."""
        from pykit.report.figures import drawing

        area = float(np.clip(12_000 / len(self.points), 1.5, 28))
        with drawing(ax, 7, 5) as ax:
            for at, (cluster, outline) in enumerate(
                zip(self.clusters, self.outlines(), strict=True)
            ):
                ax.fill(*outline.T, facecolor=(colour(at), 0.1), edgecolor=colour(at))
                members = self.points[self.labels == cluster]
                ax.scatter(
                    *members.T, area, colour(at), lw=0, label=f"{cluster} ({len(members):,})"
                )
            if len(noise := self.points[self.labels == -1]):
                ax.scatter(*noise.T, area, colour(-1), lw=0, label=f"noise ({len(noise):,})")
            title = f"Two components show {self.explained:.1%} of the variation"
            ax.set(title=title, xlabel="Component 1", ylabel="Component 2")
            if len(self.clusters) <= MOST_IN_LEGEND:
                legend_beside(ax, "Cluster (rows)")
        return ax


def _natively(space: Space, codes: np.ndarray, span: bool) -> dict[str, Any]:
    points, explained = flattened(space)
    ellipses = [ellipse_around(points[codes == at], span) for at in range(codes.max() + 1)]
    return {"points": points, "explained": explained, "ellipses": ellipses}


def _in_r(space: Space, codes: np.ndarray, span: bool) -> dict[str, Any]:
    script = RScript("cluster/distance", "cluster/cluster_map")
    found = script.call("plane_of", space=space.for_r())
    if space.metric != "euclidean":
        found["points"] = facing_first_row(found["points"])
    ellipses = []
    for at in range(codes.max() + 1):
        if is_flat(members := found["points"][codes == at]):
            ellipses.append(ellipse_around(members, span))
        else:
            reply = script.call("ellipse_around", points=members, span=span)
            ellipses.append((reply["centre"], reply["shape"]))
    return {"points": found["points"], "explained": found["explained"].item(), "ellipses": ellipses}


CLUSTER_MAP = Method("cluster_map", native_engine(_natively), r_engine(_in_r, "cluster"))


@CLUSTER_MAP
def cluster_map(
    X: Any,
    labels: Any,
    *,
    metric: str = "euclidean",
    column_weights: Any = None,
    span: bool = True,
    engine: str = "auto",
) -> ClusterMap:
    """Lay the rows on a plane and draw an ellipse around each cluster, as R's ``clusplot``.

    Data go onto their first two principal components: of their correlations if there are more
    than two columns, and with a column's median for a missing value. Under any metric but the
    Euclidean, up to 3,000 rows are placed by classical scaling with Cailliez's added constant.

    Parameters
    ----------
    X, metric, column_weights
        As for `distance`.
    labels : (n,) array, or a result with `labels`
        Rows labelled -1 are noise, and get no ellipse.
    span : bool
        Whether each ellipse is the smallest that holds its cluster, to R's tolerance. If not, it
        has the shape of the cluster's covariance.
    engine : {"auto", "native", "r"}

    Returns
    -------
    ClusterMap

    References
    ----------
    Pison, Struyf and Rousseeuw (1999), Displaying a clustering with CLUSPLOT, Computational
    Statistics and Data Analysis 30, 381-392.

    Examples
    --------
    >>> import pykit as pk
    >>> found = pk.cluster_map([[0, 0], [0, 2], [4, 0], [4, 2]], [0, 0, 0, 0])
    >>> found.explained, found.shapes[0].diagonal()
    (1.0, array([8., 2.]))
    """
    space = space_to_cluster(X, metric, column_weights, undefined=metric == "euclidean")
    if len(space) < 3 or len(space.distinct()) < 2:
        raise InputError("X must have 3 rows or more, and not all the same")
    if space.metric != "euclidean" and len(space) > MAX_SCALED_ROWS:
        raise InputError(
            f"{space.metric} distances can be scaled for {MAX_SCALED_ROWS:,} rows at most, got "
            f"{len(space):,}; pass a sample of the rows"
        )
    if space.metric == "euclidean":
        _check_columns(space)
    codes, clusters = coded_labels("labels", labels, len(space))
    if not len(clusters):
        raise InputError("labels must hold a cluster, but all are -1")
    found, ran = CLUSTER_MAP.run(engine, space, codes, bool(span))
    centres, shapes = map(np.array, zip(*found.pop("ellipses"), strict=True))
    return ClusterMap(
        **found,
        labels=np.append(clusters, -1)[codes],
        clusters=clusters,
        centres=centres,
        shapes=shapes,
        index=row_index(X),
        **ran.record(**space.settings(), span=bool(span)),
    )


def _check_columns(space: Space) -> None:
    low, high = np.fmin.reduce(space.values), np.fmax.reduce(space.values)
    idle = ~(low < high) if len(low) > 2 else np.isnan(low)
    if idle.any():
        raise InputError(f"column {space.names[idle.argmax()]!r} of X does not vary; leave it out")
    if len(space) < len(low):
        raise InputError("X has more columns than rows; pass pk.distance(X) in its place")
