"""Tests by ranks. As in R, they are exact for small samples without ties."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special

from pykit.base.models.significance.result import TWO_SIDED, TestResult, p_value, side
from pykit.base.models.significance.samples import name_of, one_or_two, several_groups
from pykit.core.errors import InputError

EXACT_BELOW = 50


def tie_sizes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_counts=True)[1].astype(float)


def tails(counts: np.ndarray, at: float) -> tuple[float, float]:
    """The chances of at most and at least `at`, from the counts of 0, 1, 2 and so on."""
    return counts[: int(at) + 1].sum() / counts.sum(), counts[int(at) :].sum() / counts.sum()


def wilcox_test(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    alternative: str = TWO_SIDED,
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
) -> TestResult:
    """R's ``wilcox.test``: signed ranks for one sample or pairs, and rank sums for two samples."""
    first, *others = one_or_two(x, y, data, paired).values()
    if not all(map(len, (first, *others))):
        raise InputError("the test needs a value that is not missing in each sample")
    first = first - mu
    if others:
        m, n, kind, symbol = len(first), len(others[0]), "rank sum", "W"
        ranks = scipy.stats.rankdata(np.concatenate([first, others[0]]))
        statistic, centre, ties = ranks[:m].sum() - m * (m + 1) / 2, m * n / 2, tie_sizes(ranks)
        variance = m * n / 12 * (m + n + 1 - np.sum(ties**3 - ties) / ((m + n) * (m + n - 1)))
    else:
        signed, kind, symbol = first[first != 0], "signed rank", "V"
        m = n = len(signed)
        ranks = scipy.stats.rankdata(abs(signed))
        statistic, centre, ties = ranks[signed > 0].sum(), n * (n + 1) / 4, tie_sizes(ranks)
        variance = n * (n + 1) * (2 * n + 1) / 24 - np.sum(ties**3 - ties) / 48
    if (
        (max(m, n) < EXACT_BELOW if exact is None else exact)
        and m == len(first)
        and ties.max() == 1
    ):
        counts = _rank_sums(m, n) if others else _signed_ranks(n)
        p, method = p_value(alternative, *tails(counts, statistic)), "exact test"
    else:
        gap = statistic - centre
        gap -= correct * {"less": -1, "greater": 1}.get(side(alternative), np.sign(gap)) / 2
        with np.errstate(all="ignore"):
            z = gap / np.sqrt(variance)
        p = p_value(alternative, special.ndtr(z), special.ndtr(-z))
        method = "test with continuity correction" if correct else "test"
    null = {"location shift" if others or paired else "location": mu}
    about = f"Wilcoxon {kind} {method}", name_of(x, y), symbol
    return TestResult(*about, statistic, p, null=null, alternative=side(alternative))


@functools.lru_cache(maxsize=16)
def _signed_ranks(n: int) -> np.ndarray:
    counts = np.zeros(n * (n + 1) // 2 + 1)
    counts[0] = 1
    for rank in range(1, n + 1):
        counts[rank:] = counts[rank:] + counts[:-rank]
    return counts


@functools.lru_cache(maxsize=16)
def _rank_sums(m: int, n: int) -> np.ndarray:
    """The Gaussian binomial coefficient, in whole numbers since its factors cancel."""
    counts = np.zeros(m * n + 1, object)
    counts[0] = 1
    for i in range(1, m + 1):
        counts[n + i :] = counts[n + i :] - counts[: -(n + i)]
        for start in range(i):
            counts[start::i] = counts[start::i].cumsum()
    return (counts / counts.sum()).astype(float)


def kruskal_test(x: Any, by: Any = None, *, data: Any = None) -> TestResult:
    """R's ``kruskal.test``."""
    groups = several_groups(x, by, data)
    about = (
        "Kruskal-Wallis rank sum test",
        name_of(x, by, link=" by "),
        "Kruskal-Wallis chi-squared",
    )
    statistic, p = scipy.stats.kruskal(*groups)
    return TestResult(*about, statistic, p, {"df": len(groups) - 1})


def fligner_test(x: Any, by: Any = None, *, data: Any = None) -> TestResult:
    """R's ``fligner.test`` of equal variances."""
    groups = several_groups(x, by, data)
    method = "Fligner-Killeen test of homogeneity of variances"
    statistic, p = scipy.stats.fligner(*groups)
    about = method, name_of(x, by, link=" by "), "Fligner-Killeen:med chi-squared"
    return TestResult(*about, statistic, p, {"df": len(groups) - 1})


def friedman_test(x: Any, groups: Any = None, blocks: Any = None) -> TestResult:
    """R's ``friedman.test``: of a table with a row for each block, or of labelled values."""
    if groups is not None:
        x = pd.Series(np.asarray(x, float), [np.asarray(blocks), np.asarray(groups)]).unstack()
    ranks = pd.DataFrame(x).dropna().rank(axis=1).to_numpy()
    ranks, df = ranks - ranks.mean(), ranks.shape[1] - 1
    statistic = df * np.sum(ranks.sum(axis=0) ** 2) / np.sum(ranks**2)
    about = "Friedman rank sum test", "", "Friedman chi-squared"
    return TestResult(*about, statistic, special.chdtrc(df, statistic), {"df": df})
