"""Principal components and their kin. Signs are LAPACK's, as R's are."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from pykit.base.arrays.algebra import symmetric_eigen
from pykit.base.models.formulas.design import model_matrix
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated


@dataclass(frozen=True, repr=False, eq=False)
class Components(Estimated):
    """`scores` are the data, less `center` and over `scale`, times `rotation`.

    `center` and `scale` are False where they were not used.
    """

    sdev: Any
    rotation: pd.DataFrame
    scores: pd.DataFrame
    center: Any
    scale: Any

    @property
    def n(self) -> int:
        return len(self.scores)

    @property
    def importance(self) -> pd.DataFrame:
        """Each component's standard deviation and its share of the variance, to five decimals."""
        sdev = np.asarray(self.sdev)
        shares = sdev**2 / np.sum(sdev**2)
        rows = ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]
        names = [f"{self.rotation.columns[0][:-1]}{at + 1}" for at in range(len(sdev))]
        return pd.DataFrame([sdev, shares.round(5), shares.cumsum().round(5)], rows, names)

    @property
    def eigenvalues(self) -> pd.DataFrame:
        """Each component's variance, and its percentage of the whole."""
        variances = np.asarray(self.sdev) ** 2
        shares = 100 * variances / variances.sum()
        columns = {
            "eigenvalue": variances,
            "variance.percent": shares,
            "cumulative.variance.percent": shares.cumsum(),
        }
        return pd.DataFrame(columns, [f"Dim.{at + 1}" for at in range(len(shares))])

    def predict(self, data: Any) -> pd.DataFrame:
        """The scores of new rows."""
        data, names = pd.DataFrame(data), self.rotation.index
        values = (data if names.dtype.kind == "i" else data[names]).to_numpy(float)
        values = (values - np.asarray(self.center)) / (
            1 if self.scale is False else np.asarray(self.scale)
        )
        return pd.DataFrame(values @ self.rotation.to_numpy(), data.index, self.rotation.columns)

    def summary(self, *, loadings: bool = False) -> ComponentSummary:
        """The same components, printed by their importance and perhaps their `loadings`."""
        return ComponentSummary(
            self.sdev, self.rotation, self.scores, self.center, self.scale, loadings
        )

    def estimates(self) -> dict[str, Any]:
        # Signs count, since the scores depend on them. An axis with no variance is arbitrary.
        real = np.asarray(self.sdev)[: self.rotation.shape[1]] > 1e-7 * np.max(self.sdev)
        rotation = Estimate(self.rotation.loc[:, real], scale=1.0, leading=True)
        # The root of a variance that is only rounding is about 1e-8 of the largest.
        peak = np.max(self.sdev)
        sizes = np.where(np.asarray(self.sdev) > 1e-7 * peak, peak, 100 * peak)
        return {"rotation": rotation, "sdev": Estimate(self.sdev, scale=sizes)}

    def __repr__(self) -> str:
        sdev = np.asarray(self.sdev)
        return f"Standard deviations:\n{sdev}\n\nRotation:\n{self.rotation.to_string()}"


@dataclass(frozen=True, repr=False, eq=False)
class ComponentSummary(Components):
    with_loadings: bool

    def __repr__(self) -> str:
        text = f"Importance of components:\n{self.importance.round(5).to_string()}"
        return (
            f"{text}\n\nLoadings:\n{self.rotation.round(3).to_string()}"
            if self.with_loadings
            else text
        )


def prcomp(
    x: Any, *, center: bool = True, scale: bool = False, rank: int | None = None
) -> Components:
    """R's ``prcomp``, by the singular value decomposition. `rank` keeps only the first few."""
    table, values = _numbers(x)
    # Summed as R sums, since the sign of a late axis can turn on the last bit.
    means = values.mean(axis=0, dtype=np.longdouble).astype(float) if center else False
    values = values - means
    squares = np.sum(values**2, axis=0, dtype=np.longdouble).astype(float)
    sizes = np.sqrt(squares / max(len(values) - 1, 1)) if scale else False
    values = _scaled(values, sizes)
    _, lengths, axes = linalg.svd(values, full_matrices=False)
    sdev = lengths / np.sqrt(max(len(values) - 1, 1))
    return _components(table, values, sdev, axes[:rank].T, "PC", means, sizes)


def complete_columns(formula: str, data: Any = None) -> pd.DataFrame:
    """The columns that a formula such as "~ a + b" stands for, on the rows that have them all."""
    return model_matrix(formula, data).iloc[:, 1:]


def princomp(x: Any, *, cor: bool = False) -> Components:
    """R's ``princomp``: by eigenvectors, with variances over n and the first loadings positive."""
    table, values = _numbers(x)
    if len(values) < len(values.T):
        raise InputError("princomp needs as many rows as columns: use prcomp")
    means, sizes = values.mean(axis=0), values.std(axis=0) if cor else np.ones(len(values.T))
    values = _scaled(values - means, sizes)
    variances, axes = symmetric_eigen(values.T @ values / len(values))
    sdev = pd.Series(np.sqrt(variances.clip(0)), [f"Comp.{at + 1}" for at in range(len(axes))])
    return _components(
        table, values, sdev, axes * np.where(axes[0] < 0, -1, 1), "Comp.", means, sizes
    )


def cmdscale(distances: Any, k: int = 2, *, eig: bool = False) -> Any:
    """R's ``cmdscale``: points in `k` dimensions whose distances come nearest to those given.

    With `eig`, a dict that also has the eigenvalues and the shares of them that are kept.
    Rounding decides which way an axis points. Beyond 32 points it differs between builds of BLAS,
    so an axis can be the mirror image of R's, as R's can be of R's on another processor.
    """
    is_condensed = hasattr(distances, "square")
    table = (
        pd.DataFrame(distances.square(), distances.index)
        if is_condensed
        else pd.DataFrame(distances)
    )
    squares = table.to_numpy(float) ** 2
    if np.isnan(squares).any() or squares.shape != squares.T.shape or not 0 < k < len(squares):
        raise InputError("cmdscale needs all the distances between more than k points")
    squares = squares - squares.cumsum(axis=1)[:, -1:] / len(squares)
    values, axes = symmetric_eigen((squares.cumsum(axis=0)[-1] / len(squares) - squares) / 2)
    kept = np.flatnonzero(values[:k] > 0)
    points = axes[:, kept] * np.sqrt(values[kept])
    points = points if table.index.dtype.kind == "i" else pd.DataFrame(points, table.index)
    if not eig:
        return points
    shares = values[kept].sum() / np.array([np.abs(values).sum(), values.clip(0).sum()])
    return {"points": points, "eig": values, "x": None, "ac": 0, "GOF": shares}


def _numbers(x: Any) -> tuple[pd.DataFrame, np.ndarray]:
    table = pd.DataFrame(x)
    if not all(kind.kind in "iufb" for kind in table.dtypes):
        raise InputError("principal components need columns of numbers")
    values = np.ascontiguousarray(table.to_numpy(float, na_value=np.nan))
    if not (values.size and np.isfinite(values).all()):
        raise InputError("principal components need rows, and no missing or infinite value")
    return table, values


def _scaled(values: np.ndarray, sizes: Any) -> np.ndarray:
    if sizes is not False and not sizes.all():
        raise InputError("a constant column cannot be scaled")
    return values if sizes is False else values / sizes


def _components(
    table: pd.DataFrame, values: np.ndarray, sdev: Any, axes: np.ndarray, prefix: str, *shifts: Any
) -> Components:
    names = [f"{prefix}{at + 1}" for at in range(axes.shape[1])]
    named = [x if x is False else pd.Series(x, table.columns) for x in shifts]
    scores = pd.DataFrame(values @ axes, table.index, names)
    return Components(sdev, pd.DataFrame(axes, table.columns, names), scores, *named)
