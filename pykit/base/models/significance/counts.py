"""Tests of counts and proportions."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special

from pykit.base.models.formulas.variables import as_variable
from pykit.base.models.significance.result import TWO_SIDED, TestResult, limits, p_value, side
from pykit.base.models.significance.samples import name_of, sample_of
from pykit.base.tables.counting import table
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError

# Chances this close are taken as equal.
TIED = 1 + 1e-7


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ChiSquaredResult(TestResult):
    """With the counts, and the residuals: Pearson's, and those over their standard errors."""

    observed: Any
    expected: Any
    residuals: Any
    standard_residuals: Any


def counts_of(x: Any, y: Any = None) -> Any:
    """`x` if it is a table, or else the table of the complete pairs of `x` and `y`."""
    if y is not None and np.ndim(x) == 1:
        x, y = as_variable(x), as_variable(y)
        if len(x) != len(y):
            raise InputError(f"x and y must have one length, got {len(x)} and {len(y)}")
        both = ~(pd.isna(x) | pd.isna(y))
        cells = table(factor(x[both]), factor(y[both]), names=["x", "y"])
        if min(cells.shape) < 2:
            raise InputError("x and y must each take two or more values")
        return cells
    if isinstance(x, pd.Series) and x.index.nlevels > 1:
        raise InputError("the table must have one or two dimensions")
    if not (np.asarray(x, float) >= 0).all():
        raise InputError("counts must be 0 or more, and not missing")
    return x.copy() if isinstance(x, pd.Series | pd.DataFrame) else np.array(x)


def chisq_test(
    x: Any, y: Any = None, *, correct: bool = True, p: Any = None, rescale_p: bool = False
) -> ChiSquaredResult:
    """R's ``chisq.test``: of independence in a table or two factors, or of counts against `p`."""
    observed = counts_of(x, y)
    if observed.ndim == 2 and 1 in observed.shape:
        observed = np.ravel(observed)
    counts, yates = np.asarray(observed, float), 0.0
    n = counts.sum()
    if counts.size < 2 or not n:
        raise InputError("the test needs two or more counts, not all 0")
    if counts.ndim == 2:
        rows, columns = counts.sum(axis=1), counts.sum(axis=0)
        expected, room = np.outer(rows, columns) / n, np.outer(1 - rows / n, 1 - columns / n)
        method, df = "Pearson's Chi-squared test", (len(rows) - 1) * (len(columns) - 1)
        if correct and df == 1 and (yates := min(0.5, np.abs(counts - expected).min())):
            method += " with Yates' continuity correction"
    else:
        shares = np.full(len(counts), 1 / len(counts)) if p is None else sample_of(p)
        shares = shares / shares.sum() if rescale_p else shares
        if len(shares) != len(counts) or (shares < 0).any() or not abs(shares.sum() - 1) < 1.5e-8:
            raise InputError("p must have a share for each count, and sum to 1")
        expected, room = n * shares, 1 - shares
        method, df = "Chi-squared test for given probabilities", len(counts) - 1
    with np.errstate(all="ignore"):
        statistic = np.sum((np.abs(counts - expected) - yates) ** 2 / expected)
        residuals = (observed - expected) / np.sqrt(expected)
        standard = residuals / np.sqrt(room)
    _warn_if_small(expected)
    return ChiSquaredResult(
        method,
        name_of(x, y) if y is not None else "",
        "X-squared",
        statistic,
        special.chdtrc(df, statistic),
        parameters={"df": df},
        observed=observed,
        expected=0 * observed + expected,
        residuals=residuals,
        standard_residuals=standard,
    )


def _warn_if_small(expected: np.ndarray) -> None:
    if (expected < 5).any():
        warnings.warn("an expected count is under 5, so the p-value may be poor", stacklevel=3)


def mcnemar_test(x: Any, y: Any = None, *, correct: bool = True) -> TestResult:
    """R's ``mcnemar.test`` of symmetry in a square table."""
    counts, method = np.asarray(counts_of(x, y), float), "McNemar's Chi-squared test"
    if counts.ndim != 2 or len(counts) != len(counts.T):
        raise InputError("the table must be square")
    upper = np.triu_indices(len(counts), 1)
    gaps = np.abs(counts - counts.T)[upper]
    if correct and len(gaps) == 1 and gaps.any():
        gaps, method = gaps - 1, f"{method} with continuity correction"
    statistic = np.sum(gaps**2 / (counts + counts.T)[upper])
    p = special.chdtrc(len(gaps), statistic)
    return TestResult(
        method, name_of(x, y), "McNemar's chi-squared", statistic, p, {"df": len(gaps)}
    )


def prop_test(
    x: Any,
    n: Any = None,
    p: Any = None,
    *,
    alternative: str = TWO_SIDED,
    level: float = 0.95,
    correct: bool = True,
) -> TestResult:
    """R's ``prop.test``: `x` successes in `n` trials, or a table of successes and failures."""
    if n is None or np.ndim(x) == 2:
        pairs = np.atleast_2d(np.asarray(counts_of(x), float))
        if pairs.shape[1] != 2:
            raise InputError("without n, x must hold successes and failures")
        x, n = pairs[:, 0], pairs.sum(axis=1)
    x, n = sample_of(x), sample_of(n)
    if len(x) != len(n) or not ((x >= 0) & (x <= n) & (n > 0)).all():
        raise InputError("each x needs an n above 0, and must be from 0 to that n")
    k, shares, yates, interval = len(x), x / n, 0.5 * (correct and len(x) <= 2), None
    given = p is not None or k == 1
    p = sample_of(0.5 if p is None else p) if given else x.sum() / n.sum()
    alternative = TWO_SIDED if k > 2 or (k == 2 and given) else side(alternative)
    gap = shares[0] - (np.ravel(p)[0] if k == 1 else shares[1])
    if k == 1:
        yates = min(yates, abs(gap) * n[0])
        interval = limits(
            alternative,
            level,
            lambda q: _wilson(shares[0] - yates / n[0], n[0], special.ndtri(q)),
            lambda q: _wilson(shares[0] + yates / n[0], n[0], -special.ndtri(q)),
            (0, 1),
        )
    elif k == 2 and not given:
        yates = min(yates, abs(gap) / np.sum(1 / n))
        error, slack = np.sqrt(np.sum(shares * (1 - shares) / n)), yates * np.sum(1 / n)
        interval = limits(
            alternative,
            level,
            lambda q: gap - slack + special.ndtri(q) * error,
            lambda q: gap + slack - special.ndtri(q) * error,
        ).clip(-1, 1)
    expected = np.array([n * p, n * (1 - p)])
    statistic, df = np.sum((np.abs([x, n - x] - expected) - yates) ** 2 / expected), k - (not given)
    _warn_if_small(expected)
    z = np.sign(gap) * np.sqrt(statistic)
    found = (
        special.chdtrc(df, statistic)
        if alternative == TWO_SIDED
        else p_value(alternative, special.ndtr(z), special.ndtr(-z))
    )
    aim = (
        "proportions test"
        if k == 1
        else f"test for {'given' if given else 'equality of'} proportions"
    )
    method = f"{k}-sample {aim} {'with' if yates else 'without'} continuity correction"
    estimated = {"p": shares[0]} if k == 1 else {f"prop {at}": s for at, s in enumerate(shares, 1)}
    null = {"p": p[0]} if k == 1 else {}
    return TestResult(
        method,
        "",
        "X-squared",
        statistic,
        found,
        parameters={"df": df},
        estimated=estimated,
        null=null,
        alternative=alternative,
        interval=interval,
        level=level,
    )


def _wilson(share: float, n: float, z: float) -> float:
    if (share <= 0 and z < 0) or (share >= 1 and z > 0):
        return float(z > 0)
    pull = z * z / (2 * n)
    return (share + pull + z * np.sqrt(share * (1 - share) / n + pull / (2 * n))) / (1 + 2 * pull)


def binom_test(
    x: Any, n: Any = None, p: float = 0.5, *, alternative: str = TWO_SIDED, level: float = 0.95
) -> TestResult:
    """R's ``binom.test``: `x` successes in `n` trials, or `x` as successes and failures."""
    counts = sample_of(x)
    counts = np.append(counts[0], counts.sum() if len(counts) == 2 else sample_of(n))
    if len(counts) != 2 or not np.allclose(counts, counts.round(), 0, 1e-7):
        raise InputError("x and n must be whole numbers")
    x, n = map(round, counts)
    found = scipy.stats.binomtest(x, n, p, side(alternative).replace(".", "-")).pvalue
    interval = limits(
        alternative,
        level,
        lambda q: scipy.stats.beta.ppf(q, x, n - x + 1) if x else 0.0,
        lambda q: scipy.stats.beta.isf(q, x + 1, n - x) if x < n else 1.0,
        (0, 1),
    )
    name = "probability of success"
    return TestResult(
        "Exact binomial test",
        "",
        "number of successes",
        x,
        found,
        parameters={"number of trials": n},
        estimated={name: x / n},
        null={name: p},
        alternative=side(alternative),
        interval=interval,
        level=level,
    )
