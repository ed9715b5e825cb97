"""Linear discriminant analysis (Ripley 1996, Pattern Recognition and Neural Networks)."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special

from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.variables import as_variable
from pykit.base.models.printing import Tables
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

_NEGLIGIBLE = 1e-4


def lda(x: Any, groups: Any = None, *, data: Any = None, prior: Any = None) -> Discriminant:
    """MASS's ``lda``, of a formula such as "group ~ ." or of columns and their `groups`."""
    return Discriminant(x, groups, data, prior)


class Grouped(Estimated):
    """Rows in groups, with the groups' `counts`, `means` and `prior` chances."""

    def __init__(self, x: Any, groups: Any, data: Any, prior: Any) -> None:
        design = Design(x, data) if isinstance(x, str) else None
        if design:
            x = pd.DataFrame(design.matrix, design.index, design.names).loc[:, design.assign > 0]
            groups = design.response
        x = pd.DataFrame(x).astype(float)
        groups, values = factor(as_variable(groups)), x.to_numpy()
        if len(groups) != len(x) or (groups.codes < 0).any() or not np.isfinite(values).all():
            raise InputError("each row needs a group, and no missing or infinite value")
        self._x, self._codes, self._design, self.n = x, groups.codes, design, len(x)
        self.counts = pd.Series(np.bincount(groups.codes), groups.categories)
        self.prior = pd.Series(
            self.counts / self.n if prior is None else np.asarray(prior), groups.categories
        )
        if abs(self.prior.sum() - 1) > 1e-5:
            raise InputError("the prior must sum to 1")
        self.means = x.groupby(groups.codes).mean().set_axis(groups.categories)

    def _rows(self, data: Any) -> pd.DataFrame:
        if data is None:
            return self._x
        if self._design is None:
            return pd.DataFrame(np.atleast_2d(data) if np.ndim(data) == 1 else data)
        matrix, _, index = self._design.on(data)
        return pd.DataFrame(matrix[:, self._design.assign > 0], index)

    def _classified(self, logs: np.ndarray, index: pd.Index) -> dict[str, Any]:
        codes = np.where(np.isnan(logs).any(axis=1), -1, logs.argmax(axis=1))
        return {
            "class": pd.Categorical.from_codes(codes, self.prior.index),
            "posterior": pd.DataFrame(special.softmax(logs, axis=1), index, self.prior.index),
        }

    def estimates(self) -> dict[str, Any]:
        return {"means": Estimate(self.means, "surface"), "prior": Estimate(self.prior, "surface")}

    def __repr__(self) -> str:
        return repr(Tables({"Prior chances": self.prior.to_string(), "Group means": self.means}))


class Discriminant(Grouped):
    """`scaling` turns centred rows into scores, which vary by 1 within groups.

    `svd` holds each score's ratio of deviations between and within groups.
    """

    def __init__(self, x: Any, groups: Any, data: Any, prior: Any) -> None:
        super().__init__(x, groups, data, prior)
        x, k = self._x, len(self.counts)
        within = x.to_numpy() - self.means.to_numpy()[self._codes]
        if ((sizes := within.std(axis=0, ddof=1)) < _NEGLIGIBLE).any():
            raise InputError(f"{list(x.columns[sizes < _NEGLIGIBLE])} do not vary within groups")
        _, lengths, axes = linalg.svd(within / sizes / np.sqrt(self.n - k), full_matrices=False)
        kept = lengths > _NEGLIGIBLE
        sphering = axes[kept].T / sizes[:, None] / lengths[kept]
        weights = np.sqrt(self.n * self.prior.to_numpy() / (k - 1))[:, None]
        _, ratios, axes = linalg.svd(
            weights * self._centred(self.means) @ sphering, full_matrices=False
        )
        self.svd = ratios[ratios > _NEGLIGIBLE * ratios[0]]
        names = [f"LD{at + 1}" for at in range(len(self.svd))]
        self.scaling = pd.DataFrame(sphering @ axes[: len(names)].T, x.columns, names)

    def _centred(self, rows: Any) -> np.ndarray:
        return np.asarray(rows, float) - self.prior.to_numpy() @ self.means.to_numpy()

    def predict(self, data: Any = None) -> dict[str, Any]:
        """Each row's likeliest "class", the "posterior" chances, and its scores as "x"."""
        rows = self._rows(data)
        scores, centres = (self._centred(x) @ self.scaling.to_numpy() for x in (rows, self.means))
        logs = scores @ centres.T - np.sum(centres**2, axis=1) / 2 + np.log(self.prior.to_numpy())
        found = self._classified(logs, rows.index)
        return found | {"x": pd.DataFrame(scores, rows.index, self.scaling.columns)}

    def estimates(self) -> dict[str, Any]:
        own = {"scaling": Estimate(self.scaling, "surface"), "svd": Estimate(self.svd, "surface")}
        return own | super().estimates()

    def __repr__(self) -> str:
        shares = pd.Series(self.svd**2 / np.sum(self.svd**2), self.scaling.columns)
        parts = {"Coefficients": self.scaling, "Shares of the trace": shares.to_string()}
        return f"{super().__repr__()}\n\n{Tables(parts)!r}"
