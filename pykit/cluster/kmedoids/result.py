"""What `kmedoids` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.cluster.distance.distance import Distance
from pykit.cluster.distance.metrics import Space
from pykit.cluster.kmedoids.labels import Placer
from pykit.cluster.kmedoids.native import Search
from pykit.cluster.kmedoids.ties import Ending, PlainSearch
from pykit.cluster.row_names import RowResult
from pykit.cluster.scatter import draw_clusters
from pykit.core.result import Excuse, Quantity

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLES = {"pam": "PAM", "alternate": "Alternating k-medoids", "clara": "CLARA"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class KMedoids(RowResult):
    """Clusters around k rows of the data.

    Attributes
    ----------
    labels : (n,) int
        Each row's cluster, numbered as in R, less one.
    medoids : (k,) int
        The row at the centre of each cluster.
    centres : (k, p) float
        Those rows' values, with categories as codes. p is 0 for a fit to distances.
    distances : (n,) float
        From each row to its medoid.
    objective : float
        Their weighted mean, as R reports it.
    start_objective : float or None
        The same before any medoid moved: R's ``objective["build"]``. None from CLARA.
    sample : int array or None
        The rows of CLARA's best sample.
    """

    labels: np.ndarray
    medoids: np.ndarray
    centres: np.ndarray
    distances: np.ndarray
    objective: float
    start_objective: float | None
    sample: np.ndarray | None
    _space: Space
    _weights: np.ndarray
    _placer: Placer

    @property
    def k(self) -> int:
        return len(self.medoids)

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each cluster."""
        return np.bincount(self.labels, minlength=self.k)

    @property
    def data(self) -> pd.DataFrame:
        """The rows as they were clustered: after `stand`, and with categories as codes."""
        return pd.DataFrame(self._space.values, self.index, list(self._space.names), copy=True)

    def distances_among(self, rows: Any = None) -> Distance:
        """The distances that the fit went by, among all rows or those at these positions."""
        at = np.arange(len(self.labels))[slice(None) if rows is None else rows]
        return Distance(
            values=self._space.take(at).condensed(),
            rows=len(at),
            index=None if self.index is None else self.index[at],
            engine="native",
            versions=self.versions,
            settings=self._space.settings(),
        )

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of the nearest medoid for each new row, ties falling as in `labels`.

        Columns are matched by name if both sets of rows have names. Gower's distance keeps the
        ranges of the fitted data, and `stand` their scales.

        A difference beyond a range counts as the whole range. An unseen category differs from each
        medoid's, and an unseen ordered level is an error. A fit to distances cannot predict.
        """
        return self._placer.place(X)

    def headline(self) -> str:
        return (
            f"{_TITLES[self.settings['method']]} of {len(self.labels):,} rows into {self.k} "
            f"cluster(s): mean {self.settings['metric']} distance to the medoid "
            f"{self.objective:.6g} ({self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        is_medoid = np.isin(np.arange(len(self.labels)), self.medoids)
        return pd.DataFrame(
            {"cluster": self.labels, "distance": self.distances, "medoid": is_medoid}
        )

    def summary(self) -> pd.DataFrame:
        weight = np.bincount(self.labels, self._weights)
        table = pd.DataFrame({"cluster": range(self.k), "medoid": self.medoids, "size": self.sizes})
        if self.settings["weighted"]:
            table["weight"] = weight
        table["mean distance"] = np.bincount(self.labels, self._weights * self.distances) / weight
        table["largest distance"] = pd.Series(self.distances).groupby(self.labels).max()
        return table

    def quantities(self) -> dict[str, Quantity]:
        found = {
            "labels": Quantity(self.labels, "labels"),
            "medoids": Quantity(self.medoids, "exact", by_cluster=True),
            "objective": Quantity(self.objective),
        }
        if self.start_objective is not None:
            found["start_objective"] = Quantity(self.start_objective)
        if self.sample is not None:
            found["sample"] = Quantity(self.sample, "exact")
        return found

    def excuse(self, engine: str, theirs: Mapping[str, Quantity]) -> Excuse | None:
        """A tie, if both results are whole and right ends of the method's best moves.

        The one that is not scikit-learn-extra's must also be the end that R's rules lead to.
        """
        sides = {self.engine: self.quantities(), engine: theirs}
        if "sklearn-extra" not in sides or not all(
            set(Ending._fields) <= set(s) for s in sides.values()
        ):
            return None
        endings = {
            name: Ending(*(side[q].values for q in Ending._fields)) for name, side in sides.items()
        }
        method = self.settings["method"]
        search = Search(self._space, self._space.distinct(), self._weights, self.k)
        search.complete(method)
        by_rs_rules = [ending for name, ending in endings.items() if name != "sklearn-extra"]
        if not search.tied or any(set(e.medoids) != set(search.medoids) for e in by_rs_rules):
            return None
        if not all(map(PlainSearch(self._space, method, self.k).reaches, endings.values())):
            return None
        return Excuse(
            "tie",
            "the same steps end at the other medoids if a tie is broken another way",
            {f"{name} objective": ending.objective for name, ending in endings.items()},
            covers=Ending._fields,
        )

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """The rows by cluster with the medoids marked, on two principal axes if there are more."""
        title = f"{_TITLES[self.settings['method']]}, k = {self.k}"
        return draw_clusters(self._space, self.labels, title, ax, self.medoids)
