"""Many tests at once, with adjusted p-values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.base.models.formulas.variables import as_variable
from pykit.base.models.printing import shown_table
from pykit.base.models.significance.means import t_test
from pykit.base.models.significance.ranks import wilcox_test
from pykit.base.models.significance.result import TWO_SIDED, p_value
from pykit.base.models.significance.samples import groups_of, name_of, present, sample_of
from pykit.base.vectors.factors import factor
from pykit.core.arguments import one_of
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

ADJUSTMENTS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


def p_adjust(p: Any, method: str = "holm", n: int | None = None) -> Any:
    """R's ``p.adjust``, among `n` tests: by default those whose p-value is not missing."""
    values = np.array(p, float, ndmin=1)
    known = ~np.isnan(values)
    if one_of("method", method, ADJUSTMENTS) != "none" and known.any():
        count = known.sum()
        padded = np.append(values[known], np.ones(0 if n is None else int(n) - count))
        order = np.argsort(padded)
        padded[order] = np.minimum(_adjusted(padded[order], method), 1)
        values[known] = padded[:count]
    return (
        pd.Series(values, p.index) if isinstance(p, pd.Series) else values.reshape(np.shape(p))[()]
    )


def _adjusted(rising: np.ndarray, method: str) -> np.ndarray:
    if method == "hommel":
        from statsmodels.stats.multitest import multipletests

        return multipletests(rising, method=method)[1]
    n, ranks = len(rising), np.arange(1, len(rising) + 1)
    if method in ("bonferroni", "holm"):
        return np.maximum.accumulate(rising * (n + 1 - ranks if method == "holm" else n))
    factors = {"hochberg": n + 1 - ranks, "BY": np.sum(1 / ranks) * n / ranks}
    return np.minimum.accumulate((rising * factors.get(method, n / ranks))[::-1])[::-1]


@dataclass(frozen=True, repr=False, eq=False)
class PairwiseResult(Estimated):
    """`pvalue` is a frame of each group against each one before it."""

    method: str
    data_name: str
    pvalue: pd.DataFrame
    adjustment: str

    def estimates(self) -> dict[str, Any]:
        return {"p_values": Estimate(self.pvalue, p_value=True)}

    def __repr__(self) -> str:
        title = f"Pairwise {self.method}: {self.data_name}".removesuffix(": ")
        return f"{title}\n{shown_table(self.pvalue)}\nAdjustment of p-values: {self.adjustment}\n"


def pairwise_t_test(
    x: Any,
    by: Any,
    adjustment: str = "holm",
    *,
    pool_sd: bool = True,
    paired: bool = False,
    alternative: str = TWO_SIDED,
) -> PairwiseResult:
    """R's ``pairwise.t.test``, by default with one standard deviation for all groups."""
    groups = groups_of(x, by).values()
    df = sum(len(group) - 1 for group in groups)
    variance = sum(group.var() * len(group) for group in groups) / df

    def compare(a: np.ndarray, b: np.ndarray) -> float:
        if paired or not pool_sd:
            return t_test(a, b, paired=paired, alternative=alternative).pvalue
        a, b = present(a), present(b)
        t = (a.mean() - b.mean()) / np.sqrt(variance * (1 / len(a) + 1 / len(b)))
        return p_value(alternative, special.stdtr(df, t), special.stdtr(df, -t))

    method = "paired t tests" if paired else f"t tests with {'' if pool_sd else 'non-'}pooled SD"
    return _pairwise(method, x, by, compare, adjustment)


def pairwise_wilcox_test(
    x: Any, by: Any, adjustment: str = "holm", **options: Any
) -> PairwiseResult:
    """R's ``pairwise.wilcox.test``, with the options of `wilcox_test`."""
    method = "Wilcoxon rank sum tests"
    return _pairwise(method, x, by, lambda a, b: wilcox_test(a, b, **options).pvalue, adjustment)


def _pairwise(
    method: str, x: Any, by: Any, compare: Callable[..., float], adjustment: str
) -> PairwiseResult:
    groups = groups_of(x, by)
    # Missing values keep their places, by which pairs are matched.
    names, labels = list(groups), factor(as_variable(by))
    samples = [sample_of(x)[labels == name] for name in names]
    table = np.full((len(names) - 1, len(names) - 1), np.nan)
    for i, j in zip(*np.tril_indices(len(table)), strict=True):
        table[i, j] = compare(samples[i + 1], samples[j])
    adjusted = pd.DataFrame(p_adjust(table, adjustment), names[1:], names[:-1])
    return PairwiseResult(method, name_of(x, by, link=" by "), adjusted, adjustment)
