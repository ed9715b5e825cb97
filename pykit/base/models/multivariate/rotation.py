"""Rotated principal components."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import flat, like
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

_SETTLED, _MOST_TURNS = 1e-5, 1000


def varimax(x: Any) -> dict[str, Any]:
    """Kaiser's (1958) rotation of normalised loadings, which stops as early as R's."""
    loadings = np.asarray(x, float)
    unit = loadings / np.linalg.norm(loadings, axis=1, keepdims=True)
    turn, before = np.eye(loadings.shape[1]), 0.0
    for _ in range(_MOST_TURNS):
        turned = unit @ turn
        left, sizes, right = np.linalg.svd(
            unit.T @ (turned**3 - turned * np.mean(turned**2, axis=0))
        )
        turn = left @ right
        if sizes.sum() < before * (1 + _SETTLED):
            break
        before = sizes.sum()
    return {"loadings": like(flat(loadings @ turn), x), "rotmat": turn}


@dataclass(frozen=True, repr=False, eq=False)
class RotatedComponents(Estimated):
    """`values` are all eigenvalues of the correlations. `scores` is None if those were given."""

    loadings: pd.DataFrame
    values: np.ndarray
    weights: pd.DataFrame
    scores: pd.DataFrame | None

    @property
    def communality(self) -> pd.Series:
        return (self.loadings**2).sum(axis=1)

    @property
    def uniquenesses(self) -> pd.Series:
        return 1 - self.communality

    def estimates(self) -> dict[str, Any]:
        return {
            "loadings": Estimate(self.loadings, scale=1.0),
            "values": Estimate(self.values, "surface"),
        }

    def __repr__(self) -> str:
        sums, n = (self.loadings**2).sum(), len(self.loadings)
        complexity = self.communality**2 / (self.loadings**4).sum(axis=1)
        table = self.loadings.assign(h2=self.communality, u2=self.uniquenesses, com=complexity)
        shares = {
            "SS loadings": sums,
            "Proportion Var": sums / n,
            "Cumulative Var": sums.cumsum() / n,
        }
        return f"{table.round(2).to_string()}\n\n{pd.DataFrame(shares).T.round(2).to_string()}"


def principal(x: Any, count: int = 1, *, rotate: bool = True) -> RotatedComponents:
    """psych's ``principal``, of data or of their correlations, with varimax if `rotate`."""
    table = pd.DataFrame(x).astype(float)
    given = table.shape[0] == table.shape[1] and np.allclose(table, table.T)
    correlations = (table if given else table.corr()).to_numpy()
    if np.isnan(correlations).any() or not 0 < count <= len(correlations):
        raise InputError("principal needs every correlation, and no more components than columns")
    sizes = np.sqrt(np.diag(correlations))
    correlations = correlations / np.outer(sizes, sizes)
    values, axes = (part[..., ::-1] for part in np.linalg.eigh(correlations))
    loadings, rotated = _positive(axes[:, :count] * np.sqrt(values[:count])), rotate and count > 1
    found = pd.DataFrame(
        _positive(varimax(loadings)["loadings"]) if rotated else loadings, table.columns
    )
    found = found.rename(columns=lambda at: f"{'RC' if rotated else 'PC'}{at + 1}")
    found = found.iloc[:, np.argsort(-(found**2).sum().to_numpy(), kind="stable")]
    weights = pd.DataFrame(np.linalg.solve(correlations, found), found.index, found.columns)
    scores = None if given else (table - table.mean()) / table.std() @ weights
    return RotatedComponents(found, values, weights, scores)


def _positive(loadings: np.ndarray) -> np.ndarray:
    return loadings * np.where(loadings.sum(axis=0) < 0, -1, 1)
