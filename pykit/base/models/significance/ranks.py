"""Tests by ranks. As in R, they are exact for small samples without ties."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special

from pykit.base.models.significance.result import TWO_SIDED, TestResult, limits, p_value, side
from pykit.base.models.significance.samples import name_of, one_or_two, several_groups
from pykit.base.models.solving import uniroot
from pykit.base.vectors.ordering import rank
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
    conf_int: bool = False,
    level: float = 0.95,
) -> TestResult:
    """R's ``wilcox.test``: signed ranks for one sample or pairs, and rank sums for two samples.

    `conf_int` adds Hodges and Lehmann's estimate, and its interval at `level`.
    """
    first, *others = one_or_two(x, y, data, paired).values()
    if not all(map(len, (first, *others))):
        raise InputError("the test needs a value that is not missing in each sample")
    alternative, kept = side(alternative), first if others else first[first != mu]
    m, n = len(kept), len(others[0] if others else kept)

    def scored(shift: float, corrected: bool = correct) -> tuple[float, float, np.ndarray]:
        """The statistic, the same as a normal deviate, and the sizes of the ties."""
        if others:
            ranks = rank(np.concatenate([kept - shift, others[0]]))
            total, centre, ties = ranks[:m].sum() - m * (m + 1) / 2, m * n / 2, tie_sizes(ranks)
            variance = m * n / 12 * (m + n + 1 - np.sum(ties**3 - ties) / ((m + n) * (m + n - 1)))
        else:
            signed = kept[kept != shift] - shift
            ranks, k = rank(abs(signed)), len(signed)
            total, centre, ties = ranks[signed > 0].sum(), k * (k + 1) / 4, tie_sizes(ranks)
            variance = k * (k + 1) * (2 * k + 1) / 24 - np.sum(ties**3 - ties) / 48
        gap = total - centre
        gap -= corrected * {"less": -1, "greater": 1}.get(alternative, np.sign(gap)) / 2
        with np.errstate(all="ignore"):
            return total, gap / np.sqrt(variance), ties

    statistic, z, ties = scored(mu)
    counts = None
    found: dict[str, Any] = {}
    if (
        (max(m, n) < EXACT_BELOW if exact is None else exact)
        and m == len(first)
        and ties.max() == 1
    ):
        counts = _rank_sums(m, n) if others else _signed_ranks(n)
        p, method = p_value(alternative, *tails(counts, statistic)), "exact test"
    else:
        p = p_value(alternative, special.ndtr(z), special.ndtr(-z))
        method = "test with continuity correction" if correct else "test"
    if conf_int:
        estimate, lower, upper = _shifts(kept, others, counts, scored)
        found = {"interval": limits(alternative, level, lower, upper), "level": level}
        found["estimated"] = {"difference in location" if others else "(pseudo)median": estimate}
    null = {"location shift" if others or paired else "location": mu}
    kind, symbol = ("rank sum", "W") if others else ("signed rank", "V")
    about = f"Wilcoxon {kind} {method}", name_of(x, y), symbol
    return TestResult(*about, statistic, p, null=null, alternative=alternative, **found)


def _shifts(x: np.ndarray, others: list[np.ndarray], counts: Any, scored: Any) -> tuple[Any, ...]:
    """The estimate, and each limit as a function of the chance beyond it."""
    if counts is not None:
        pairs = (
            np.subtract.outer(x, *others)
            if others
            else np.add.outer(x, x)[np.triu_indices(len(x))] / 2
        )
        pairs, chances = np.sort(pairs, None), counts.cumsum() / counts.sum()

        def place(beyond: float) -> int:
            return max(int(np.searchsorted(chances, beyond - 1e-14)), 1)

        return np.median(pairs), lambda p: pairs[place(p) - 1], lambda p: pairs[-place(p)]
    ends = (x.min() - others[0].max(), x.max() - others[0].min()) if others else (x.min(), x.max())

    def root(z: float, *corrected: bool) -> float:
        # As in R, only the limits of two samples may rest at the ends.
        if others and not scored(ends[0])[1] > z > scored(ends[1])[1]:
            return ends[int(scored(ends[0])[1] > z)]
        return uniroot(lambda shift: scored(shift, *corrected)[1] - z, ends, 1e-4)["root"]

    return root(0, False), lambda p: root(-special.ndtri(p)), lambda p: root(special.ndtri(p))


@functools.lru_cache(maxsize=16)
def _signed_ranks(n: int) -> np.ndarray:
    counts = np.zeros(n * (n + 1) // 2 + 1)
    counts[0] = 1
    for step in range(1, n + 1):
        counts[step:] = counts[step:] + counts[:-step]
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
