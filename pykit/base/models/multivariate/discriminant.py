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
    if not isinstance(x, str):
        return Discriminant(pd.DataFrame(x).astype(float), groups, prior, None)
    design = Design(x, data)
    columns = pd.DataFrame(design.matrix, design.index, design.names).loc[:, design.assign > 0]
    return Discriminant(columns, design.response, prior, design)


class Discriminant(Estimated):
    """`scaling` turns centred rows into scores, which vary by 1 within groups.

    `svd` holds each score's ratio of deviations between and within groups.
    """

    def __init__(self, x: pd.DataFrame, groups: Any, prior: Any, design: Design | None) -> None:
        groups, values = factor(as_variable(groups)), x.to_numpy()
        if len(groups) != len(x) or (groups.codes < 0).any() or not np.isfinite(values).all():
            raise InputError("each row needs a group, and no missing or infinite value")
        self._x, self._design, self.n = x, design, len(x)
        self.counts = pd.Series(np.bincount(groups.codes), groups.categories)
        self.prior = pd.Series(
            self.counts / self.n if prior is None else np.asarray(prior), groups.categories
        )
        if abs(self.prior.sum() - 1) > 1e-5:
            raise InputError("the prior must sum to 1")
        self.means = x.groupby(groups.codes).mean().set_axis(groups.categories)
        within, k = values - self.means.to_numpy()[groups.codes], len(self.counts)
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
        if data is None or self._design is None:
            rows = (
                self._x
                if data is None
                else pd.DataFrame(np.atleast_2d(data) if np.ndim(data) == 1 else data)
            )
        else:
            matrix, _, index = self._design.on(data)
            rows = pd.DataFrame(matrix[:, self._design.assign > 0], index)
        scores, centres = (self._centred(x) @ self.scaling.to_numpy() for x in (rows, self.means))
        logs = scores @ centres.T - np.sum(centres**2, axis=1) / 2 + np.log(self.prior.to_numpy())
        codes = np.where(np.isnan(logs).any(axis=1), -1, logs.argmax(axis=1))
        return {
            "class": pd.Categorical.from_codes(codes, self.prior.index),
            "posterior": pd.DataFrame(special.softmax(logs, axis=1), rows.index, self.prior.index),
            "x": pd.DataFrame(scores, rows.index, self.scaling.columns),
        }

    def estimates(self) -> dict[str, Any]:
        found = {"scaling": self.scaling, "means": self.means, "prior": self.prior, "svd": self.svd}
        return {name: Estimate(x, "surface") for name, x in found.items()}

    def __repr__(self) -> str:
        shares = pd.Series(self.svd**2 / np.sum(self.svd**2), self.scaling.columns)
        parts = {"Prior chances": self.prior.to_string(), "Group means": self.means}
        return repr(
            Tables(
                parts | {"Coefficients": self.scaling, "Shares of the trace": shares.to_string()}
            )
        )
