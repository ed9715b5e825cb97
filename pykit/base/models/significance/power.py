"""Sizes of effects, and the samples that it takes to find them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from pykit.base.models.distributions import qt
from pykit.base.models.printing import Parts
from pykit.base.models.significance.result import TWO_SIDED
from pykit.base.models.significance.samples import one_or_two
from pykit.base.models.solving import uniroot
from pykit.core.arguments import one_of
from pykit.core.errors import InputError

_JUST = 1e-10


def cohens_d(x: Any, y: Any = None, *, data: Any = None) -> Parts:
    """effsize's ``cohen.d``: the difference of two groups' means over their pooled deviation."""
    a, b = one_or_two(x, y, data).values()
    m, n = len(a), len(b)
    sd = np.sqrt((m * a.var() + n * b.var()) / (m + n - 2))
    d = (a.mean() - b.mean()) / sd
    error = np.sqrt((m + n) / (m * n) + d**2 / (2 * (m + n)))
    limits = pd.Series(d + qt([0.025, 0.975], m + n - 2) * error, ["lower", "upper"])
    return Parts(estimate=d, sd=sd, conf_int=limits)


def _solved(reached: Callable[[Any], Any], n: Any, power: Any, sizes: Any) -> tuple[Any, Any]:
    """Both of `n` and `power`. The one that is None is found, `n` within the interval `sizes`."""
    if (n is None) == (power is None):
        raise InputError("leave out one of n and power")
    if power is None:
        return n, reached(n)
    return uniroot(lambda n: reached(n) - power, sizes)["root"], power


def power_t_test(
    n: Any = None,
    delta: Any = None,
    sd: Any = 1,
    sig_level: Any = 0.05,
    power: Any = None,
    *,
    kind: str = "two.sample",
    alternative: str = TWO_SIDED,
) -> dict[str, Any]:
    """R's ``power.t.test``: finds whichever of `n`, `delta` and `power` is left out."""
    groups = 1 + (one_of("kind", kind, ("two.sample", "one.sample", "paired")) == "two.sample")
    tails = 1 + (one_of("alternative", alternative, (TWO_SIDED, "one.sided")) == TWO_SIDED)
    if sum(x is None for x in (n, delta, power)) != 1:
        raise InputError("leave out one of n, delta and power")
    if tails == 2 and delta is not None:
        delta = abs(delta)

    def reached(n: Any, delta: Any) -> Any:
        df = np.maximum(1e-7, n - 1) * groups
        return stats.nct.sf(
            qt(sig_level / tails, df, upper=True), df, np.sqrt(n / groups) * delta / sd
        )

    if power is None:
        power = reached(n, delta)
    elif n is None:
        n = uniroot(lambda n: reached(n, delta) - power, (2, 1e7))["root"]
    else:
        delta = uniroot(lambda delta: reached(n, delta) - power, (sd * 1e-7, sd * 1e7))["root"]
    found = {"n": n, "delta": delta, "sd": sd, "sig.level": sig_level, "power": power}
    return {name: x if np.ndim(x) else float(x) for name, x in found.items()}


def power_prop_test(
    n: Any = None,
    p1: Any = None,
    p2: Any = None,
    sig_level: float = 0.05,
    power: Any = None,
    *,
    alternative: str = TWO_SIDED,
) -> dict[str, Any]:
    """R's ``power.prop.test``: finds `n` or `power`, whichever is None."""
    limit = -special.ndtri(sig_level / (1 + (alternative == TWO_SIDED)))

    def reached(n: Any) -> Any:
        gap = np.sqrt(n) * abs(p1 - p2) - limit * np.sqrt((p1 + p2) * (1 - (p1 + p2) / 2))
        return special.ndtr(gap / np.sqrt(p1 * (1 - p1) + p2 * (1 - p2)))

    n, power = _solved(reached, n, power, (1, 1e7))
    return {"n": n, "p1": p1, "p2": p2, "sig.level": sig_level, "power": power}


def t_test_power(
    n: Any = None,
    d: Any = None,
    sig_level: float = 0.05,
    power: Any = None,
    *,
    kind: str = "two.sample",
    alternative: str = TWO_SIDED,
) -> dict[str, Any]:
    """pwr's ``pwr.t.test``: finds whichever of `n` and `power` is left out."""
    groups, tails = 1 + (kind == "two.sample"), 1 + (alternative == TWO_SIDED)
    d = abs(d) if tails == 2 else d

    def reached(n: Any) -> Any:
        df, shift = (n - 1) * groups, np.sqrt(n / groups) * (-d if alternative == "less" else d)
        limit = qt(sig_level / tails, df, upper=True)
        return stats.nct.sf(limit, df, shift) + (tails - 1) * np.nan_to_num(
            stats.nct.sf(limit, df, -shift)
        )

    n, power = _solved(reached, n, power, (2 + _JUST, 1e9))
    return {"n": n, "d": d, "sig.level": sig_level, "power": power}


def anova_power(
    k: int, n: Any = None, f: Any = None, sig_level: float = 0.05, power: Any = None
) -> dict[str, Any]:
    """pwr's ``pwr.anova.test``, for `k` groups: finds whichever of `n` and `power` is left out."""

    def reached(n: Any) -> Any:
        dfs = k - 1, (n - 1) * k
        return stats.ncf.sf(stats.f.isf(sig_level, *dfs), *dfs, np.minimum(k * n * f**2, 1e6))

    n, power = _solved(reached, n, power, (2 + _JUST, 1e9))
    return {"k": k, "n": n, "f": f, "sig.level": sig_level, "power": power}
