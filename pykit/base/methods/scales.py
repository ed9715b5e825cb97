"""How the items of a questionnaire hang together, as psych reports it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.base.models.distributions import pt
from pykit.base.models.printing import Parts, Tables
from pykit.base.models.significance.pairwise import p_adjust
from pykit.base.vectors.covariances import cor
from pykit.core.errors import InputError


def _correlations(x: Any) -> pd.DataFrame:
    """A square table is taken for correlations already."""
    table = pd.DataFrame(x).astype(float)
    if table.shape[0] == table.shape[1]:
        return table.set_axis(table.columns)
    return _pairwise(table, "pearson")


def _pairwise(table: pd.DataFrame, method: str) -> pd.DataFrame:
    found = np.asarray(cor(table, use="pairwise", method=method))
    return pd.DataFrame(found, table.columns, table.columns)


def kmo(x: Any) -> Parts:
    """Kaiser, Meyer and Olkin's sampling adequacy: `msa` overall, and `msai` for each item."""
    r = _correlations(x)
    inverse = np.linalg.inv(r)
    partial = np.sum(inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)), axis=0) - 1
    plain = (r**2).sum() - 1
    return Parts(msa=plain.sum() / (plain + partial).sum(), msai=plain / (plain + partial))


def sphericity_test(x: Any, n: int | None = None) -> dict[str, float]:
    """Bartlett's test that all correlations are 0. Given ones are by default of 100 rows."""
    r, rows = _correlations(x), len(x)
    n = rows if rows != len(r) else 100 if n is None else n
    statistic, df = (
        -np.log(np.linalg.det(r)) * (n - 1 - (2 * len(r) + 5) / 6),
        special.comb(len(r), 2),
    )
    return {"chisq": statistic, "p.value": special.chdtrc(df, statistic), "df": df}


def correlation_tests(x: Any, method: str = "pearson", adjustment: str = "holm") -> Parts:
    """Correlations `r` of `n` pairs, and their `p`, which above the diagonal is adjusted."""
    table = pd.DataFrame(x).astype(float)
    r = _pairwise(table, method)
    known = table.notna().astype(int)
    n = known.T @ known
    t = r * np.sqrt(n - 2) / np.sqrt((1 - r**2).mask(np.eye(len(r), dtype=bool), 0))
    p, above = 2 * pt(t.abs(), n - 2, upper=True), np.triu_indices(len(r), 1)
    p[above] = p_adjust(p[above], adjustment)
    counts = n.iloc[0, 0] if np.ptp(n.to_numpy()) == 0 else n
    return Parts(r=r, n=counts, p=pd.DataFrame(p, r.index, r.columns))


class Reliability(Parts):
    """The scale's `total` figures, those with each item left out, and each item's own."""

    def __repr__(self) -> str:
        titles = ("Reliability", "If an item is dropped", "Items")
        tables = (table.round(2).to_string() for table in self.parts.values())
        return repr(Tables(zip(titles, tables, strict=True)))


def cronbach_alpha(x: Any) -> Reliability:
    """psych's ``alpha``, from pairwise covariances. No item is reversed."""
    items = pd.DataFrame(x).astype(float)
    if items.shape[1] < 3 or not (items.std() > 0).all():
        raise InputError("reliability needs three or more items, all of which vary")
    covariance, r, means = items.cov(), items.corr().to_numpy(), items.mean(axis=1)
    c, others = covariance.to_numpy(), [np.ix_(kept, kept) for kept in ~np.eye(len(r), dtype=bool)]
    dropped = pd.DataFrame([_figures(c[at], r[at], len(items)) for at in others], items.columns)
    total = _figures(c, r, len(items))
    *leading, (_, error), _, (_, median) = total.items()
    total = dict(leading) | {
        "ase": error,
        "mean": means.mean(),
        "sd": means.std(),
        "median_r": median,
    }
    common = r - np.diag(1 / np.diag(np.linalg.inv(r)))
    rests = np.array([c[at].sum() for at in others])
    own = {
        "n": items.count(),
        "raw.r": items.corrwith(means),
        "std.r": r.sum(axis=0) / np.sqrt(r.sum()),
        "r.cor": common.sum(axis=0) / np.sqrt(common.sum()),
        "r.drop": (covariance.sum() - items.var()) / np.sqrt(items.var() * rests),
        "mean": items.mean(),
        "sd": items.std(),
    }
    return Reliability(
        total=pd.DataFrame(total, [""]), alpha_drop=dropped, item_stats=pd.DataFrame(own)
    )


def _figures(c: np.ndarray, r: np.ndarray, n: int) -> dict[str, float]:
    """From the covariances and the correlations."""
    k = len(c)
    pairs, total, trace = r[np.triu_indices(k, 1)], c.sum(), np.trace(c)
    # Duhachek and Iacobucci's (2004) standard error.
    spread = total * (np.trace(c @ c) + trace**2) - 2 * trace * np.sum(c @ c)
    return {
        "raw_alpha": (1 - trace / total) * k / (k - 1),
        "std.alpha": (1 - k / r.sum()) * k / (k - 1),
        "G6(smc)": 1 - np.sum(1 / np.diag(np.linalg.inv(r))) / r.sum(),
        "average_r": pairs.mean(),
        "S/N": k * pairs.mean() / (1 - pairs.mean()),
        "alpha se": np.sqrt(2 * k**2 / ((k - 1) ** 2 * total**3) * spread / n),
        "var.r": pd.Series(pairs).var(),
        "med.r": np.median(pairs),
    }
