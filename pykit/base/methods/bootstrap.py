"""The bootstrap (Davison and Hinkley 1997), drawn as the boot package draws."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.base.models.printing import Parts
from pykit.base.values import floats
from pykit.base.vectors import arithmetic
from pykit.core.random.stream import RandomStream


def boot(
    rng: RandomStream, data: Any, statistic: Callable[[Any, np.ndarray], Any], times: int
) -> Bootstrap:
    """R's ``boot``. `statistic` takes the data and the positions of a sample, from 1."""
    n, times = len(data), int(times)
    drawn = rng.sample(n, n * times, replace=True).reshape(times, n, order="F")
    original = statistic(data, np.arange(1, n + 1))
    values = np.array([floats(statistic(data, rows + 1)) for rows in drawn])
    return Bootstrap(t0=original, t=values, r=times, _drawn=drawn)


class Bootstrap(Parts):
    """`t0` is the statistic of the data, and `t` has a row for each of `r` samples."""

    def intervals(
        self,
        kinds: Sequence[str] = ("normal", "basic", "percent", "bca"),
        level: float = 0.95,
        index: int = 1,
    ) -> Intervals:
        """R's ``boot.ci``, for the statistic at `index`, from 1."""
        centre, values = floats(self.t0)[int(index) - 1], self.t[:, int(index) - 1]
        known = np.isfinite(values)
        values, shares = values[known], np.array([1 - level, 1 + level]) / 2
        z = special.ndtri(shares)
        found = {}
        if "normal" in kinds:
            found["normal"] = 2 * centre - values.mean() + z * values.std(ddof=1)
        if "basic" in kinds:
            found["basic"] = _quantiles(values, shares[::-1]) * [1, 1, -1, -1]
            found["basic"][2:] += 2 * centre
        if "percent" in kinds:
            found["percent"] = _quantiles(values, shares)
        if "bca" in kinds:
            # Each row's influence, by a regression on how often it was drawn.
            n = self._drawn.shape[1]
            counts = np.array([np.bincount(rows, minlength=n) for rows in self._drawn[known]])
            slopes = np.linalg.lstsq(np.c_[np.ones(len(counts)), counts[:, 1:]], values, None)[0]
            influence = np.r_[0, slopes[1:]] - slopes[1:].sum() / n
            skew = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
            bias = special.ndtri(np.mean(values < centre))
            found["bca"] = _quantiles(
                values, special.ndtr(bias + (bias + z) / (1 - skew * (bias + z)))
            )
        return Intervals(**{kind: np.r_[level, x][None] for kind, x in found.items()})

    def __repr__(self) -> str:
        original = floats(self.t0)
        spread = {
            "bias": np.nanmean(self.t, 0) - original,
            "std. error": np.nanstd(self.t, 0, ddof=1),
        }
        table = pd.DataFrame({"original": original} | spread, getattr(self.t0, "index", None))
        return f"Bootstrap of {self.r} samples\n{table.to_string()}"


class Intervals(Parts):
    """Each kind is a row: the level, the ranks of the limits if they have any, and the limits."""

    def __repr__(self) -> str:
        rows = {kind: x[0, [0, -2, -1]] for kind, x in self.parts.items()}
        return pd.DataFrame(rows, ["level", "lower", "upper"]).T.to_string()


def _quantiles(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Their ranks, then the quantiles, which are interpolated on the normal scale."""
    scores = special.ndtri(np.arange(1, len(values) + 1) / (len(values) + 1))
    limits = np.interp(special.ndtri(shares), scores, np.sort(values))
    return np.r_[arithmetic.round((len(values) + 1) * shares, 2), limits]
