"""Fisher's exact test."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from scipy import special

from pykit.base.models.significance.counts import TIED, counts_of
from pykit.base.models.significance.result import TWO_SIDED, TestResult, limits, side
from pykit.base.models.significance.samples import name_of
from pykit.base.models.solving import uniroot
from pykit.core.errors import InputError

_METHOD = "Fisher's Exact Test for Count Data"
_MOST_PATHS = 2 * 10**7


def fisher_test(
    x: Any, y: Any = None, *, alternative: str = TWO_SIDED, level: float = 0.95
) -> TestResult:
    """R's ``fisher.test``. For two rows and columns it has the conditional odds ratio."""
    counts, name = np.asarray(counts_of(x, y), float).round().astype(int), name_of(x, y)
    if counts.ndim != 2 or min(counts.shape) < 2:
        raise InputError("the table must have two or more rows and columns")
    alternative = side(alternative)
    if counts.shape != (2, 2):
        return TestResult(_METHOD, name, "", None, _no_likelier(counts), alternative=alternative)
    seen, (first, second), row = counts[0, 0], counts.sum(axis=0), counts[0].sum()
    support = np.arange(max(0, row - second), min(row, first) + 1)
    logs = scipy.stats.hypergeom.logpmf(support, first + second, first, row)

    def chances(ratio: float) -> np.ndarray:
        return (
            special.softmax(logs + np.log(ratio) * support)
            if ratio
            else 1.0 * (support == support[0])
        )

    def lower(p: float) -> float:
        return (
            _ratio(lambda r: chances(r)[support >= seen].sum() - p, 1) if seen > support[0] else 0
        )

    def upper(p: float) -> float:
        return (
            _ratio(lambda r: chances(r)[support <= seen].sum() - p, -1)
            if seen < support[-1]
            else np.inf
        )

    null = chances(1)
    sides = {"less": support <= seen, "greater": support >= seen}
    p = null[sides.get(alternative, null <= null[seen - support[0]] * TIED)].sum()
    if seen in (support[0], support[-1]):
        ratio = 0 if seen == support[0] else np.inf
    else:
        ratio = _ratio(lambda r: chances(r) @ support - seen, 1)
    return TestResult(
        _METHOD,
        name,
        "",
        None,
        min(p, 1.0),
        estimated={"odds ratio": ratio},
        null={"odds ratio": 1},
        alternative=alternative,
        interval=limits(alternative, level, lower, upper, (0, np.inf)),
        level=level,
    )


def _ratio(excess: Callable[[float], float], slope: int) -> float:
    """The odds ratio with no excess, sought on the same scale and as roughly as in R."""
    if slope * excess(1) >= 0:
        return uniroot(excess, (0, 1))["root"]
    return 1 / uniroot(lambda r: excess(1 / r), (np.finfo(float).eps, 1))["root"]


def _no_likelier(counts: np.ndarray) -> float:
    """The chance of a table with these margins that is no likelier than this one.

    Tables are built a column at a time. Those that leave the same row totals are pooled by their
    sum of log factorials (Mehta and Patel 1983).
    """
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    counts = counts if len(counts) <= len(counts.T) else counts.T
    if len(counts) < 2:
        return 1.0
    logs, rows, columns = (
        special.gammaln(np.arange(counts.sum() + 1) + 1),
        counts.sum(axis=1),
        np.sort(counts.sum(axis=0)),
    )
    # For each set of totals left: sums of log factorials, and how many tables have each.
    pools: dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]] = {
        tuple(rows): (np.zeros(1), np.ones(1))
    }
    for total in columns[:-2]:
        reached, paths = defaultdict(list), 0
        for left, (sums, tables) in pools.items():
            ways = _columns(left, total)
            if (paths := paths + len(ways) * (len(sums) + 20)) > _MOST_PATHS:
                raise InputError("the table is too large for an exact test")
            for rest, cost in zip(
                np.sort(left - ways).tolist(), logs[ways].sum(axis=1), strict=True
            ):
                reached[tuple(rest)].append((sums + cost, tables))
        pools = {left: _pooled(*np.hstack(parts)) for left, parts in reached.items()}
    constant = logs[rows].sum() + logs[columns].sum() - logs[-1]
    least, p = logs[counts].sum() - np.log(TIED), 0.0
    for left, (sums, tables) in pools.items():
        ways = _columns(left, columns[-2])
        costs = np.sort(logs[ways].sum(axis=1) + logs[left - ways].sum(axis=1))
        beyond = np.append(np.logaddexp.accumulate(-costs[::-1])[::-1], -np.inf)
        p += tables @ np.exp(constant - sums + beyond[np.searchsorted(costs, least - sums)])
    return min(p, 1.0)


def _columns(limits: tuple[int, ...], total: int) -> np.ndarray:
    """Every column with this total whose cells are within their limits."""
    shape = np.minimum(limits[:-1], total) + 1
    if np.prod(shape, dtype=float) > _MOST_PATHS:
        raise InputError("the table is too large for an exact test")
    cells = np.indices(tuple(shape)).reshape(len(shape), -1).T
    last = total - cells.sum(axis=1)
    return np.column_stack([cells, last])[(last >= 0) & (last <= limits[-1])]


def _pooled(sums: np.ndarray, tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, first, places = np.unique(sums.round(10), return_index=True, return_inverse=True)
    return sums[first], np.bincount(places, tables)
