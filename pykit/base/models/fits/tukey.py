"""Tukey's honest significant differences."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.printing import Tables
from pykit.base.models.significance.studentized import ptukey, qtukey
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated


class TukeyIntervals(Tables, Estimated):
    """For each term a frame: the differences of its means, their limits and adjusted p-values."""

    level: float

    def estimates(self) -> dict[str, Any]:
        table = pd.concat(self.values())
        reach = (table["upr"] - table["diff"]).to_numpy()
        return {
            "differences": Estimate(table["diff"].to_numpy(), scale=reach),
            "half_widths": reach,
            "p_values": Estimate(table["p adj"].to_numpy(), scale=1.0),
        }


def tukey_hsd(
    fit: Any, which: str | Sequence[str] | None = None, level: float = 0.95
) -> TukeyIntervals:
    """R's ``TukeyHSD``, for each term of factors or those in `which`.

    As in R, a term's means are those of what it adds to the terms before it.
    """
    design, found = fit.design, TukeyIntervals()
    assign, q, effects = design.assign[fit.solution.kept], fit.solution.q, fit.solution.effects
    for at, (label, term) in enumerate(
        zip(design.terms.labels, design.terms.terms, strict=True), 1
    ):
        factors = all(isinstance(design.frame[v], pd.Categorical) for v in term)
        if (
            not factors
            or at not in assign
            or (which is not None and label not in np.atleast_1d(which))
        ):
            continue
        within = [i for i, other in enumerate(design.terms.terms, 1) if set(other) <= set(term)]
        columns = np.isin(assign, within)
        added = pd.Series(q[:, columns] @ effects[columns])
        cells = added.groupby([design.frame[v] for v in reversed(term)], observed=False)
        levels = itertools.product(*(design.frame[v].categories for v in reversed(term)))
        names = np.array([":".join(reversed(cell)) for cell in levels], object)
        means, sizes = cells.mean().to_numpy(), cells.size().replace(0, np.nan).to_numpy()
        first, second = np.triu_indices(len(means), 1)
        gaps = means[second] - means[first]
        errors = np.sqrt(fit.scale / 2 * (1 / sizes[first] + 1 / sizes[second]))
        reach = qtukey(level, len(means), fit.df_resid) * errors
        p = 1 - ptukey(abs(gaps) / errors, len(means), fit.df_resid)
        table = {"diff": gaps, "lwr": gaps - reach, "upr": gaps + reach, "p adj": p}
        found[label] = pd.DataFrame(table, names[second] + "-" + names[first])
    if not found:
        raise InputError("Tukey's differences need a term that is made of factors")
    found.level = level
    return found
