"""Classifiers that need no search: nearest neighbours, naive Bayes and quadratic discriminants."""

from __future__ import annotations

import bisect
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special
from scipy.spatial.distance import cdist

from pykit.base.frames.columns import as_factor
from pykit.base.models.distributions import dnorm
from pykit.base.models.formulas.terms import terms_of
from pykit.base.models.formulas.variables import as_variable, numbers
from pykit.base.models.multivariate.discriminant import Grouped
from pykit.base.models.printing import Parts, Tables
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate

if TYPE_CHECKING:
    from pykit.core.random.stream import RandomStream

_TIED, _LEAST_CHANCE = 1e-4, 1e-3


def knn(rng: RandomStream, train: Any, test: Any, classes: Any, k: int = 1) -> pd.Categorical:
    """R's ``knn``: all rows as near as the `k`-th vote, and a tie of votes is drawn."""
    known, classes = pd.DataFrame(train).to_numpy(float), as_factor(classes)
    rows = np.asarray(test, float).reshape(-1, known.shape[1])
    if np.isnan(known).any() or np.isnan(rows).any() or (classes.codes < 0).any():
        raise InputError("nearest neighbours need rows and classes with no missing value")
    k, winners = min(int(k), len(known)), np.zeros(len(rows), int)
    for at, row in enumerate(rows):
        near = _nearest(cdist(row[None], known, "sqeuclidean")[0], k)
        most, tied = 0, 1
        for code, votes in enumerate(
            np.bincount(classes.codes[near], None, len(classes.categories))
        ):
            if votes > most:
                winners[at], most, tied = code, votes, 1
            elif votes == most and (tied := tied + 1) * rng.runif() < 1:
                winners[at] = code
    return pd.Categorical.from_codes(winners, classes.categories)


def _nearest(squares: np.ndarray, k: int) -> np.ndarray:
    edge = np.partition(squares, k - 1)[k - 1]
    near = np.flatnonzero(squares <= edge * (1 + _TIED))
    if squares[near].max() == edge:
        return near
    # R's results on near ties are those of one pass with a list that only exact ties lengthen.
    kept = [(np.inf, -1)] * k
    for at, square in enumerate(squares.tolist()):
        if square <= kept[k - 1][0] * (1 + _TIED):
            bisect.insort(kept, (square, at))
            if kept[-1][0] > kept[k - 1][0]:
                kept.pop()
    return np.intersect1d(near, [at for _, at in kept])


class Centroids(Parts):
    """flexclust's ``kcca`` of a k-means: its `centers`, and the `cluster` of each row."""

    def __init__(self, rng: RandomStream, centers: Any, data: Any) -> None:
        rng.runif(len(data) * len(centers))  # R draws as many, and later draws depend on it
        self.centers = np.asarray(centers, float)
        self.cluster = np.asarray(self.predict(data))

    def predict(self, data: Any = None) -> Any:
        """The number of each row's nearest centre, from 1."""
        if data is None:
            return self.cluster.copy()
        distances = cdist(np.asarray(data, float), self.centers)
        if np.isnan(distances).any():
            raise InputError("a row with a missing value has no nearest centre")
        nearest, index = distances.argmin(axis=1) + 1, getattr(data, "index", None)
        return nearest if index is None else pd.Series(nearest, index)


class NaiveBayes(Parts):
    """`apriori` counts the classes. `tables` has a column's shares, or means and deviations."""

    def predict(self, data: Any, *, chances: bool = False) -> Any:
        """Each row's likeliest class, or its `chances`. A missing value counts for none."""
        data = pd.DataFrame(data)
        logs = np.tile(np.log(self.apriori.to_numpy()), (len(data), 1))
        for name in data.columns.intersection(list(self.tables)):
            values, table = as_variable(data[name]), self.tables[name]
            if name in self._numeric:
                spread = table[1].mask(table[1] <= 0, _LEAST_CHANCE)
                found = dnorm(numbers(values)[:, None], table[0], spread)
            else:
                found = table.T.reindex(np.asarray(factor(values), object)).to_numpy()
            found = np.where(found <= 0, _LEAST_CHANCE, found)
            logs += np.log(np.where(pd.isna(found), 1, found))
        if chances:
            return pd.DataFrame(special.softmax(logs, axis=1), columns=self.apriori.index)
        return pd.Categorical.from_codes(logs.argmax(axis=1), self.apriori.index)

    def estimates(self) -> dict[str, Any]:
        cells = np.concatenate([table.to_numpy().ravel("F") for table in self.tables.values()])
        return {"tables": Estimate(cells, scale=1e-3), "apriori": self.apriori.to_numpy()}

    def __repr__(self) -> str:
        shares = (self.apriori / self.apriori.sum()).to_string()
        names = {0: "mean", 1: "sd"}
        tables = {name: table.rename(columns=names) for name, table in self.tables.items()}
        return repr(Tables({"Prior chances": shares} | tables))


def naive_bayes(x: Any, y: Any = None, *, data: Any = None, laplace: float = 0) -> NaiveBayes:
    """e1071's ``naiveBayes``, of a formula that names columns or of columns and their classes."""
    if isinstance(x, str):
        response, *names = (node.name for node in terms_of(x, tuple(data)).variables.values())  # type: ignore[union-attr]
        x, y = data[names], data[response]
    classes, tables, numeric = as_factor(y), {}, set()
    for name, column in pd.DataFrame(x).items():
        if isinstance(values := as_variable(column), np.ndarray) and values.dtype.kind == "f":
            moments = pd.Series(values).groupby(classes, observed=False).agg(["mean", "std"])
            tables[name] = moments.set_axis([0, 1], axis=1)
            numeric.add(name)
        else:
            is_logical = isinstance(values, pd.arrays.BooleanArray)
            values = factor(values, [False, True]) if is_logical else as_factor(values)
            counts = pd.DataFrame({"y": classes, name: values}).groupby(["y", name], observed=False)
            counts = counts.size().unstack() + laplace
            tables[name] = counts.div(counts.sum(axis=1), axis=0)
    apriori = pd.Series(
        classes.value_counts().reindex(classes.categories).to_numpy(), classes.categories
    )
    return NaiveBayes(apriori=apriori, tables=tables, _numeric=numeric)


def qda(x: Any, groups: Any = None, *, data: Any = None, prior: Any = None) -> Quadratic:
    """MASS's ``qda``, of a formula such as "group ~ ." or of columns and their `groups`."""
    return Quadratic(x, groups, data, prior)


class Quadratic(Grouped):
    """A normal distribution for each group."""

    def predict(self, data: Any = None) -> dict[str, Any]:
        """Each row's likeliest "class", and the "posterior" chances."""
        rows, logs = self._rows(data), []
        for code, (mean, prior) in enumerate(zip(self.means.to_numpy(), self.prior, strict=True)):
            own = self._x.to_numpy()[self._codes == code] - mean
            if np.linalg.matrix_rank(own) < own.shape[1]:
                raise InputError(f"the columns are collinear in group {self.prior.index[code]}")
            root = np.linalg.qr(own / np.sqrt(len(own) - 1), "r")
            away = (rows.to_numpy(float) - mean) @ np.linalg.inv(root)
            logs.append(np.log(prior / np.abs(np.diag(root)).prod()) - np.sum(away**2, axis=1) / 2)
        return self._classified(np.column_stack(logs), rows.index)
