"""Tests of means and of variances."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special

from pykit.base.models.distributions import pf
from pykit.base.models.significance.result import TWO_SIDED, TestResult, limits, p_value, side
from pykit.base.models.significance.samples import name_of, one_or_two, several_groups
from pykit.core.arguments import one_of
from pykit.core.errors import InputError


def t_test(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    alternative: str = TWO_SIDED,
    mu: float = 0,
    paired: bool = False,
    equal_var: bool = False,
    level: float = 0.95,
) -> TestResult:
    """R's ``t.test``, Welch's by default. `x` may be a formula such as "y ~ group"."""
    samples = one_or_two(x, y, data, paired)
    n = np.array([len(one) for one in samples.values()])
    pooled = equal_var or len(n) == 1
    if n.min() < 2 - pooled or n.sum() <= len(n):
        raise InputError(f"a t-test needs more values than {n.tolist()}")
    means = [one.mean() for one in samples.values()]
    squares = np.array(
        [np.sum((one - mean) ** 2) for one, mean in zip(samples.values(), means, strict=True)]
    )
    if pooled:
        df = float(np.sum(n - 1))
        error = np.sqrt(squares.sum() / df * np.sum(1 / n))
    else:
        shares = squares / (n - 1) / n
        error = np.sqrt(shares.sum())
    if error < 10 * np.finfo(float).eps * np.abs(means).max():
        raise InputError("the data are constant")
    df = df if pooled else error**4 / np.sum(shares**2 / (n - 1))
    gap = means[0] - sum(means[1:])
    t = (gap - mu) / error
    if len(n) == 1:
        method, tested = ("Paired", "mean difference") if paired else ("One Sample", "mean")
        names = [tested if paired else "mean of x"]
    else:
        method, tested = f"{'' if equal_var else 'Welch'} Two Sample", "difference in means"
        names = [f"mean {'in group' if isinstance(x, str) else 'of'} {name}" for name in samples]
    return TestResult(
        f"{method} t-test",
        name_of(x, y),
        "t",
        t,
        p_value(alternative, special.stdtr(df, t), special.stdtr(df, -t)),
        parameters={"df": df},
        estimated=dict(zip(names, means, strict=True)),
        null={tested: mu},
        alternative=side(alternative),
        interval=limits(
            alternative,
            level,
            lambda p: gap + error * special.stdtrit(df, p),
            lambda p: gap - error * special.stdtrit(df, p),
        ),
        level=level,
        stderr=error,
    )


def oneway_test(x: Any, *, data: Any = None, equal_var: bool = False) -> TestResult:
    """R's ``oneway.test``: Welch's (1951) comparison of several means, or the usual one."""
    groups = several_groups(x, None, data, 2)
    n, means, variances = np.array([(len(g), g.mean(), g.var(ddof=1)) for g in groups]).T
    k, method = len(groups), "One-way analysis of means"
    if equal_var:
        f, df = scipy.stats.f_oneway(*groups).statistic, n.sum() - k
    else:
        weights = n / variances
        unevenness = np.sum((1 - weights / weights.sum()) ** 2 / (n - 1)) / (k**2 - 1)
        between = np.sum(weights * (means - np.average(means, weights=weights)) ** 2) / (k - 1)
        f, df = between / (1 + 2 * (k - 2) * unevenness), 1 / (3 * unevenness)
        method += " (not assuming equal variances)"
    return TestResult(
        method,
        name_of(x),
        "F",
        f,
        pf(f, k - 1, df, upper=True),
        {"num df": k - 1, "denom df": df},
    )


def var_test(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    ratio: float = 1,
    alternative: str = TWO_SIDED,
    level: float = 0.95,
) -> TestResult:
    """R's ``var.test``: the F test of two variances."""
    x_, y_ = several_groups(one_or_two(x, y, data), None, None, 2)
    found, df = x_.var(ddof=1) / y_.var(ddof=1), {"num df": len(x_) - 1, "denom df": len(y_) - 1}
    law, name = scipy.stats.f(*df.values()), "ratio of variances"
    return TestResult(
        "F test to compare two variances",
        name_of(x, y),
        "F",
        found / ratio,
        p_value(alternative, law.cdf(found / ratio), 1 - law.cdf(found / ratio)),
        parameters=df,
        estimated={name: found},
        null={name: ratio},
        alternative=side(alternative),
        interval=limits(
            alternative,
            level,
            lambda p: found / law.isf(p),
            lambda p: found / law.ppf(p),
            (0, np.inf),
        ),
        level=level,
    )


def bartlett_test(x: Any, by: Any = None, *, data: Any = None) -> TestResult:
    """R's ``bartlett.test`` of equal variances."""
    groups = several_groups(x, by, data, 2)
    method = "Bartlett test of homogeneity of variances"
    found = scipy.stats.bartlett(*groups)
    return TestResult(
        method, name_of(x, by, link=" by "), "Bartlett's K-squared", *found, {"df": len(groups) - 1}
    )  # type: ignore[call-arg]


def levene_test(
    x: Any, by: Any = None, *, data: Any = None, center: str = "median"
) -> pd.DataFrame:
    """car's ``leveneTest`` of equal variances."""
    groups = several_groups(x, by, data)
    f, p = scipy.stats.levene(*groups, center=one_of("center", center, ("median", "mean")))
    df = [len(groups) - 1, sum(map(len, groups)) - len(groups)]
    return pd.DataFrame({"Df": df, "F value": [f, np.nan], "Pr(>F)": [p, np.nan]}, ["group", " "])
